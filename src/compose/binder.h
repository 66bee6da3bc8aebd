#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "base/once_cache.h"
#include "compose/builtins.h"
#include "compose/local_modules.h"
#include "compose/mounts.h"
#include "compose/project/function_source.h"
#include "compose/project/project.h"
#include "compose/releases.h"

namespace crosscheck::compose {

/// Where the code of a step is. With a `source` and nothing else, it has to be fetched.
struct StepCode {
  /// The built-in whose language it is in, whatever function runs it. Null if the step has no code.
  const Builtin* language = nullptr;
  Builtin::Source source;
  /// The local folder or file.
  std::filesystem::path place;
  /// Set if that stands in for what `source` names.
  std::optional<LocalModule> stand_in;
  /// Templates that are mounted from ConfigMaps, and have no one `place`.
  std::vector<FileId> mounted;
  /// Why the function will not find them.
  std::optional<Error> fault;
  /// Why the code cannot be had.
  std::optional<Unchecked> problem;

  bool is_inline() const { return !source.inline_code.str().empty(); }
};

/// A pipeline step, and what it runs.
struct BoundStep {
  Origin origin;
  std::filesystem::path composition_folder;
  /// Its Function, or null.
  doc::Value declared;
  /// Null for a function that is not built in, or not known.
  const Builtin* builtin = nullptr;
  Pin pin;
  /// Only its name says which built-in it is.
  bool is_assumed = false;
  StepCode code;
  /// No Function has its name, or the project that would hold it is malformed.
  std::optional<Error> fault;
  /// The project's own function that it calls, if it does.
  std::optional<EmbeddedFunction> embedded;
  /// Its function's Go or Python, embedded or not, if the repository has that.
  std::optional<FunctionSource> source;
};

using BoundComposition = std::vector<BoundStep>;

/// The one answer to "what code does this step run?". It fetches and compiles nothing. Safe to share between threads.
class Binder {
 public:
  /// `root` is the repository. The last two may be null.
  Binder(Sources& sources, const std::filesystem::path& root, SourceHook local_source,
         const Repository* repository = nullptr);

  /// With no `functions`, a step's built-in is chosen by its input. Never throws for a fault in the input.
  BoundStep bind(const doc::Value& step, const doc::Value& composition, const std::vector<doc::Value>& functions) const;
  BoundComposition bind(const doc::Value& composition, const std::vector<doc::Value>& functions) const;

  /// The module of the repository that a dependency names. Unlike a step's source, it needs the whole name to match:
  /// `provider-aws` is no local module called `aws`.
  std::optional<LocalModule> local_dependency(std::string_view source) const;

 private:
  struct Located {
    std::filesystem::path place;
    std::optional<LocalModule> stand_in;
    std::optional<Unchecked> problem;
  };

  void choose_function(const doc::Value& step, const doc::Value& composition, const std::vector<doc::Value>& functions,
                       BoundStep& bound) const;
  void find_code(const doc::Value& input, BoundStep& bound) const;
  void find_mounted_code(BoundStep& bound) const;
  Located locate(const std::string& source, const Builtin& language,
                 const std::filesystem::path& composition_folder) const;

  Sources& sources_;
  std::filesystem::path root_;
  SourceHook local_source_;
  const Repository* repository_;
  OnceCache<Project> projects_;
  OnceCache<Located> places_;
  OnceCache<std::optional<MountedFiles>> mounts_;
};

}  // namespace crosscheck::compose
