#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "compose/render.h"
#include "compose/source/source_tree.h"
#include "net/sandbox.h"

/// What building with the user's Go and with the user's Python have in common.
namespace crosscheck::compose {

/// For one download or one build.
inline constexpr std::chrono::minutes kBuildTimeout{30};

/// A folder of the cache, of which only the latest entries are kept.
struct BuildShelf {
  const char* name;
  std::size_t size;
};

/// The folder for `digest`. If there is none, `fill` makes it when no other build runs.
std::filesystem::path cached_build(const BuildShelf& shelf, std::string_view digest, const RendererOptions& options,
                                   const std::function<void(const std::filesystem::path&)>& fill);

void write_tree(const SourceTree& tree, const std::filesystem::path& folder);

/// What a program that is installed at `installed` needs of the system: its libraries and its shared data.
std::vector<net::Mount> system_mounts(const std::filesystem::path& installed);

/// The standard output of a tool that runs outside the sandbox. Throws `Error` with its last words if it fails.
std::string output_of(Invocation tool);

/// The end of what a failed tool wrote, as one line.
std::string last_words_of(const ProcessResult& result);

}  // namespace crosscheck::compose
