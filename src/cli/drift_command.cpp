#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <ctime>
#include <exception>
#include <optional>
#include <thread>
#include <utility>

#include "base/duration.h"
#include "base/error.h"
#include "base/file_system.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "drift/input/cluster_input.h"
#include "drift/input/cluster_watch.h"
#include "drift/input/file_input.h"
#include "drift/output/event_format.h"
#include "net/http_server.h"
#include "net/kube/cluster_groups.h"
#include "report/write.h"
#include "workspace/config.h"

namespace crosscheck::cli {
namespace {

std::string utc_time_now() {
  const std::time_t now = std::time(nullptr);
  std::tm fields{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &fields))};
}

/// Each watched kind of each cluster holds a connection.
void raise_open_file_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  const rlim_t usual = std::exchange(limit.rlim_cur, limit.rlim_max);
  if (setrlimit(RLIMIT_NOFILE, &limit) == 0) return;
  // macOS has no hard limit, and yet may refuse more than its OPEN_MAX.
  limit.rlim_cur = std::max<rlim_t>(usual, 10240);
  setrlimit(RLIMIT_NOFILE, &limit);
}

net::HttpResponse serve_drift_metrics(const net::ServedRequest& request, const drift::Fleet& fleet) {
  if (request.method != "GET" && request.method != "HEAD") return {.status = 405};
  if (request.path == "/healthz") return {.status = 200, .body = "ok\n"};
  if (request.path != "/metrics") return {.status = 404, .body = "see /metrics\n"};
  return {200, {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}, fleet.metrics()};
}

class DriftCommand : public Command {
 public:
  void declare(Options& options) override {
    options.add("RESOURCE", &targets_, "KIND or KIND/NAME, managed or composite (default: every managed kind)");
    options.add("-f,--filename", &files_, "Read this file, folder or `-` instead of a cluster");
    options.add("-n,--namespace", &namespace_, "The namespace of namespaced kinds (default: the context's)");
    options.add("-A,--all-namespaces", &all_namespaces_, "Read every namespace");
    options.add("-l,--selector", &selector_, "A label selector");
    options.add("--context", &contexts_, "A kubeconfig context; repeat it for several clusters");
    options.add("--group", &group_, "A group from `cluster_groups` in crosscheck.yaml");
    options.add("--kubeconfig", &kubeconfig_, "The kubeconfig (default: KUBECONFIG, then ~/.kube/config)");
    options.add("--cluster-name", &cluster_name_, "What a pod calls its own cluster in reports and metrics");
    options.add("--request-timeout", &timeout_, "How long to wait for one request (default: 60s)");
    options.add("-o,--format", &format_, "The output format (default: text)").choices = {"text", "json", "markdown",
                                                                                         "html"};
    options.add("--literal", &literal_, "Turn off the equivalences, and compare as kubectl-status does");
    options.add("-v,--verbose", &verbose_, "Show every resource, and the values that were equated");
    options
        .add("--fail-on", &fail_on_,
             "error: drift, stuck and unready resources (default); observe-only: those differences too; "
             "warning: also paused resources and those with nothing compared")
        .choices = {"never", "error", "observe-only", "warning"};
    options.add("-w,--watch", &watch_, "Keep running, and print each change");
    options.add("--metrics", &metrics_, "Watch, and serve Prometheus metrics at HOST:PORT");
    options.add("--shard", &shard_, "I/N: only part I of N of the resources");
    options.add("--config", &config_file_, "The crosscheck.yaml to use (default: the nearest)");
    options.add("--offline", &offline_, "Use no network");
  }

  int run(Sources& sources) override {
    watch_ = watch_ || !metrics_.empty();
    check_flags();
    const workspace::Config config = workspace::load_config(sources, ".", config_file_);
    const drift::Settings settings{literal_, verbose_, drift::parse_ignore_rules(config.drift), Shard::parse(shard_)};
    if (watch_) return watch(selection(config), settings);
    drift::Writer writer(format(), print);
    if (files_.empty()) {
      drift::assess_clusters(selection(config), settings, writer);
    } else {
      const std::vector<fs::path> files = sources.files().named_manifests(files_);
      // They are streamed, so the file system only says whether they may be read.
      for (const fs::path& file : files) {
        if (file != "-") sources.files().require(file);
      }
      drift::assess_files(files, settings, writer);
    }
    writer.finish();
    for (const drift::Problem& problem : writer.summary().problems) {
      print_diagnostic(report::printable(fmt::format("error: {}: {}\n", problem.where, problem.message)));
    }
    return status_of(writer.summary());
  }

 private:
  void check_flags() const {
    const bool selects = !targets_.empty() || !namespace_.empty() || all_namespaces_ || !selector_.empty() ||
                         !contexts_.empty() || !group_.empty() || watch_;
    if (!files_.empty() && selects) {
      throw Error("-f cannot be combined with a kind, -n, -A, -l, --context, --group, --watch or --metrics", {},
                  "repeat -f for each file, or leave it out to read a cluster");
    }
    if (files_.empty() && offline_) throw Error("--offline forbids reading a cluster", {}, "read a file with -f");
    if (!group_.empty() && !contexts_.empty()) throw Error("give --group or --context, not both");
    if (watch_ && format_ != "text" && format_ != "json") throw Error("--watch prints text or json, not " + format_);
  }

