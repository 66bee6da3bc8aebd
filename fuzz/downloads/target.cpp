// What servers answer: a Helm repository's index, and a registry's tags and manifests. The input maps the last name of
// a path to the answer, which a server of our own on loopback gives.

#include "fuzz/target.h"

#include <fmt/core.h>

#include <mutex>

#include "analysis/chart_downloads.h"
#include "base/semver.h"
#include "base/text.h"
#include "doc/json.h"
#include "fuzz/files.h"
#include "net/http_server.h"

namespace crosscheck::fuzz {
namespace {

constexpr const char* kChartBytes = "\x1f\x8b";

class Answers {
 public:
  void set(const doc::Value& answers) {
    const std::lock_guard lock(mutex_);
    answers_ = answers;
  }

  net::HttpResponse to(const net::ServedRequest& request) {
    const std::lock_guard lock(mutex_);
    const std::string name = fs::path(request.path).filename();
    if (name.ends_with(".tgz") || has_substring(request.path, "/blobs/")) return {.status = 200, .body = kChartBytes};
    const doc::Value* answer = answers_.find(name.starts_with("sha256:") ? "digest" : name);
    return answer == nullptr ? net::HttpResponse{.status = 404}
                             : net::HttpResponse{.status = 200, .body = doc::to_json(*answer)};
  }

 private:
  std::mutex mutex_;
  doc::Value answers_;
};

}  // namespace

void try_input(std::string_view input) {
  isolate_process();
  static Answers answers;
  static const net::HttpServer server({"127.0.0.1", 0}, [](const auto& request) { return answers.to(request); });
  const doc::Value given = document_in(input);
  // An index may name any other server.
  if (!given.is_map() || has_substring(doc::to_json(given), "://")) return;
  answers.set(given);
  const analysis::Options options;
  const analysis::ChartDownloads charts(options, {}, /*refresh=*/true);
  const std::string url = fmt::format("{}://127.0.0.1:{}/a", given.has("index.yaml") ? "http" : "oci", server.port());
  accepts([&] {
    require(charts.fetch(flux::ChartAddress::in_repository(url, "web", "1.x")).size() > 1, "a chart has content");
    const std::string version = replace_all(charts.releases().begin()->second.version, "_", "+");
    require(version == "1.x" || Semver::parse(version, Semver::Syntax::kShort).value_or(Semver()).number(0) == 1,
            "the chosen version is in the range");
  });
}

}  // namespace crosscheck::fuzz
