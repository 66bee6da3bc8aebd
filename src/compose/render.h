#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compose/builtins.h"
#include "compose/crossplane_version.h"
#include "compose/local_modules.h"
#include "compose/protocol.h"
#include "compose/sandboxes.h"
#include "doc/value.h"
#include "kcl/engine.h"
#include "kcl/package/resolver.h"
#include "packages/lock.h"
#include "report/finding.h"
#include "report/rule.h"

namespace crosscheck::compose {

/// The two rules that make the `duplicates` criterion. Each finding has the first resource as related.
inline const report::Rule kDuplicateKeyRule(
    {.id = "render/duplicate-key",
     .criterion = report::CriterionId::kDuplicates,
     .meaning = "Two resources of one render have the same composition key, so one replaces the other.",
     .fix = "Give each its own key, or remove the repeat. Both source lines are shown."});
inline const report::Rule kDuplicateObjectRule(
    {.id = "render/duplicate-object",
     .criterion = report::CriterionId::kDuplicates,
     .meaning = "Two resources have the same kind, namespace and name, and would overwrite each other.",
     .fix = "Rename one, or remove the repeat. Both source lines are shown."});
/// An error that does not stop a render: the pinned tag is not the version of the local module that ran.
inline const report::Rule kTagMismatchRule(
    {.id = "render/tag-mismatch",
     .criterion = report::CriterionId::kPins,
     .meaning = "The composition pins a tag that is not the local module's version, so the cluster will not run what "
                "was checked.",
     .fix = "Make the tag and the version in `kcl.mod` agree, or waive the rule."});
/// `--verify`: the real function answered differently from the built-in one.
inline const report::Rule kVerifyRule({.id = "render/verify",
                                       .criterion = report::CriterionId::kRender,
                                       .meaning = "The real function answered differently from the built-in one.",
                                       .fix = "Trust the real one, and report the difference as a bug in crosscheck."});

/// One XR and everything that its pipeline may read.
struct RenderInput {
  /// An XR, or a claim if `xrd` is given.
  doc::Value xr;
  /// In Pipeline mode, or in the older Resources mode.
  doc::Value composition;
  /// With none, each step's built-in is chosen by its input.
  std::vector<doc::Value> functions;
  /// If not null, gives the XR its defaults and its layout.
  doc::Value xrd;
  /// EnvironmentConfigs, connection Secrets, and whatever else functions may ask for.
  std::vector<doc::Value> required_resources;
  /// Existing composed resources. The XR, Results and Context of an earlier render are ignored.
  std::vector<doc::Value> observed_resources;
  /// Secrets for the steps' `credentials`.
  std::vector<doc::Value> credentials;
  /// OpenAPI v3 documents, for functions that ask for schemas.
  std::vector<doc::Value> openapi_documents;
  /// A map, or null.
  doc::Value context;
  Release crossplane = kLatestCrossplane;
  /// Keeps the habits of `crossplane render` that would hide faults from a check: a paused or deleting XR is not
  /// composed, `mode: Pipeline` must be written out, nulls that a cluster drops stay in the XR, absent credentials
  /// are a failure rather than unchecked, the XR lacks what an API server adds, and a name may not hold a Flux
  /// variable.
  bool imitate_cli = false;
  /// Whether to report `kcl/replayed-statement`.
  bool find_replays = true;
  /// Whether to fill in `StepReport::coverage`.
  bool record_coverage = false;
};

struct ComposedResource {
  std::string key;    ///< The composition resource name.
  doc::Value object;  ///< With Crossplane's metadata added. Origins point into the code and the XR.
  std::string step;   ///< The step that first produced it.
  Ready ready = Ready::kUnspecified;
  std::string ready_step;  ///< The step that set `ready`; empty while that is unspecified.
  Origin ready_origin;
  Origin key_origin;  ///< The code that gave it its key; empty if its function does not say.
};

class JoinedTemplate;

struct StepReport {
  std::string name;
  std::string function;  ///< `functionRef.name`.
  Origin origin;
  const Builtin* builtin = nullptr;  ///< Null for a remote or unknown function.
  std::optional<kcl::Version> kcl_version;
  std::filesystem::path kcl_module;  ///< The folder that ran; empty for inline code.
  /// The code that ran, for whoever analyses it: a compiled KCL program, or the texts of Go templates.
  std::shared_ptr<const kcl::Module> kcl_program;
  std::vector<FileId> templates;
  const JoinedTemplate* joined_template = nullptr;  ///< Lasts as long as the renderer.
  doc::Value input;
  /// As the steps before it left it.
  doc::Value context;
  /// If not empty, why the step was not run, and how to make it run.
  std::string unchecked;
  std::string remedy;
  /// Whether `--verify` compared it with the real function.
  bool verified = false;
  bool has_asked_for_objects = false;
  /// Every branch of its KCL, templates or patches, as its last run took them, up to its error if it had one.
  std::vector<kcl::Branch> coverage;
  /// What that run's KCL gave to `print`.
  std::vector<Related> prints;
  /// For each key that it took out of the pipeline, the entry of its input that did so, and why.
  std::map<std::string, Related> removals;
  /// What the pipeline asks for once this step has run.
  State desired;
};

enum class RenderStatus : std::uint8_t {
  kRendered,
  /// The XR does not fit the composition, or a step was fatal. `findings` has an error, and there are no resources.
  kFailed,
  /// A step is unchecked. The resources are what the other steps gave, and may be incomplete.
  kUnchecked,
};

struct RenderResult {
  RenderStatus status = RenderStatus::kRendered;
  /// When failed: the reason in Crossplane's words.
  std::string failure;
  /// The XR that went in, after defaults and after conversion from a claim.
  doc::Value input_xr;
  /// That XR as the functions saw it, with what the reconciler adds.
  doc::Value observed_xr;
  /// The XR as `crossplane render` prints it.
  doc::Value xr;
  /// In byte order of key.
  std::vector<ComposedResource> resources;
  /// What the functions said.
  std::vector<Result> results;
  /// The `Result` documents of `--include-function-results`.
  std::vector<doc::Value> result_documents;
  doc::Value context;
  SecretData connection_details;
  /// The steps that were reached, in order.
  std::vector<StepReport> steps;
  /// Errors here need not mean that the render failed: see the rules above.
  report::Findings findings;
};

/// A `render/unchecked` finding for each step that was not run.
report::Findings unchecked_findings(const RenderResult& result, report::Severity severity);

class Repository;

/// What all renders of one run share.
struct RendererOptions {
  /// The repository, where the paths that steps name are looked for.
  std::filesystem::path root;
  SourceHook local_source;
  /// Must outlive the renderer. Without it no models are generated, and no mounted templates are found.
  const Repository* repository = nullptr;
  /// `sources` of crosscheck.yaml, for dependencies.
  std::map<std::string, std::filesystem::path> dependency_folders;
  /// Overrides the version that the pinned function-kcl implies.
  std::optional<kcl::Version> kcl_version;
  /// `--function` values: `NAME=HOST:PORT` or `NAME=exec:PROGRAM`. They must come from the command line.
  std::vector<std::string> function_flags;
  Sandboxes sandboxes;
  packages::Releases locked_images;
  /// Runs each built-in step through the real function too.
  bool verify = false;
  bool offline = false;
  /// Whether a Function's Development annotation may name another machine. A repository under review may not.
  bool any_development_host = false;
  /// Told of each download, and of an earlier one that stands in for a failed look-up. Called from any thread.
  std::function<void(std::string_view)> on_notice;
  /// For one call of a remote function.
  std::chrono::milliseconds timeout = std::chrono::minutes(1);
};

class Binder;
class CompiledXrds;
class FunctionSet;
class GoTemplates;

/// Renders compositions. Any number of threads may call `render` at once; compiled KCL modules and XRDs,
/// parsed templates, connections and started programs are shared between them and last as long as the renderer.
class Renderer {
 public:
  /// `engine` must outlive the renderer. Throws `Error` for a malformed `--function`.
  Renderer(const kcl::Engine& engine, RendererOptions options);
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  ~Renderer();

  /// Never throws for a fault in the input.
  RenderResult render(const RenderInput& input) const;

  /// What the renders go by, for whoever else asks what code a step runs or where a KCL package is.
  const Binder& binder() const;
  kcl::PackageResolver& packages() const;
  GoTemplates& go_templates() const;

 private:
  std::unique_ptr<FunctionSet> functions_;
  std::unique_ptr<CompiledXrds> xrds_;
};

/// The XR that Crossplane would create for a claim of `xrd`; anything else is returned as it is.
doc::Value xr_from_claim(const doc::Value& claim, const doc::Value& xrd);

}  // namespace crosscheck::compose
