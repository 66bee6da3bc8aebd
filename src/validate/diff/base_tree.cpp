#include "validate/diff/base_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <span>

#include "base/error.h"
#include "base/interrupts.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "workspace/layout.h"

namespace crosscheck::validate::diff {
namespace {

constexpr std::size_t kBlobBatchBytes = std::size_t{64} << 20;

struct Blob {
  std::string id;
  fs::path path;  ///< Relative to the top of the checkout.
  bool is_link = false;
  std::size_t size = 0;
};

ProcessResult run_git(const fs::path& top, const std::vector<std::string>& arguments, std::string input = {}) {
  // A partial clone would fetch what it lacks, through whatever transport its configuration names.
  Invocation invocation{
      .arguments = {"git", "--no-replace-objects", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"},
      .directory = top,
      .environment = {{"GIT_NO_LAZY_FETCH", "1"}, {"GIT_ALLOW_PROTOCOL", "none"}, {"GIT_OPTIONAL_LOCKS", "0"}},
      .input = std::move(input)};
  invocation.arguments.insert(invocation.arguments.end(), arguments.begin(), arguments.end());
  return run_process(invocation);
}

std::string git_output(const fs::path& top, const std::vector<std::string>& arguments, std::string input = {}) {
  ProcessResult result = run_git(top, arguments, std::move(input));
  if (result.status != 0) throw Error(fmt::format("git {} failed: {}", arguments[0], trim(result.err)));
  return std::move(result.out);
}

fs::path checkout_of(const fs::path& inside) {
  std::optional<fs::path> top = workspace::git_top(inside);
  if (!top) throw Error(fmt::format("{} is not in a git checkout, so it has no base revision", inside.string()));
  return *std::move(top);
}

std::string resolve_commit(const fs::path& top, const std::string& revision) {
  const ProcessResult result =
      run_git(top, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (result.status == 0) return std::string(trim(result.out));
  throw Error(fmt::format("git knows no commit `{}`", revision), {},
              result.err.empty() ? "in a shallow clone, fetch it first" : std::string(trim(result.err)));
}

// Git stores any name in a tree, and refuses these only when it checks one out.
void check_tree_path(std::string_view path) {
  for (const std::string_view name : split(path, '/')) {
    if (name.empty() || name == "." || name == ".." || equal_ignoring_case(name, ".git"))
      throw Error(fmt::format("the base revision has a file at `{}`, which no checkout may have", path));
  }
}

std::vector<Blob> list_blobs(const fs::path& top, const std::string& commit, std::vector<fs::path>& absent) {
  const std::string listing = git_output(top, {"ls-tree", "-r", "-z", "--full-tree", commit});
  std::vector<Blob> blobs;
  for (const std::string_view row : split(listing, '\0')) {
    const std::size_t tab = row.find('\t');
    const std::vector<std::string_view> words = split(row.substr(0, tab), ' ');
    if (tab == std::string_view::npos || words.size() != 3) continue;
    const std::string_view path = row.substr(tab + 1);
    check_tree_path(path);
    if (words[1] == "blob") {
      blobs.push_back({std::string(words[2]), path, words[0] == "120000"});
    } else {
      absent.push_back(top / path);
    }
  }
  return blobs;
}

std::string id_lines(std::span<const Blob> blobs) {
  std::string lines;
  for (const Blob& blob : blobs) lines += blob.id + '\n';
  return lines;
}

std::vector<Blob> readable_blobs(const fs::path& top, std::vector<Blob> blobs, std::vector<fs::path>& absent) {
  const std::string answer = git_output(top, {"cat-file", "--batch-check=%(objectsize)"}, id_lines(blobs));
  const std::vector<std::string_view> sizes = split_lines(answer);
  std::vector<Blob> readable;
  std::size_t total = 0;
  for (std::size_t i = 0; i < blobs.size(); ++i) {
    const std::optional<std::int64_t> size = i < sizes.size() ? parse_int(sizes[i]) : std::nullopt;
    if (!size || static_cast<std::size_t>(*size) > kMaxBaseFileBytes) {
      absent.push_back(top / blobs[i].path);
      continue;
    }
    blobs[i].size = static_cast<std::size_t>(*size);
    total += blobs[i].size;
    readable.push_back(std::move(blobs[i]));
  }
  if (total > kMaxBaseTreeBytes)
    throw Error(fmt::format("the base revision is over the limit of {} GiB", kMaxBaseTreeBytes >> 30U));
  return readable;
}

// Fails if anything is there already, so it never writes through a link.
void write_blob(const fs::path& path, const Blob& blob, std::string_view content) {
  bool written = false;
  if (blob.is_link) {
    std::error_code error;
    fs::create_symlink(content, path, error);
    written = !error;
  } else if (std::FILE* file = std::fopen(path.c_str(), "wbx")) {
    written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
    written = std::fclose(file) == 0 && written;
  }
  if (!written)
    throw Error(fmt::format("cannot copy {} from the base revision: {}", blob.path.string(),
                            std::generic_category().message(errno)));
}

void write_blobs(const fs::path& top, std::span<const Blob> blobs, const fs::path& copy) {
  // Every folder comes first, so that none can be a link.
  {
    const InterruptsDeferred deferred;
    for (const Blob& blob : blobs) fs::create_directories((copy / blob.path).parent_path());
  }
  while (!blobs.empty()) {
    std::size_t count = 0;
    for (std::size_t bytes = 0; count < blobs.size() && bytes < kBlobBatchBytes; ++count) bytes += blobs[count].size;
    const std::string stream = git_output(top, {"cat-file", "--batch"}, id_lines(blobs.first(count)));
    const InterruptsDeferred deferred;
    std::size_t at = 0;
    for (const Blob& blob : blobs.first(count)) {
      const std::size_t header_end = stream.find('\n', at);
      if (header_end == std::string::npos || stream.size() - header_end <= blob.size)
        throw Error(fmt::format("git gave only a part of {}", blob.path.string()));
      write_blob(copy / blob.path, blob, std::string_view(stream).substr(header_end + 1, blob.size));
      at = header_end + blob.size + 2;
    }
    blobs = blobs.subspan(count);
  }
}

}  // namespace

BaseTree::BaseTree(const fs::path& inside, std::string revision)
    : revision_(std::move(revision)),
      top_(checkout_of(inside)),
      copy_(workspace::normal_path(folder_.path() / top_.relative_path())) {
  commit_ = resolve_commit(top_, revision_);
  // The search for crosscheck.yaml stops at this marker.
  fs::create_directories(copy_ / ".git");
  write_blobs(top_, readable_blobs(top_, list_blobs(top_, commit_, absent_), absent_), copy_);
}

fs::path BaseTree::to_base(const fs::path& path) const {
  return workspace::is_under(path, top_) ? workspace::normal_path(copy_ / path.lexically_relative(top_)) : path;
}

fs::path BaseTree::to_working(const fs::path& path) const {
  const fs::path folder = workspace::normal_path(folder_.path());
  return workspace::is_under(path, folder) ? workspace::normal_path("/" / path.lexically_relative(folder)) : path;
}

std::string BaseTree::relabel(std::string_view text) const {
  const std::string label = revision_ + ':';
  return replace_all(replace_all(text, display_path(copy_) + '/', label), copy_.string() + '/', label);
}

}  // namespace crosscheck::validate::diff
