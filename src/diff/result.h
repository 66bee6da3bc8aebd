#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "doc/value.h"
#include "report/finding.h"
#include "report/rule.h"

namespace crosscheck::diff {

inline const report::Rule kDeletionRule(
    {.id = "diff/deletion",
     .meaning = "A change removes an XRD, a managed resource whose policy deletes it, or an object that holds data.",
     .fix =
         "To keep an external resource, first release a change that takes `Delete` out of its `managementPolicies`."});
inline const report::Rule kRenamedKeyRule(
    {.id = "diff/renamed-key",
     .meaning = "A resource is composed under another key, so Crossplane deletes it and creates another.",
     .fix = "Keep the old key."});
inline const report::Rule kExternalNameRule(
    {.id = "diff/external-name",
     .meaning =
         "The external name of a resource changes, so it may stand for another external resource and abandon its own.",
     .fix = "Keep the old name for existing XRs."});
inline const report::Rule kImmutableRule(
    {.id = "diff/immutable-field",
     .meaning = "An update changes a field that the API server does not let change.",
     .fix = "Keep the old value for existing XRs, or plan to delete and create the object."});
inline const report::Rule kMovedRule({.id = "diff/moved",
                                      .meaning = "An object moves to another Kustomization or HelmRelease, and the old "
                                                 "one may delete it before the new one has it.",
                                      .fix = "First release a change that keeps the old one from pruning it."});
inline const report::Rule kUncheckedRule(
    {.id = "diff/unchecked",
     .meaning = "An XR, a file or a change could not be compared, so what happens to it is not known.",
     .fix = "Supply what the message names, or pass `--allow-unchecked`."});

/// A field that differs, with its secrets masked. A side that lacks the field has no value.
struct FieldChange {
  std::string path;
  std::optional<doc::Value> before;
  std::optional<doc::Value> after;
  /// It differs only until the XR's resources exist.
  bool at_creation = false;
};

enum class Action : std::uint8_t { kRemoved, kChanged, kAdded };

struct ResourceChange {
  Action action = Action::kChanged;
  std::string key;  ///< The composition key; `outer/inner` for what a nested XR composes.
  report::ObjectRef object;
  std::vector<FieldChange> fields;  ///< For `kChanged`.
  doc::Value content;               ///< For the others: the whole resource, masked.
};

/// One XR, rendered on both sides.
struct XrChange {
  report::ObjectRef xr;
  std::string source;  ///< Its file, or its cluster.
  /// False if a side did not render, so that nothing is known. A finding says why.
  bool compared = true;
  std::vector<ResourceChange> resources;
};

/// What Flux does to an object, the gravest first.
enum class Fate : std::uint8_t {
  kPruned,
  kMoved,
  kHeld,      ///< Its unit no longer has it, but is suspended.
  kOrphaned,  ///< It stays, and nothing applies it any more.
  kChanged,
  kAdded,
};

struct ObjectChange {
  Fate fate = Fate::kChanged;
  report::ObjectRef object;
  /// The Kustomization or HelmRelease that applies it, or did.
  std::string unit;
  std::string cause;                ///< For an object that leaves its unit.
  std::vector<FieldChange> fields;  ///< For `kChanged`.
};

struct ClusterChange {
  std::string name;
  std::vector<ObjectChange> objects;
};

/// `clusters/prod`, or `the cluster` for the one that has no folder.
inline std::string cluster_title(const std::string& name) { return name == "." ? "the cluster" : name; }

struct Result {
  std::string revision;
  std::string commit;
  std::vector<XrChange> xrs;
  std::vector<ClusterChange> clusters;
  report::Findings findings;
};

/// The least that fails a run.
enum class FailOn : std::uint8_t { kChange, kError, kDestructive, kNever };

bool passes(const Result& result, FailOn fail_on, bool allow_unchecked);

/// Whether it is an unwaived error that loses data or replaces a resource.
bool is_destructive(const report::Finding& finding);
/// Whether it says, unwaived, that something could not be compared.
bool is_unchecked(const report::Finding& finding);

report::Finding diff_finding(const report::Rule& rule, report::Severity severity, std::string message, Origin origin,
                             std::string fix = {});
report::Finding not_compared(std::string why, Origin origin = {});

}  // namespace crosscheck::diff
