#include "analysis/chart_downloads.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "analysis/schema_sources.h"
#include "base/digest.h"
#include "base/files.h"
#include "base/semver.h"
#include "base/text.h"
#include "doc/json.h"
#include "doc/yaml.h"
#include "net/archive.h"

namespace crosscheck::analysis {
namespace {

constexpr const char* kArchiveName = "chart.tgz";

/// The repository answered, and has no such chart or version.
class MissingChart : public Error {
 public:
  using Error::Error;
};

std::string reference_of(const flux::ChartAddress& address) {
  // A URL may hold a password, which belongs in neither a lock nor a report.
  std::string text = address.url;
  RE2::Replace(&text, "://[^/]*@", "://");
  for (const std::string* part :
       {&address.name, &address.versions, &address.tag, &address.tag_filter, &address.digest}) {
    if (!part->empty()) text += ' ' + *part;
  }
  return text;
}

bool never_moves(const flux::ChartAddress& address) {
  return !address.digest.empty() || Semver::parse_whole(address.tag + address.versions);
}

std::string choose_version(const flux::ChartAddress& address, const std::vector<std::string>& versions) {
  if (std::count(versions.begin(), versions.end(), address.versions) > 0) return address.versions;
  const RE2 filter(address.tag_filter, RE2::Quiet);
  std::optional<Semver> highest;
  std::string chosen;
  for (const std::string& text : versions) {
    // A tag cannot hold a `+`.
    const std::optional<Semver> version = Semver::parse(replace_all(text, "_", "+"), Semver::Syntax::kShort);
    if (!version || !RE2::PartialMatch(text, filter) || !version->is_in(address.versions) ||
        (highest && *version <= *highest))
      continue;
    highest = version;
    chosen = text;
  }
  if (!highest)
    throw MissingChart(
        fmt::format("{} has no version that fits `{}`", reference_of({address.url, address.name}), address.versions));
  return chosen;
}

}  // namespace

packages::Releases locked_charts(const workspace::Workspace& workspace) {
  return packages::Lock::load(*workspace.sources, lock_file_of(workspace)).section(kChartLockSection);
}

ChartDownloads::ChartDownloads(const Options& options, packages::Releases locked, bool refresh)
    : options_(options),
      locked_(std::move(locked)),
      refresh_(refresh),
      store_(cache_directory() / "charts"),
      registry_({.http = {.offline = options.offline}, .credential_files = net::docker_config_files()}),
      downloader_({.offline = options.offline}) {}

std::string ChartDownloads::download(const std::string& url) const {
  net::HttpResponse response = downloader_.get({.url = url});
  if (!response.ok()) throw Error(fmt::format("its repository answers with the status {}", response.status));
  return std::move(response.body);
}

ChartDownloads::Download ChartDownloads::from_index(const flux::ChartAddress& address) const {
  if (!address.url.starts_with("http://") && !address.url.starts_with("https://"))
    throw Error("its repository is not a URL");
  const doc::Value& entries = indexes_.get(address.url, [&] {
    const doc::Value index =
        doc::parse_yaml_document(download(address.url + "/index.yaml"), 0, {.allow_duplicate_keys = true});
    if (!index["entries"].is_map()) throw Error("its repository's index.yaml has no entries");
    return index["entries"];
  });
  if (!entries.has(address.name))
    throw MissingChart(fmt::format("its repository has no chart `{}`", address.name), {},
                       did_you_mean(address.name, entries.keys()));
  std::vector<std::string> versions;
  for (const doc::Value& entry : entries[address.name].items()) versions.push_back(doc::to_text(entry["version"]));
  const std::string version = choose_version(address, versions);
  const doc::Value& entry =
      entries[address.name].at(std::find(versions.begin(), versions.end(), version) - versions.begin());
  const std::string& url = entry["urls"].at(0).str();
  if (url.starts_with("oci://")) return {version, from_registry({.url = url}).archive};
  const std::string host = address.url.substr(0, address.url.find('/', address.url.find("://") + 3));
  return {version, download(has_substring(url, "://") ? url : (url.starts_with('/') ? host : address.url + '/') + url)};
}

ChartDownloads::Download ChartDownloads::from_registry(const flux::ChartAddress& address) const {
  net::OciReference reference = net::OciReference::parse(address.url);
  if (!address.tag.empty()) reference.tag = replace_all(address.tag, "+", "_");
  if (!address.digest.empty()) {
    reference.digest = address.digest;
  } else if (!address.versions.empty()) {
    reference.tag = choose_version(address, registry_.tags(reference));
  }
  net::OciManifest manifest;
  try {
    manifest = registry_.manifest(reference);
  } catch (const net::RegistryRefusal& refusal) {
    // A registry may deny that a private chart exists, but then it lists no tags either.
    if (refusal.status() != 404 || !reference.digest.empty() || registry_.tags(reference).empty()) throw;
    throw MissingChart(fmt::format("its repository has no tag `{}`", reference.tag));
  }
  // Beside the chart there may be a provenance file, which is not gzip.
  for (const net::OciDescriptor& layer : manifest.layers) {
    std::string archive = registry_.blob(reference, layer);
    if (archive.starts_with("\x1f\x8b")) return {reference.tag, std::move(archive)};
  }
  throw Error("it has no layer with a chart");
}

packages::Release ChartDownloads::keep(const Download& chart) const {
  packages::Release release{chart.version, content_digest(chart.archive)};
  store_.keep(release.digest,
              [&](const fs::path& folder) { write_file_atomically(folder / kArchiveName, chart.archive); });
  return release;
}

packages::Release ChartDownloads::resolve(const flux::ChartAddress& address, const std::string& reference) const {
  const auto get = [&](const flux::ChartAddress& wanted) {
    if (options_.offline) throw Error("it is not in the cache", {}, "run once without --offline");
    if (options_.on_notice) options_.on_notice("Downloading the chart " + reference);
    return keep(wanted.url.starts_with("oci://") ? from_registry(wanted) : from_index(wanted));
  };
  if (const auto locked = locked_.find(reference); locked != locked_.end()) {
    flux::ChartAddress pinned = address;
    if (!pinned.versions.empty()) pinned.versions = locked->second.version;
    if (store_.find(locked->second.digest) || get(pinned).digest == locked->second.digest) return locked->second;
    throw Error(fmt::format("its content has not the digest that {} gives", packages::kLockFileName), {},
                "find out why, then run `crosscheck schema lock --update`");
  }
  const std::optional<packages::PackageStore::Memory> memory = store_.recall(reference);
  if (memory && (options_.offline || (!refresh_ && (memory->is_recent || never_moves(address)))))
    return memory->release;
  try {
    packages::Release release = get(address);
    store_.remember(reference, release);
    return release;
  } catch (const net::NetworkError&) {
    if (!memory || refresh_) throw;
    return memory->release;
  }
}

std::string ChartDownloads::fetch(const flux::ChartAddress& address) const {
  const std::string reference = reference_of(address);
  const auto& [release, failure] = resolved_.get(reference, [&]() -> std::pair<packages::Release, std::exception_ptr> {
    try {
      return {resolve(address, reference), nullptr};
    } catch (const MissingChart&) {
      return {{}, std::current_exception()};
    } catch (const Error& error) {
      const std::string why = replace_all(error.what(), address.url, reference_of({.url = address.url}));
      return {
          {},
          std::make_exception_ptr(flux::CannotBuildHere(
              fmt::format("the chart {} cannot be had: {}", reference, why), {},
              error.fix.empty()
                  ? "see that its host can be reached, or name a folder for its URL under `sources` in crosscheck.yaml"
                  : error.fix))};
    }
  });
  const std::lock_guard lock(mutex_);
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const Error& error) {
    failures_.emplace(reference, error);
    throw;
  }
  used_[reference] = release;
  return read_file(store_.find(release.digest).value_or(fs::path()) / kArchiveName);
}

flux::Files ChartDownloads::unpack(std::string_view archive) const {
  flux::Files files;
  net::read_archive(
      archive, [](std::string_view) { return true; },
      [&](std::string_view name, std::string content) { files[std::string(name)] = std::move(content); },
      {.max_bytes = kMaxFileBytes});
  return files;
}

packages::Releases ChartDownloads::releases() const {
  const std::lock_guard lock(mutex_);
  return used_;
}

std::vector<Error> ChartDownloads::failures() const {
  const std::lock_guard lock(mutex_);
  std::vector<Error> errors;
  errors.reserve(failures_.size());
  for (const auto& [reference, error] : failures_) errors.push_back(error);
  return errors;
}

}  // namespace crosscheck::analysis
