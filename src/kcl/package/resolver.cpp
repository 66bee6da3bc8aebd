#include "kcl/package/resolver.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "base/encoding.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "kcl/package/download.h"
#include "kcl/package/official_tool.h"
#include "net/url.h"

namespace crosscheck::kcl {
namespace {

/// A source, and what is known of the place that declares it.
struct PackageRequest {
  std::string name;
  PackageSource source;
  fs::path base;
  /// The download that declares it, which its paths may not leave. Empty for the user's own files.
  fs::path boundary;
  /// From the lock file.
  std::string sum;
};

struct ObtainedPackage {
  LocatedPackage located;
  fs::path boundary;
};

bool has_mod_file(const FileSystem& files, const fs::path& folder) { return files.is_file(folder / "kcl.mod"); }

std::string import_name(std::string_view name) { return replace_all(name, "-", "_"); }

fs::path local_git_folder(const PackageSource& source) {
  if (!source.location.starts_with("file://")) return source.location;
  // git passes over the host, and decodes the rest.
  const std::string rest = source.location.substr(std::string_view("file://").size());
  const std::string path = rest.substr(std::min(rest.find('/'), rest.size()));
  return percent_decode(path).value_or("/");
}

/// Whether the same source may mean other content tomorrow.
bool may_move(const PackageSource& source) {
  return source.reference().empty() || !source.branch.empty() || source.tag == "latest";
}

bool is_other_version(const FileSystem& files, const fs::path& folder, const PackageSource& source) {
  if (source.tag.empty() || !has_mod_file(files, folder)) return false;
  const std::string version = read_mod_file(files, folder).version;
  return source.tag != version && source.tag != "v" + version;
}

void require_existing(const FileSystem& files, const fs::path& path) {
  files.require(path);
  if (files.exists(path)) return;
  fs::path partial;
  for (const fs::path& part : path) {
    partial /= part;
    const std::optional<fs::path> target = files.exists(partial) ? std::nullopt : files.link_target(partial);
    if (!target) continue;
    throw Error(fmt::format("{} is a link to {}, which does not exist", display_path(partial), target->native()), {},
                "create what the link points to");
  }
  throw Error(display_path(path) + " does not exist");
}

/// The folder under `root` whose kcl.mod has the wanted name, and the wanted or else the highest version.
fs::path select_package(const FileSystem& files, const fs::path& root, const PackageSource& source) {
  if (source.package.empty()) return root;
  // The official tool is strict about the version here, but only in its recent releases.
  if (has_mod_file(files, root) && read_mod_file(files, root).name == source.package) return root;
  fs::path best;
  std::string best_version;
  for (const fs::path& file : files.files_under(root)) {
    if (file.filename() != "kcl.mod") continue;
    ModFile mod;
    try {
      mod = read_mod_file(files, file.parent_path());
    } catch (const Error&) {
      continue;  // another package's fault
    }
    if (mod.name != source.package || (!source.version.empty() && mod.version != source.version)) continue;
    if (best.empty() || version_less(best_version, mod.version)) {
      best = file.parent_path();
      best_version = mod.version;
    }
  }
  if (!best.empty()) return best;
  if (has_mod_file(files, root) && source.kind != PackageSource::Kind::kGit) return root;
  throw Error(
      fmt::format("it holds no package `{}{}{}`", source.package, source.version.empty() ? "" : " ", source.version));
}

LocatedPackage unavailable_package(const PackageRequest& request, std::string_view cause, const std::string& fix) {
  const std::string source = request.source.text();
  const std::string mapping = fmt::format("map it to a local folder in crosscheck.yaml: `sources: {{\"{}\": FOLDER}}`",
                                          request.name.empty() ? source : request.name);
  return {.problem = request.name.empty()
                         ? fmt::format("cannot get {}: {}", source, cause)
                         : fmt::format("cannot get the dependency `{}` ({}): {}", request.name, source, cause),
          .remedy = fix.empty() ? mapping : fix + ", or " + mapping};
}

}  // namespace

class PackageResolver::State {
 public:
  State(const FileSystem& file_system, ResolverOptions options)
      : files(file_system), options_(std::move(options)), http_({.offline = options_.offline}) {}

  const FileSystem& files;

