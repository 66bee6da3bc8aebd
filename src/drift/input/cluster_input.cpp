#include "drift/input/cluster_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <iterator>
#include <set>

#include "base/parallel.h"
#include "doc/object.h"

namespace crosscheck::drift {
namespace {

using doc::Value;

constexpr unsigned kClustersAtOnce = 16;
constexpr unsigned kKindsAtOnce = 8;

struct Harvest {
  std::vector<Assessment> resources;
  std::vector<TreeNode> trees;
  std::vector<Problem> problems;
  std::size_t objects = 0;
  std::size_t skipped = 0;
  bool only_one_namespace = false;
};

template <typename Item>
void move_all(std::vector<Item>& from, std::vector<Item>& to) {
  std::move(from.begin(), from.end(), std::back_inserter(to));
  from = {};
}

/// What a composite resource is made of, or the composite resource of a claim.
doc::List references_of(const Value& object) {
  const Value& spec = object["spec"];
  if (spec["resourceRef"].is_map()) return {spec["resourceRef"]};
  return (spec["crossplane"].has("resourceRefs") ? spec["crossplane"] : spec)["resourceRefs"].items();
}

bool is_crossplane_kind(const net::kube::Resource& kind) {
  return kind.in_category("managed") || kind.in_category("composite") || kind.in_category("claim");
}

/// Runs one query, following composite resources down to what they manage.
class QueryReader {
 public:
  QueryReader(const net::kube::Client& client, const net::kube::Discovery& discovery, const Settings& settings)
      : client_(client), context_(client.connection().context), discovery_(discovery), settings_(settings) {}

  void read(const Query& query) {
    const auto take = [&](const Value& object) {
      ++harvest_.objects;
      visited_.clear();
      if (is_managed_resource(object)) {
        assess_once(object);
      } else if (!is_crossplane_kind(query.resource) && references_of(object).empty()) {
        ++harvest_.skipped;
      } else {
        harvest_.trees.push_back(tree_of(object, 0));
      }
    };
    // Getting one object needs fewer rights than listing it.
    if (query.name.empty() || !query.options.label_selector.empty() ||
        (query.resource.namespaced && query.options.ns.empty())) {
      client_.list(query.resource, query.options, take);
    } else if (const std::optional<Value> object = client_.get(query.resource, query.options.ns, query.name)) {
      take(*object);
    }
  }

  Harvest& harvest() { return harvest_; }

 private:
  /// Returns the verdict.
  std::string assess_once(const Value& object) {
    const Identity identity = Identity::of(object, context_);
    if (!settings_.shard.owns(identity.key())) return "in another shard";
    try {
      return verdict_of(harvest_.resources.emplace_back(assess(object, context_, settings_)));
    } catch (const Error& error) {
      return not_read(identity, error);
    }
  }

  std::string not_read(const Identity& identity, const Error& error) {
    harvest_.problems.push_back(cluster_problem(context_, identity.title(), error));
    return "not read";
  }

  TreeNode tree_of(const Value& object, int depth) {
    TreeNode node{Identity::of(object, context_)};
    if (is_managed_resource(object)) {
      node.note = assess_once(object);
    } else if (!visited_.insert(node.identity.key()).second) {
      node.note = "shown above";
    } else if (depth == kMaxCompositeDepth) {
      node.note = not_read(node.identity, Error(fmt::format("composite resources nest more than {} deep", depth)));
    } else {
      for (const Value& reference : references_of(object))
        node.children.push_back(follow(reference, node.identity, depth + 1));
      if (node.children.empty()) node.note = depth == 0 ? "it refers to no resources" : "not a managed resource";
    }
    return node;
  }

