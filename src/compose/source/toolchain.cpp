#include "compose/source/toolchain.h"

#include <fmt/core.h>

#include <fstream>

#include "base/files.h"
#include "base/text.h"
#include "compose/remote/sandboxed_function.h"
#include "packages/store.h"

namespace crosscheck::compose {

fs::path cached_build(const BuildShelf& shelf, std::string_view digest, const RendererOptions& options,
                      const std::function<void(const fs::path&)>& fill) {
  const packages::PackageStore store(fs::absolute(cache_directory()) / "function-builds" / shelf.name);
  std::unique_lock turn(options.sandboxes.running->building, std::defer_lock);
  if (!store.find(digest)) turn.lock();
  return store.keep_among_latest(shelf.size, digest, fill);
}

void write_tree(const SourceTree& tree, const fs::path& folder) {
  for (const auto& [name, bytes] : tree.files) {
    const fs::path file = folder / name;
    std::error_code ignored;
    fs::create_directories(file.parent_path(), ignored);
    if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush))
      throw Error(fmt::format("cannot write {}", file.string()));
  }
}

std::vector<net::Mount> system_mounts(const fs::path& installed) {
  std::vector<net::Mount> mounts = {{"/usr/lib"}, {"/usr/lib64"}, {"/usr/share"},
                                    {"/lib"},     {"/lib64"},     {"/etc/ld.so.cache"}};
  // These keep a program's libraries in packages beside it.
  for (const char* store : {"/nix/store", "/gnu/store", "/home/linuxbrew/.linuxbrew"}) {
    if (is_under(installed, store)) mounts.push_back({store});
  }
  return mounts;
}

std::string output_of(Invocation tool) {
  tool.timeout = kBuildTimeout;
  ProcessResult result = run_process(tool);
  if (result.status != 0) throw Error(last_words_of(result));
  return std::move(result.out);
}

std::string last_words_of(const ProcessResult& result) {
  constexpr std::size_t kLines = 2;
  constexpr std::size_t kLineBytes = 400;
  std::vector<std::string> lines;
  for (const std::string_view line : split_lines(result.err)) {
    if (!trim(line).empty() && !line.starts_with("go: downloading ") && !line.starts_with("[notice]"))
      lines.emplace_back(trim(line).substr(0, kLineBytes));
  }
  if (lines.empty()) return fmt::format("it exited with status {}", result.status);
  lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), kLines)));
  return join(lines, " ");
}

}  // namespace crosscheck::compose
