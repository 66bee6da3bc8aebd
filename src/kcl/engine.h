#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "doc/value.h"
#include "kcl/eval/evaluate.h"
#include "kcl/eval/native.h"
#include "kcl/program/package_locator.h"
#include "kcl/version.h"
#include "report/finding.h"
#include "report/rule.h"

namespace crosscheck::kcl {

inline const report::Rule kRuntimeRule(
    {.id = "kcl/runtime",
     .meaning =
         "The code failed while it ran: a failed `assert` or `check`, a missing key, an operation on the wrong type.",
     .fix = "Follow the call stack to the value at fault."});
inline const report::Rule kReplayRule(
    {.id = "kcl/replayed-statement",
     .criterion = report::CriterionId::kCode,
     .meaning = "KCL ran a statement a second time to resolve a name that is assigned later, so its effect, such as an "
                "append, happened twice.",
     .fix = "Assign each name before it is read, and build lists in one expression."});
inline const report::Rule kDeprecatedRule(
    {.id = "kcl/deprecated",
     .meaning = "The code uses a schema or an attribute that is marked `@deprecated`.",
     .fix = "Use the replacement that the message names."});

/// What to compile.
struct CompileRequest {
  Version version = kLatestVersion;
  /// Files and folders that make the main package, in order. A folder gives its `.k` files, without `_test.k` ones.
  std::vector<std::filesystem::path> inputs;
  /// Code already registered in the Sources, which follows `inputs`.
  std::vector<FileId> inline_sources;
  /// Where inline code looks for local packages. When empty, it can import only standard and external ones.
  std::filesystem::path inline_root;
  /// Null when there are no dependencies.
  std::shared_ptr<PackageLocator> packages;
  /// `-O` specifications.
  std::vector<std::string> overrides;
};

enum class OutputFormat : std::uint8_t { kYaml, kJson, kToml, kXml };

struct RunOptions {
  /// Of two options with one name, the later counts.
  std::vector<Option> options;
  /// Its files are those of the engine's `Sources`.
  Sandbox sandbox;
  /// Where the `file` module's relative paths start. By default, the root of the module.
  std::filesystem::path work_dir;
  std::vector<std::string> path_selectors;
  bool disable_none = false;
  bool sort_keys = false;
  bool show_hidden = false;
  bool strict_range_check = false;
  bool debug = false;
  bool include_schema_type_path = false;
  /// When set, RunResult::text is filled in instead of RunResult::documents.
  std::optional<OutputFormat> format;
  /// Whether to report statements whose replay changed the result.
  bool find_replays = false;
  bool record_coverage = false;
  /// A lambda of the main package to call after the program has run. There is then no output.
  std::string entry_point;
};

/// One way out of a condition: an `if` statement, expression, entry or item, or a comprehension's filter.
struct Branch {
  /// The condition.
  Origin origin;
  /// Whether this is the way taken when the condition holds.
  bool when_true = false;
  bool taken = false;
};

struct RunResult {
  /// In KCL's key order, with origins. Several only for `manifests.yaml_stream` or a top-level list.
  std::vector<doc::Value> documents;
  /// The output as the official engine prints it.
  std::string text;
  /// What `print` wrote, up to the error if there was one.
  std::string log;
  /// The same, call by call.
  std::vector<Related> prints;
  /// The error that ended the run. Its related places are the call stack, innermost first.
  std::optional<report::Finding> error;
  /// `kcl/replayed-statement` findings and warnings. They do not end a run.
  std::vector<report::Finding> findings;
  /// Every branch outside dependencies, in the same order for each run of a module.
  std::vector<Branch> coverage;
};

/// A compiled program. Immutable: any number of threads may run it at once.
class Module {
 public:
  struct Parts;
  explicit Module(std::unique_ptr<Parts> parts);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  /// Never throws for a fault in the program.
  RunResult run(const RunOptions& options) const;
  const Program& program() const;

 private:
  std::unique_ptr<Parts> parts_;
};

struct CompileResult {
  /// Null when there are findings.
  std::shared_ptr<const Module> module;
  /// Every syntax, import and type error.
  std::vector<report::Finding> findings;
  /// A declared dependency could not be had (`kcl/missing-dependency`), or not exactly (`kcl/uncertain-model`), so the
  /// code is unchecked rather than wrong.
  bool dependency_missing = false;
};

class ParseCache;

/// Compiles programs, parsing each file and checking each program once. Safe to use from several threads.
class Engine {
 public:
  /// `sources` must outlive the engine and its modules.
  explicit Engine(Sources& sources);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// Throws Error when an input does not exist or holds no KCL file.
  CompileResult compile(const CompileRequest& request) const;

  Sources& sources() const { return sources_; }
  ParseCache& parse_cache() const { return *cache_; }

 private:
  Sources& sources_;
  std::unique_ptr<ParseCache> cache_;
  struct Compiled;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace crosscheck::kcl
