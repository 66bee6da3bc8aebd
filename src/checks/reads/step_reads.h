#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/analysis.h"
#include "base/once_cache.h"
#include "doc/read_path.h"
#include "gotemplate/reads.h"

/// What the steps of a pipeline read and patch, whatever language they say it in.
namespace crosscheck::checks {

/// A field of something that a function is given.
struct GivenField {
  enum class Of : std::uint8_t { kXr, kEnvironment, kContext, kResource };

  Of of = Of::kXr;
  doc::ReadPath path;
  /// For `kResource`: its composition key, and its `base` if the step's input has one.
  doc::ReadStep resource;
  doc::Value base;
};

struct Read : GivenField {
  enum class By : std::uint8_t { kKcl, kTemplate, kPatch, kRequiredPatch, kReadinessCheck, kOtherInput };

  By by = By::kKcl;
};

/// Where a patch writes.
struct PatchTarget : GivenField {
  std::vector<Read> sources;
};

/// The keys of a `map` transform that a field of the XR goes into.
struct MappedField {
  doc::ReadPath path;
  doc::Value map;
};

struct StepReads {
  std::vector<Read> reads;
  std::vector<PatchTarget> targets;
  /// Their paths start at the XR.
  std::vector<doc::Comparison> comparisons;
  std::vector<MappedField> maps;
  std::vector<gotemplate::Reads::Print> prints;
  /// The texts of its code.
  std::vector<FileId> files;
  std::vector<std::shared_ptr<const kcl::ast::Module>> kcl_files;
  /// The local folder or file that the code is in, which other compositions may run too.
  std::filesystem::path place;
  /// Reads of what no request has, or none of the pinned release.
  report::Findings findings;
  /// Why the function would refuse the step. A render that reaches it says so too.
  std::optional<report::Finding> refusal;
  /// Whether it has code or patches, and they could be read.
  enum class State : std::uint8_t { kNoCode, kRead, kUnparsed } state = State::kNoCode;
};

/// The reads and targets in the input of function-patch-and-transform.
void add_patch_reads(const doc::Value& input, StepReads& found);
/// The fields of the XR by which function-environment-configs or function-extra-resources selects.
void add_selector_reads(const doc::Value& input, StepReads& found);

/// `found.kcl_files` must have parsed.
void add_kcl_reads(const compose::Pin& pin, StepReads& found);
void add_template_reads(const compose::JoinedTemplate& templates, const compose::Pin& pin, StepReads& found);

/// Reads each step once, for all the checks of a run. Safe to share between threads.
class ReadIndex {
 public:
  explicit ReadIndex(const analysis::Analysis& analysis) : analysis_(analysis) {}

  /// In the order of the pipeline, or of the steps that stand for the Resources mode. Throws `Error` for code that
  /// cannot be loaded.
  const std::vector<StepReads>& of(const workspace::Document& composition) const;

  /// Of the step at `position` as a render ran it, which may be with templates from the environment.
  const StepReads& of(const workspace::Document& composition, std::size_t position,
                      const compose::StepReport& ran) const;

 private:
  StepReads read_step(const workspace::Document& composition, const doc::Value& input,
                      const compose::BoundStep& step) const;

  const analysis::Analysis& analysis_;
  OnceCache<std::vector<StepReads>, const workspace::Document*> compositions_;
  OnceCache<StepReads, const compose::JoinedTemplate*> templates_;
};

}  // namespace crosscheck::checks