  ObtainedPackage obtain(PackageRequest request, const FetchSettings& settings) {
    try {
      if (request.source.kind == PackageSource::Kind::kOci) request.source = official().expand(request.source);
      std::optional<fs::path> local = options_.sources.find(request.source, request.name);
      if (!local && request.source.kind == PackageSource::Kind::kPath) return from_path(request);
      const bool is_mapped = local.has_value();
      if (!local && options_.find_local) local = options_.find_local(request.source);
      if (!local) return from_remote(request, settings);
      require_existing(files, *local);
      if (!is_mapped && is_other_version(files, *local, request.source)) {
        return {{.folder = *local, .other_version = request.source.text()}};
      }
      // A stand-in need not have the version that was asked for.
      request.source.version.clear();
      return {{.folder = has_mod_file(files, *local) ? *local : select_package(files, *local, request.source)}};
    } catch (const fs::filesystem_error& error) {
      return {unavailable_package(request, error.path1().string() + ": " + error.code().message(), "")};
    } catch (const Error& error) {
      return {unavailable_package(request, error.what(), error.fix)};
    }
  }

  /// Keeps a copy of a fetched package at `place`. The run does not need the copy, so a failure is a warning.
  void vendor(const fs::path& package, const fs::path& place) const {
    try {
      copy_package(package, place);
    } catch (const std::exception& error) {
      if (options_.on_warning)
        options_.on_warning(fmt::format("cannot write {}: {}", display_path(place), error.what()));
    }
  }

 private:
  /// One download, shared by all who ask for it.
  struct Download {
    std::mutex mutex;
    std::optional<CachedPackage> package;
    std::optional<Error> failure;
  };

  const OfficialTool& official() {
    const std::lock_guard lock(mutex_);
    if (!official_) official_.emplace(options_.environment ? options_.environment : environment_variable);
    return *official_;
  }

  PackageCache cache() const {
    const fs::path chosen = options_.environment ? options_.environment("CROSSCHECK_CACHE_DIR") : "";
    return PackageCache(fs::absolute(chosen.empty() ? cache_directory() : chosen) / "kcl");
  }

  bool is_inside(const fs::path& path, const fs::path& folder) const {
    return is_under(files.real_path(path), files.real_path(folder));
  }

  ObtainedPackage from_path(const PackageRequest& request) const {
    const fs::path path = normal_path(request.base / request.source.location);
    if (!request.boundary.empty() && !is_inside(path, request.boundary)) {
      throw Error("a downloaded package may not depend on a path outside itself");
    }
    files.require(path);
    // Where links are not supported, git checks one out as a file.
    if (options_.stand_in && request.boundary.empty() && !files.is_folder(path) && !is_archive_name(path.string())) {
      if (std::optional<LocatedPackage> other = options_.stand_in(request.name, request.base))
        return {*std::move(other)};
    }
    require_existing(files, path);
    if (files.is_folder(path)) return {{.folder = select_package(files, path, request.source)}, request.boundary};
    if (!is_archive_name(path.string())) return {{.folder = path}, request.boundary};
    const fs::path unpacked = unpack_package(files.read(path), cache());
    files.admit(unpacked);
    return {{.folder = select_package(files, unpacked, request.source)}, unpacked};
  }

  ObtainedPackage from_remote(const PackageRequest& request, const FetchSettings& settings) {
    PackageSource source = request.source;
    if (is_local_git(source) && !source.location.starts_with("file://")) {
      source.location = fs::absolute(request.base / source.location).lexically_normal();
    }
    if (is_local_git(source)) files.require_allowed(local_git_folder(source), "a git repository on this machine");
    std::optional<fs::path> root = official().find_cached(source);
    if (!root) {
      const CachedPackage package = download_once(source, settings);
      root = package.folder;
      if (!request.sum.empty() && source.kind == PackageSource::Kind::kOci && request.sum != package.sum &&
          !official().skips_sum(request.name) && request.sum != package_sum(*root)) {
        throw Error("its checksum is not the one in kcl.mod.lock, so the tag has been published again", {},
                    "if you trust the new content, delete the entry's `sum`");
      }
    }
    files.admit(*root);
    const fs::path inside = source.subpath.empty() ? *root : (*root / source.subpath).lexically_normal();
    if (!is_inside(inside, *root) || !files.exists(inside)) throw Error(fmt::format("it has no `{}`", source.subpath));
    return {{.folder = select_package(files, inside, source)}, *root};
  }

  CachedPackage download_once(const PackageSource& source, const FetchSettings& settings) {
    // What came in the clear must not be served to those who asked for TLS.
    const std::string key = fmt::format("{}\n{}\n{}", source.location, source.reference(), settings.allow_plain_http);
    std::unique_lock table_lock(mutex_);
    Download& download = downloads_[fmt::format("{}\n{}", key, identity_of(settings))];
    table_lock.unlock();
    const std::lock_guard lock(download.mutex);
    try {
      if (!download.package && !download.failure) download.package = cached_or_downloaded(key, source, settings);
    } catch (const Error& error) {
      download.failure = error;
    }
    if (download.failure) throw Error(*download.failure);
    return *download.package;
  }