  drift::Style style() const { return {.color = use_color(), .verbose = verbose_}; }

  std::unique_ptr<drift::Format> format() const {
    if (format_ == "json") return drift::make_json_format();
    if (format_ == "markdown") return drift::make_markdown_format(style());
    if (format_ == "html") return drift::make_html_format();
    return drift::make_text_format(style());
  }

  drift::Selection selection(const workspace::Config& config) const {
    // As with kubectl, a bare number is seconds.
    const auto timeout = parse_duration(parse_int(timeout_) ? timeout_ + "s" : timeout_);
    if (!timeout || timeout->count() < 0) {
      throw Error(fmt::format("--request-timeout needs a duration such as 30s, not `{}`", timeout_));
    }
    std::vector<drift::Target> targets = drift::parse_targets(targets_);
    drift::Selection selection{
        .kubeconfig = net::kube::Kubeconfig::load({.file = kubeconfig_, .in_cluster_name = cluster_name_}),
        .targets = std::move(targets),
        .ns = namespace_,
        .all_namespaces = all_namespaces_,
        .label_selector = selector_,
        .timeout = std::chrono::ceil<std::chrono::milliseconds>(*timeout)};
    std::vector<std::string>& contexts = selection.contexts;
    if (!group_.empty()) {
      contexts =
          net::kube::ClusterGroups::parse(config.cluster_groups).members(group_, selection.kubeconfig.contexts());
    } else if (contexts_.size() <= 1) {
      contexts = {selection.kubeconfig.connection(contexts_.empty() ? "" : contexts_.front()).context};
    }
    for (const std::string& context : contexts_) {
      if (!context.empty() && std::count(contexts.begin(), contexts.end(), context) == 0) contexts.push_back(context);
    }
    return selection;
  }

  int status_of(const drift::Summary& summary) const {
    if (!summary.problems.empty()) return kExitTrouble;
    std::size_t failures = fail_on_ == "never" ? 0 : summary.drifted + summary.failing + summary.not_ready;
    if (fail_on_ == "observe-only" || fail_on_ == "warning") failures += summary.observe_only;
    if (fail_on_ == "warning") failures += summary.unchecked;
    return failures > 0 ? kExitFindings : kExitClean;
  }

  void print_event(const drift::FleetEvent& event) const {
    if (format_ == "json") return print(drift::event_json(event, utc_time_now()));
    const bool progress =
        event.type == drift::FleetEvent::Type::kError || event.type == drift::FleetEvent::Type::kWatching;
    (progress ? print_diagnostic : print)(drift::event_text(event, utc_time_now(), style()));
  }

  /// Runs until SIGINT or SIGTERM, or until the output cannot be written.
  int watch(const drift::Selection& selection, const drift::Settings& settings) const {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    raise_open_file_limit();

    std::exception_ptr output_failure;
    drift::Fleet fleet(selection.contexts, [&](const drift::FleetEvent& event) {
      try {
        print_event(event);
      } catch (const std::exception&) {
        if (!std::exchange(output_failure, std::current_exception())) kill(getpid(), SIGTERM);
      }
    });
    std::optional<net::HttpServer> server;
    if (!metrics_.empty()) {
      net::HostPort address = net::HostPort::parse(metrics_);
      server.emplace(address, [&](const net::ServedRequest& request) { return serve_drift_metrics(request, fleet); });
      address.port = server->port();
      print_diagnostic(fmt::format("serving metrics at http://{}/metrics\n", address.text()));
    }
    std::vector<std::jthread> clusters;
    clusters.reserve(selection.contexts.size());
    for (const std::string& context : selection.contexts) {
      clusters.emplace_back([&, context](const std::stop_token& stop) {
        drift::watch_cluster(context, selection, settings, fleet, stop);
      });
    }
    int received = 0;
    sigwait(&signals, &received);
    // A second signal ends the process at once.
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    for (std::jthread& cluster : clusters) cluster.request_stop();
    clusters.clear();
    if (output_failure) std::rethrow_exception(output_failure);
    return kExitClean;
  }

  std::vector<std::string> targets_;
  std::vector<std::string> files_;
  std::vector<std::string> contexts_;
  std::string namespace_;
  std::string selector_;
  std::string group_;
  std::string kubeconfig_;
  std::string cluster_name_;
  std::string timeout_ = "60s";
  std::string format_ = "text";
  std::string fail_on_ = "error";
  std::string metrics_;
  std::string shard_;
  std::string config_file_;
  bool all_namespaces_ = false;
  bool literal_ = false;
  bool verbose_ = false;
  bool watch_ = false;
  bool offline_ = false;
};

}  // namespace

std::unique_ptr<Command> make_drift_command() { return std::make_unique<DriftCommand>(); }

}  // namespace crosscheck::cli
