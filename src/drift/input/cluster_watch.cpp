#include "drift/input/cluster_watch.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <thread>

#include "net/url.h"

namespace crosscheck::drift {
namespace {

constexpr std::chrono::seconds kShortestPause(1);
constexpr std::chrono::seconds kLongestPause(15);
constexpr std::chrono::seconds kDiscoveryInterval(60);

/// Returns whether to go on.
bool pause_for(std::chrono::seconds length, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, length, [] { return false; });
  return !stop.stop_requested();
}

int api_code_of(const Error& error) {
  const auto* refusal = dynamic_cast<const net::kube::ApiError*>(&error);
  return refusal == nullptr ? 0 : refusal->code();
}

class ClusterWatch {
 public:
  ClusterWatch(const std::string& context, const Selection& selection, const Settings& settings, Fleet& fleet,
               const std::stop_token& stop)
      : context_(context), selection_(selection), settings_(settings), fleet_(fleet), stop_(stop) {}

  void run() {
    std::chrono::seconds backoff = kShortestPause;
    while (!stop_.stop_requested()) {
      const bool complete = discover();
      const std::chrono::seconds wait = complete ? kDiscoveryInterval : backoff;
      backoff = complete ? kShortestPause : std::min(backoff * 2, kLongestPause);
      for (auto waited = kShortestPause; pause_for(kShortestPause, stop_) && waited < wait && !any_feed_ended();) {
        waited += kShortestPause;
      }
    }
  }

 private:
  struct Feed {
    /// Its kind is gone, or is served at another version now.
    std::atomic<bool> ended = false;
    std::jthread thread;
  };

  bool any_feed_ended() const {
    return std::any_of(feeds_.begin(), feeds_.end(), [](const auto& entry) { return entry.second.ended.load(); });
  }

  /// Starts a feed for each kind that lacks one. Returns whether nothing went wrong.
  bool discover() {
    std::vector<Problem> problems;
    try {
      if (!client_) client_ = selection_.connect(context_, [this] { return stop_.stop_requested(); });
      Plan plan = plan_queries(*client_, selection_);
      problems = std::move(plan.problems);
      retire_ended_feeds(plan);
      for (const Query& query : plan.queries) {
        if (query.resource.in_category("composite") || query.resource.in_category("claim")) {
          problems.push_back(
              cluster_problem(context_, query.title(),
                              Error("--watch does not follow composite resources", {},
                                    "select their managed resources with -l crossplane.io/composite=NAME")));
        } else if (!feeds_.contains(query.title()) &&
                   (plan.queries.size() <= kMaxKindsWatchedWhileEmpty || !is_empty(query))) {
          start_feed(query);
        }
      }
    } catch (const Error& error) {
      problems.push_back(cluster_problem(context_, "", error));
    }
    if (stop_.stop_requested()) return false;
    for (const Problem& problem : problems) fleet_.mark_failed(context_, "", problem);
    if (problems.empty()) fleet_.mark_healthy(context_, "");
    return problems.empty();
  }

  void retire_ended_feeds(const Plan& plan) {
    std::erase_if(feeds_, [&](const auto& entry) {
      if (!entry.second.ended) return false;
      const auto same = [&](const Query& query) { return query.title() == entry.first; };
      const auto query = std::find_if(plan.queries.begin(), plan.queries.end(), same);
      if (query == plan.queries.end() || is_empty(*query)) {
        fleet_.retain(context_, entry.first, {});
        fleet_.mark_healthy(context_, entry.first);
      }
      return true;
    });
  }

  bool is_empty(const Query& query) const {
    std::string url = query.resource.path(query.options.ns) + "?limit=1";
    net::add_query(url, "labelSelector", query.options.label_selector);
    net::add_query(url, "fieldSelector", query.options.field_selector);
    try {
      const doc::Value page = client_->get_json(url);
      return page["items"].empty() && page["metadata"]["continue"].str().empty();
    } catch (const net::kube::ApiError&) {
      return false;  // its feed will report this
    }
  }

  void start_feed(const Query& query) {
    fleet_.mark_pending(context_, query.title());
    Feed& feed = feeds_[query.title()];
    feed.thread = std::jthread([this, query, &feed] {
      follow(query);
      feed.ended = true;
    });
  }

  void follow(const Query& query) {
    for (std::chrono::seconds backoff = kShortestPause;; backoff = std::min(backoff * 2, kLongestPause)) {
      try {
        std::string version = list(query);
        fleet_.mark_healthy(context_, query.title());
        do {
          client_->watch(query.resource, query.options, version, [&](const net::kube::WatchEvent& event) {
            backoff = kShortestPause;
            return take(query, event);
          });
        } while (pause_for(kShortestPause, stop_));
      } catch (const Error& error) {
        // 410 only says that the watch fell behind.
        if (!stop_.stop_requested() && api_code_of(error) != 410) {
          fleet_.mark_failed(context_, query.title(), cluster_problem(context_, query.title(), error));
        }
        if (api_code_of(error) == 404) return;
      }
      if (!pause_for(backoff, stop_)) return;
    }
  }

  std::string list(const Query& query) {
    std::set<std::string> present;
    std::string version = client_->list(query.resource, query.options, [&](const doc::Value& object) {
      present.insert(Identity::of(object, context_).key());
      take(query, {.object = object});
    });
    fleet_.retain(context_, query.title(), present);
    return version;
  }

  bool take(const Query& query, const net::kube::WatchEvent& event) {
    const Identity identity = Identity::of(event.object, context_);
    if (event.type == net::kube::WatchEvent::Type::kDeleted) {
      fleet_.remove(query.title(), identity);
    } else if (is_managed_resource(event.object) && settings_.shard.owns(identity.key())) {
      fleet_.update(query.title(), assessed(event.object, identity));
    }
    return true;
  }

  /// One resource that cannot be compared must not stop the watch of its kind.
  Assessment assessed(const doc::Value& object, const Identity& identity) const {
    try {
      return assess(object, context_, settings_);
    } catch (const Error& error) {
      return {.identity = identity, .state = State::kNotComparable, .label = label("", {}), .failure = error.what()};
    }
  }

  const std::string& context_;
  const Selection& selection_;
  const Settings& settings_;
  Fleet& fleet_;
  const std::stop_token& stop_;
  std::unique_ptr<net::kube::Client> client_;
  /// Last, so that the threads end before what they use.
  std::map<std::string, Feed> feeds_;
};

}  // namespace

void watch_cluster(const std::string& context, const Selection& selection, const Settings& settings, Fleet& fleet,
                   const std::stop_token& stop) {
  ClusterWatch(context, selection, settings, fleet, stop).run();
}

}  // namespace crosscheck::drift