  CachedPackage cached_or_downloaded(const std::string& key, const PackageSource& source,
                                     const FetchSettings& settings) {
    const PackageCache packages = cache();
    const std::optional<CachedPackage> earlier = packages.find(key);
    const bool forbidden = options_.offline && !is_local_git(source);
    if (earlier && (forbidden || !may_move(source))) return *earlier;
    if (forbidden) throw Error("it is not cached, and --offline forbids fetching it", {}, "run once without --offline");
    if (options_.on_download) options_.on_download(source.text());
    CachedPackage package;
    try {
      package = download(source, settings, packages);
    } catch (const Error& error) {
      if (!earlier) throw;
      if (options_.on_warning) {
        options_.on_warning(fmt::format("using an earlier download of {}: {}", source.text(), error.what()));
      }
      return *earlier;
    }
    packages.remember(key, package);
    return package;
  }

  CachedPackage download(const PackageSource& source, const FetchSettings& settings, const PackageCache& packages) {
    if (source.kind == PackageSource::Kind::kOci) return pull_oci_package(source, registry_client(settings), packages);
    if (source.kind == PackageSource::Kind::kGit) return clone_git_package(source, packages);
    return download_http_package(source, http_, packages);
  }

  static std::string identity_of(const FetchSettings& settings) {
    return fmt::format("{}\n{}\n{}\n{}", settings.credentials_url, settings.username, settings.password,
                       settings.allow_plain_http);
  }

  net::OciClient& registry_client(const FetchSettings& settings) {
    net::OciOptions options{.plain_http = official().plain_http() || settings.allow_plain_http};
    // The repository must not be able to make the user's own logins travel in the clear.
    if (!settings.allow_plain_http || official().plain_http()) {
      options.credential_files = official().credential_files();
      for (fs::path& file : net::docker_config_files(options_.environment)) {
        options.credential_files.push_back(std::move(file));
      }
    }
    const std::string& url = settings.credentials_url;
    if (const auto owner = net::Url::parse(has_substring(url, "://") ? url : "https://" + url)) {
      options.credentials[owner->authority()] = {.user = settings.username, .password = settings.password};
    }
    const std::lock_guard lock(mutex_);
    return registry_clients_.try_emplace(identity_of(settings), std::move(options)).first->second;
  }

  ResolverOptions options_;
  net::HttpClient http_;
  std::mutex mutex_;
  std::optional<OfficialTool> official_;
  std::map<std::string, Download> downloads_;
  std::map<std::string, net::OciClient> registry_clients_;
};

/// Walks the dependencies as the official tool does: depth first, by name, into one namespace in which the last
/// package of a name wins.
class PackageResolver::Locator : public PackageLocator {
 public:
  Locator(State& state, ModuleDependencies wanted) : state_(state), wanted_(std::move(wanted)) {}

  bool declares(std::string_view name) override {
    const auto named = [&](const Dependency& dependency) { return import_name(dependency.name) == name; };
    const std::lock_guard lock(mutex_);
    return std::any_of(wanted_.external.begin(), wanted_.external.end(),
                       [&](const auto& external) { return import_name(external.first) == name; }) ||
           std::any_of(wanted_.extra.begin(), wanted_.extra.end(), named) ||
           std::any_of(declared().begin(), declared().end(), named);
  }

  std::optional<LocatedPackage> locate(std::string_view name) override {
    for (const auto& [external, folder] : wanted_.external) {
      if (import_name(external) != name) continue;
      if (state_.files.is_folder(folder)) return LocatedPackage{.folder = fs::absolute(folder)};
      return LocatedPackage{.problem = fmt::format("the package `{}` is not at {}", external, folder.string()),
                            .remedy = "correct the path after -E"};
    }
    const std::lock_guard lock(mutex_);
    if (!walked_) walk_everything();
    if (const auto found = packages_.find(name); found != packages_.end()) return found->second;
    // A package that could not be had hides its own dependencies, but the lock file knows them.
    for (const LockedDependency& locked : locked_) {
      if (!incomplete_ || import_name(locked.dependency.name) != name) continue;
      return state_.obtain(request_for(locked.dependency, wanted_.module, {}), wanted_.settings).located;
    }
    return std::nullopt;
  }

