#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "doc/value.h"
#include "report/finding.h"
#include "report/rule.h"
#include "schema/crossplane/release.h"
#include "schema/packages.h"
#include "schema/violation.h"

namespace crosscheck::schema {

inline const report::Rule kMissingSchemaRule(
    {.id = "schema/missing-schema",
     .criterion = report::CriterionId::kSchema,
     .meaning = "No schema is known for the kind, so the object was not checked against one.",
     .fix = "Add the CRD, or run `crosscheck schema pull`."});

class Definition;
class Xrd;
struct FetchedPackage;

struct CatalogOptions {
  /// `1.31`, `v1.31.2`; empty for the newest that we know.
  std::string kubernetes_version = {};
  /// Files and folders of CRDs and XRDs, packages (`oci://...`), and kubeconform locations (folders, URLs and
  /// templates).
  std::vector<std::string> locations = {};
  /// Where `schema pull` writes and downloads are kept, normally `default_schema_cache()`. Empty for no cache.
  std::filesystem::path cache = {};
  bool offline = false;
  /// Whose schemas and rules Crossplane's own kinds have.
  ReleaseRange crossplane = {};
  /// The repository's packages, asked for when a kind first needs them. Unless this is set, no schema is guessed and no
  /// public catalogue is asked.
  std::function<PackagePlan()> packages = {};
  /// Ask the registry even for a package that is cached.
  bool refresh = false;
  /// Told of downloads, from any thread.
  std::function<void(std::string_view)> on_notice = {};
};

std::filesystem::path default_schema_cache();
/// The same under a `--cache-dir`.
std::filesystem::path schema_cache_in(const std::filesystem::path& cache_directory);

/// For a location from the command line. Of a template, that is the folder before its first variable.
void admit_location(const FileSystem& files, const std::string& location);

struct CheckOptions {
  /// The object as a pipeline rendered it: it may have an owner with no uid, and a namespace though it is
  /// cluster-scoped. Crossplane gives a name to one that has only `generateName`.
  bool composed = false;
  /// The object as the cluster has it now. Makes the check that of an update, so `oldSelf` rules run.
  const doc::Value* old = nullptr;
  /// Check the `status` of an XR too. The API server drops it from a create, but Crossplane writes it later.
  bool check_status = false;
  /// Wins over the catalogue for the versions that it defines: a repository may have two XRDs for one kind.
  const Xrd* xrd = nullptr;
  /// The input of a composition function, which no API server sees: its metadata is not checked.
  bool function_input = false;
  /// The provider-kubernetes Object whose manifest this is. See `manifest_in`.
  const doc::Value* wrapper = nullptr;
  /// Wins over that of `CatalogOptions`.
  std::optional<ReleaseRange> crossplane = {};
};

enum class Outcome : std::uint8_t {
  kValid,
  kInvalid,
  kNoSchema,
  /// Nothing is known to be wrong, but a rule or the schema could not be evaluated; the findings say which.
  kUnchecked,
};

struct Verdict {
  Outcome outcome = Outcome::kValid;
  /// For `kNoSchema`, only what is wrong with any kind: see also `missing_schema_finding`.
  report::Findings findings;
  /// What the findings were made from, in the same order.
  Violations violations;
};

/// Why a kind has no schema. Kinds with the same `source` are reported together.
struct SchemaGap {
  std::string source;  ///< The package that should have it, or else its API group.
  std::string cause;
  std::string remedy;  ///< The one command or key that would settle it.
  /// A server was asked, and failed or refused.
  bool is_failure = false;
};

/// The outcome that the findings of a checked object add up to, leaving out those since waived.
Outcome outcome_of(const Verdict& verdict);

/// A `schema/missing-schema` finding for `object`, with the command that would fix it.
report::Finding missing_schema_finding(const doc::Value& object, report::Severity severity);

/// The schemas of a run. Of several for one kind, the first in this order wins: those that were added (the earliest),
/// built-in kinds, the CRDs in `locations`, the packages in `locations` and the repository's, the pull cache,
/// Crossplane's own kinds, kubeconform locations, a guess at a well-known provider, the public catalogue.
/// Packages are fetched when a kind first needs them.
/// Add everything first; then any number of threads may check.
class Catalog {
 public:
  /// Reads nothing yet. `sources` must outlive the catalogue. Throws `Error` for a malformed version or location.
  explicit Catalog(Sources& sources, CatalogOptions options = {});
  ~Catalog();
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;

  /// Adds an XRD or a CRD; false for anything else. Throws `Error` if it has no group, kind or versions.
  bool add(const doc::Value& definition);
  void add(const Xrd& xrd);

  /// Adds the XRDs and CRDs of a file, or of a folder at any depth, parsing each only when its kind is first checked.
  /// Throws `Error` if the path cannot be read.
  void add_path(const std::filesystem::path& path);

  /// The same for a text that is already loaded. Returns the other documents, parsed, if `want_others`.
  std::vector<doc::Value> add_text(FileId file, bool want_others = false);

  /// Adds the definitions of a package that is in the store, after all that are added in other ways.
  void add_package(FetchedPackage package);

  /// Checks `object` as the API server checks a create with strict field validation.
  Verdict check(const doc::Value& object, const CheckOptions& options = {}) const;

  /// Null if the kind has no schema at this version. It lasts as long as the catalogue.
  const Definition* definition_of(std::string_view api_version, std::string_view kind) const;

  /// Why the cluster may have another schema than `definition_of` gives, as words to follow "going by"; else empty.
  /// `check` allows for it, and so should whoever finds a fault with that definition.
  std::string doubt_about(std::string_view api_version, std::string_view kind) const;

  /// For a kind that has no schema.
  SchemaGap gap_for(std::string_view api_version, std::string_view kind) const;

  /// The group and kind of each CRD and XRD that was added or is in `locations`.
  const std::vector<std::pair<std::string, std::string>>& custom_kinds() const;

  /// A line for the report when the built-in schemas are those of another Kubernetes version; else empty.
  std::string version_remark() const;

 private:
  class Index;
  std::unique_ptr<Index> index_;
};

}  // namespace crosscheck::schema
