#include "kcl/package/download.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.h"
#include "base/files.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "net/archive.h"

namespace crosscheck::kcl {
namespace {

std::string oci_annotation(const net::OciAnnotations& annotations, std::string_view key) {
  const auto found = annotations.find(key);
  return found == annotations.end() ? "" : found->second;
}

std::string newest_tag(const net::OciReference& reference, net::OciClient& client) {
  const std::vector<std::string> tags = client.tags(reference);
  const auto newest = std::max_element(tags.begin(), tags.end(), version_less);
  return newest != tags.end() && version_less("", *newest) ? *newest : "latest";
}

const net::OciDescriptor& package_layer(const net::OciReference& reference, const net::OciManifest& manifest) {
  if (manifest.layers.size() == 1) return manifest.layers.front();
  for (const net::OciDescriptor& layer : manifest.layers) {
    if (is_archive_name(oci_annotation(layer.annotations, "org.opencontainers.image.title"))) return layer;
  }
  throw Error(reference.text() + " is not a KCL package: it has no single archive");
}

/// A scratch repository that runs nothing which the fetched files could choose.
class ScratchGit {
 public:
  ScratchGit(const PackageSource& source, const fs::path& scratch) : source_(source), folder_(scratch) {
    run_or_throw({"init", "--quiet", "--template="});
    folder_.write("git/info/attributes", "* -filter -text\n");
  }

  /// Returns the commit.
  std::string fetch() const {
    const std::string& wanted = source_.reference();
    const std::vector<std::string> shallow{"fetch", "--quiet",        "--depth=1",
                                           "--",    source_.location, wanted.empty() ? "HEAD" : wanted};
    if (source_.commit.empty()) {
      run_or_throw(shallow);
    } else if (run(shallow).status != 0) {
      // Servers give a commit by its name only if that is complete, and not all do.
      run_or_throw(
          {"fetch", "--quiet", "--", source_.location, "+refs/heads/*:refs/remote/*", "+refs/tags/*:refs/tags/*"});
      const ProcessResult found = run({"rev-parse", "--verify", "--quiet", wanted + "^{commit}"});
      if (found.status != 0) throw Error(fmt::format("{} has no commit {}", source_.address(), wanted));
      return std::string(trim(found.out));
    }
    return run_or_throw({"rev-parse", "--verify", "FETCH_HEAD^{commit}"});
  }

  void check_out(const std::string& commit, const fs::path& folder) const {
    run_or_throw({"--work-tree=" + folder.string(), "read-tree", "--reset", "-u", commit});
    std::vector<fs::path> escaping;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_symlink() && !is_within(entry.path().parent_path() / fs::read_symlink(entry), folder)) {
        escaping.push_back(entry);
      }
    }
    for (const fs::path& link : escaping) fs::remove(link);
  }

 private:
  ProcessResult run(const std::vector<std::string>& arguments) const {
    const fs::path git = folder_.path() / "git";
    // Inside a git hook, these variables would point at the user's own repository.
    Invocation invocation{.arguments = {"git", "-c", "core.hooksPath=/dev/null", "-c", "gc.auto=0"},
                          .environment = {{"GIT_DIR", git},
                                          {"GIT_WORK_TREE", folder_.path()},
                                          {"GIT_INDEX_FILE", git / "index"},
                                          {"GIT_OBJECT_DIRECTORY", git / "objects"},
                                          {"GIT_ALLOW_PROTOCOL", is_local_git(source_) ? "file" : "https:http:ssh"},
                                          {"GIT_TERMINAL_PROMPT", "0"}}};
    invocation.arguments.insert(invocation.arguments.end(), arguments.begin(), arguments.end());
    return run_process(invocation);
  }

  std::string run_or_throw(const std::vector<std::string>& arguments) const {
    const ProcessResult result = run(arguments);
    if (result.status == 0) return std::string(trim(result.out));
    const std::string first_line(trim(result.err).substr(0, trim(result.err).find('\n')));
    throw Error("git: " + replace_all(first_line, source_.location, source_.address()));
  }

  const PackageSource& source_;
  TemporaryFolder folder_;
};

}  // namespace

bool is_local_git(const PackageSource& source) {
  // To git, a colon after a slash is part of a file's name.
  const std::string_view start = std::string_view(source.location).substr(0, source.location.find('/'));
  return source.kind == PackageSource::Kind::kGit &&
         (source.location.starts_with("file://") || !has_substring(start, ":"));
}

bool is_archive_name(std::string_view name) {
  return name.ends_with(".tar") || name.ends_with(".tgz") || name.ends_with(".tar.gz");
}

fs::path unpack_package(std::string_view archive, const PackageCache& cache) {
  return cache.store(content_digest(archive), [&](const fs::path& folder) { net::extract_archive(archive, folder); });
}

CachedPackage pull_oci_package(const PackageSource& source, net::OciClient& client, const PackageCache& cache) {
  net::OciReference reference = net::OciReference::parse(source.text());
  if (source.reference().empty()) reference.tag = newest_tag(reference, client);
  const net::OciManifest manifest = client.manifest(reference);
  const net::OciDescriptor& layer = package_layer(reference, manifest);
  const auto unpack = [&](const fs::path& folder) { net::extract_archive(client.blob(reference, layer), folder); };
  return {cache.store(layer.digest, unpack), oci_annotation(manifest.annotations, "org.kcllang.package.sum")};
}

CachedPackage clone_git_package(const PackageSource& source, const PackageCache& cache) {
  const std::string& reference = source.reference();
  if (source.location.empty() || source.location.starts_with('-')) {
    throw Error(fmt::format("`{}` is not a git URL", source.address()));
  }
  if (reference.starts_with('-') || reference.find_first_of(": *^~\n") != std::string::npos) {
    throw Error(fmt::format("`{}` is not a git tag, branch or commit", reference));
  }
  const ScratchGit git(source, cache.scratch());
  const std::string commit = git.fetch();
  return {cache.store("git:" + commit, [&](const fs::path& folder) { git.check_out(commit, folder); })};
}

CachedPackage download_http_package(const PackageSource& source, const net::HttpClient& client,
                                    const PackageCache& cache) {
  const net::HttpResponse response = client.get(source.location);
  if (!response.ok()) throw Error(fmt::format("the server answered with HTTP status {}", response.status));
  const std::string name = source.short_name();
  if (is_archive_name(name)) return {unpack_package(response.body, cache)};
  if (!name.ends_with(".k")) throw Error("an HTTP source must end in .k, .tar, .tgz or .tar.gz");
  return {cache.store(name + ":" + hex_digest(Digest::kSha256, response.body),
                      [&](const fs::path& folder) { write_file_atomically(folder / name, response.body); })};
}

}  // namespace crosscheck::kcl