 private:
  /// By the module's own kcl.mod.
  const std::vector<Dependency>& declared() {
    if (!declared_) {
      const bool present = !wanted_.module.empty() && has_mod_file(state_.files, wanted_.module);
      declared_ = present ? read_mod_file(state_.files, wanted_.module).dependencies : std::vector<Dependency>();
    }
    return *declared_;
  }

  void walk_everything() {
    if (!declared().empty()) locked_ = read_lock_file(state_.files, wanted_.module);
    walk_top(declared(), wanted_.module);
    walk_top(wanted_.extra, wanted_.extra_base);
    walked_ = true;
  }

  void walk_top(const std::vector<Dependency>& dependencies, const fs::path& base) {
    reached_.clear();
    entered_.clear();
    for (const Dependency& dependency : dependencies) {
      // The official tool has by now overwritten this declaration with the one that it met on the way.
      if (!reached_.contains(dependency.name)) walk(request_for(dependency, base, {}));
    }
  }

  void walk(const PackageRequest& request) {
    const ObtainedPackage obtained = state_.obtain(request, wanted_.settings);
    const fs::path& folder = obtained.located.folder;
    // Only a whole download is copied: not a local folder, nor one package of several.
    if (const fs::path place = vendor_place(request);
        !place.empty() && !folder.empty() && folder == obtained.boundary) {
      state_.vendor(folder, place);
    }
    reached_.insert(request.name);
    packages_[import_name(request.name)] = obtained.located;
    incomplete_ = incomplete_ || folder.empty();
    if (folder.empty() || !has_mod_file(state_.files, folder) ||
        !entered_.insert(state_.files.real_path(folder)).second)
      return;
    if (entered_.size() > kMaxDependencies) {
      throw Error(fmt::format("the module depends on more than {} packages", kMaxDependencies));
    }
    std::vector<Dependency> dependencies;
    try {
      dependencies = read_mod_file(state_.files, folder).dependencies;
    } catch (const Error& error) {
      packages_[import_name(request.name)] = unavailable_package(request, error.what(), "");
    }
    for (const Dependency& dependency : dependencies) walk(request_for(dependency, folder, obtained.boundary));
  }

  PackageRequest request_for(const Dependency& dependency, const fs::path& base, const fs::path& boundary) const {
    PackageRequest request{dependency.name, dependency.source, base, boundary};
    PackageSource& source = request.source;
    for (const LockedDependency& locked : locked_) {
      const PackageSource& pin = locked.dependency.source;
      if (locked.dependency.name != dependency.name || pin.kind != source.kind) continue;
      const bool by_name_alone = source.kind == PackageSource::Kind::kOci && !source.location.starts_with("oci://");
      if (!by_name_alone && pin.location != source.location) continue;
      if (source.reference().empty()) {
        source.tag = pin.tag;
        source.commit = pin.commit;
      }
      if (source.reference() == pin.reference()) request.sum = locked.sum;
    }
    const fs::path vendored = vendor_place(request);
    if (!vendored.empty() && has_mod_file(state_.files, vendored))
      return {dependency.name, {.location = fs::absolute(vendored)}};
    return request;
  }

  /// Where `-V` keeps a package that has a version. Empty without `-V`, and for a name that would lead out of `vendor`.
  fs::path vendor_place(const PackageRequest& request) const {
    const std::string name = request.name + "_" + request.source.reference();
    if (!wanted_.vendor || request.source.reference().empty() || has_substring(name, "/")) return {};
    return wanted_.module / "vendor" / name;
  }

  State& state_;
  ModuleDependencies wanted_;
  std::mutex mutex_;
  bool walked_ = false;
  bool incomplete_ = false;
  std::optional<std::vector<Dependency>> declared_;
  std::vector<LockedDependency> locked_;
  std::set<std::string> reached_;
  std::set<fs::path> entered_;
  std::map<std::string, LocatedPackage, std::less<>> packages_;
};

PackageResolver::PackageResolver(const FileSystem& files, ResolverOptions options)
    : state_(std::make_unique<State>(files, std::move(options))) {}

PackageResolver::~PackageResolver() = default;

LocatedPackage PackageResolver::fetch(const PackageSource& source, const fs::path& base,
                                      const FetchSettings& settings) {
  return state_->obtain({.source = source, .base = base}, settings).located;
}

std::shared_ptr<PackageLocator> PackageResolver::locator(ModuleDependencies dependencies) {
  return std::make_shared<Locator>(*state_, std::move(dependencies));
}

}  // namespace crosscheck::kcl