  TreeNode follow(const Value& reference, const Identity& owner, int depth) {
    Identity identity{context_, doc::api_version_of(reference), doc::kind_of(reference), reference["namespace"].str(),
                      reference["name"].str()};
    const std::string_view group = doc::group_of(identity.api_version);
    const net::kube::Resource* kind = discovery_.find_in_group(group, identity.kind);
    if (kind == nullptr) return {identity, not_read(identity, Error("the cluster has no such kind"))};
    if (kind->namespaced && identity.ns.empty()) identity.ns = owner.ns;
    // Built-in kinds are never fetched, Secrets least of all.
    if (group.find('.') == std::string_view::npos || group.ends_with(".k8s.io"))
      return {identity, "not a managed resource"};
    try {
      const std::optional<Value> object =
          identity.name.empty() ? std::nullopt : client_.get(*kind, identity.ns, identity.name);
      if (object) return tree_of(*object, depth);
    } catch (const net::kube::ApiError& error) {
      return {identity,
              error.code() == 403 && !is_crossplane_kind(*kind) ? "not a managed resource" : not_read(identity, error)};
    } catch (const Error& error) {
      return {identity, not_read(identity, error)};
    }
    if (is_crossplane_kind(*kind) && settings_.shard.owns(identity.key())) {
      harvest_.resources.push_back({.identity = identity, .state = State::kUnobserved, .label = label("", {})});
    }
    return {identity, "does not exist"};
  }

  const net::kube::Client& client_;
  const std::string& context_;
  const net::kube::Discovery& discovery_;
  const Settings& settings_;
  Harvest harvest_;
  std::set<std::string> visited_;
};

std::vector<Harvest> run_queries(const net::kube::Client& client, const Plan& plan, const Settings& settings) {
  std::atomic<bool> unreachable = false;
  const auto run = [&](const Query& query) {
    QueryReader reader(client, plan.discovery, settings);
    try {
      // Providers bring hundreds of kinds, and each would wait for its own timeout.
      if (unreachable) throw Error("not tried, since the cluster has stopped answering");
      reader.read(query);
    } catch (const Error& error) {
      const auto* network = dynamic_cast<const net::NetworkError*>(&error);
      if (network != nullptr && network->kind() == net::NetworkError::Kind::kUnreachable) unreachable = true;
      reader.harvest().problems.push_back(cluster_problem(client.connection().context, query.title(), error));
    }
    return std::move(reader.harvest());
  };
  return parallel_map(plan.queries, run, kKindsAtOnce);
}

Harvest read_cluster(const std::string& context, const Selection& selection, const Settings& settings) {
  Harvest all;
  try {
    const std::unique_ptr<net::kube::Client> client = selection.connect(context);
    Plan plan = plan_queries(*client, selection);
    all.problems = std::move(plan.problems);
    std::vector<Harvest> harvests = run_queries(*client, plan, settings);
    std::set<std::size_t> unanswered;
    for (const Query& query : plan.queries) {
      if (!query.name.empty()) unanswered.insert(query.target);
    }
    for (std::size_t i = 0; i < harvests.size(); ++i) {
      const Query& query = plan.queries[i];
      if (harvests[i].objects > 0 || !harvests[i].problems.empty()) unanswered.erase(query.target);
      all.only_one_namespace = all.only_one_namespace || (query.resource.namespaced && query.name.empty());
      all.skipped += harvests[i].skipped;
      move_all(harvests[i].resources, all.resources);
      move_all(harvests[i].trees, all.trees);
      move_all(harvests[i].problems, all.problems);
    }
    for (const std::size_t index : unanswered) {
      const Target& target = selection.targets[index];
      const char* const hint = selection.all_namespaces ? "" : "if it has a namespace, pass -n or -A";
      all.problems.push_back(cluster_problem(context, target.kind + "/" + target.name, Error("not found", {}, hint)));
    }
  } catch (const Error& error) {
    all.problems.push_back(cluster_problem(context, "", error));
  }
  return all;
}

}  // namespace

void assess_clusters(const Selection& selection, const Settings& settings, Writer& writer) {
  const auto read = [&](const std::string& context) { return read_cluster(context, selection, settings); };
  Summary& summary = writer.summary();
  bool only_one_namespace = false;
  for (Harvest& harvest : parallel_map(selection.contexts, read, kClustersAtOnce)) {
    // Two targets, or a claim and its composite resource, can lead to the same resource.
    std::set<std::string> written;
    for (const Assessment& assessment : harvest.resources) {
      if (written.insert(assessment.identity.key()).second) writer.add(assessment);
    }
    summary.skipped += harvest.skipped;
    move_all(harvest.trees, summary.trees);
    move_all(harvest.problems, summary.problems);
    only_one_namespace = only_one_namespace || harvest.only_one_namespace;
  }
  if (only_one_namespace && selection.ns.empty() && !selection.all_namespaces) {
    summary.notes.emplace_back("Namespaced kinds were read only in the context's namespace; -A reads them all");
  }
}

}  // namespace crosscheck::drift
