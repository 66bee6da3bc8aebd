#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "base/source.h"
#include "compose/repository.h"

namespace crosscheck::workspace {
struct Config;
}

namespace crosscheck::analysis {

class Analysis;
struct Options;

/// Answers a step's questions from an analysis, which it asks for only then.
std::unique_ptr<const compose::Repository> view_of(std::function<const Analysis&()> analysis);

/// The same for a command that has no analysis: the repository at `root` is read if a step asks.
std::unique_ptr<const compose::Repository> view_of(Sources& sources, const std::filesystem::path& root,
                                                   const workspace::Config& config, const Options& options);

}  // namespace crosscheck::analysis
