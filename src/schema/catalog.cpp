#include "schema/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/carryover.h"
#include "base/file_system.h"
#include "base/files.h"
#include "base/text.h"
#include "doc/object.h"
#include "schema/admission.h"
#include "schema/crossplane/kinds.h"
#include "schema/crossplane/own_objects.h"
#include "schema/engine/collector.h"
#include "schema/sources/cache.h"
#include "schema/sources/kubeconform.h"
#include "schema/sources/provider_schemas.h"
#include "schema/sources/public_catalog.h"
#include "schema/sources/resolution.h"
#include "schema/sources/shelf.h"
#include "schema/xrd.h"

namespace crosscheck::schema {
namespace {

constexpr const char* kHowToGetSchema =
    "run `crosscheck schema pull --cluster` or `crosscheck schema pull PACKAGE`, or give its CRD with "
    "`--schema-location`";

bool is_local_path(const std::string& location) {
  return location != "default" && !has_substring(location, "://") && !has_substring(location, "{{");
}

std::optional<fs::path> local_part_of(const std::string& location) {
  if (location == "default" || has_substring(location, "://")) return std::nullopt;
  return normal_path(is_local_path(location) ? fs::path(location)
                                             : fs::path(location.substr(0, location.find("{{"))).parent_path());
}

Verdict verdict_of(Violations violations, const doc::Value& object) {
  Verdict verdict;
  for (const Violation& violation : violations) verdict.findings.push_back(to_finding(violation, object));
  verdict.violations = std::move(violations);
  verdict.outcome = outcome_of(verdict);
  return verdict;
}

std::shared_ptr<const BuiltinKinds> builtin_kinds_of(const std::string& version) {
  const auto key = [&] { return Carryover::Key{"kinds", version, ""}; };
  return *carried<std::shared_ptr<const BuiltinKinds>>(key, [&] { return std::make_shared<BuiltinKinds>(version); });
}

}  // namespace

class Catalog::Index {
 public:
  Index(Sources& sources, CatalogOptions options)
      : added(sources),
        builtins(builtin_kinds_of(options.kubernetes_version)),
        sources_(sources),
        options_(std::move(options)),
        kubeconform_(sources, options_, builtins->minor()),
        providers_(options_),
        public_catalog_(options_) {
    for (const std::string& location : options_.locations) {
      if (const std::optional<fs::path> place = local_part_of(location)) sources.files().require(*place);
      if (is_local_path(location) && !sources.files().exists(location))
        throw Error(fmt::format("the schema location {} does not exist", location));
    }
  }

  const Resolution& resolve(std::string_view api_version, std::string_view kind) const {
    return resolutions_.get({std::string(api_version), std::string(kind)}, [&] {
      try {
        return search(api_version, kind);
      } catch (const Error& error) {
        return Resolution{
            {nullptr, Violation{.fault = Fault::kUnchecked,
                                .message = fmt::format("was not checked, because its schema could not be read: {}",
                                                       error.what()),
                                .fix = error.fix,
                                .rule_origin = error.origin}}};
      }
    });
  }

  const std::vector<std::pair<std::string, std::string>>& custom_kinds() const {
    return custom_kinds_.get([&] {
      std::vector<std::pair<std::string, std::string>> kinds = added.kinds();
      try {
        for (auto& kind : located().kinds()) kinds.push_back(std::move(kind));
      } catch (const Error&) {
        // `resolve` reports it.
      }
      return kinds;
    });
  }

  ControlPlane control_plane(const CheckOptions& options, std::shared_ptr<const Definition> definition) const {
    return {options.crossplane.value_or(options_.crossplane), *builtins,
            options_.kubernetes_version.empty() ? std::nullopt : std::optional(builtins->minor()),
            std::move(definition)};
  }

  Shelf added;
  std::vector<FetchedPackage> added_packages;
  std::shared_ptr<const BuiltinKinds> builtins;

 private:
  Resolution search(std::string_view api_version, std::string_view kind) const {
    const std::string_view group = doc::group_of(api_version);
    // A source that has the kind at other versions only may be out of date, so the later ones are still asked.
    Resolution best;
    const auto settles = [&](Candidate candidate) {
      if (candidate.definition || !best.obstacle) best = {std::move(candidate)};
      return best.definition != nullptr;
    };
    const Definitions own = added.find(group, kind);
    if (settles(choose_version(own, api_version))) return best;
    for (const FetchedPackage& package : added_packages) {
      if (settles(choose_version(package.find(group, kind), api_version))) return best;
    }
    if (settles({builtins->find(api_version, kind), {}})) return best;
    if (std::optional<Violation> absence = builtins->explain_absence(api_version, kind); absence && !best.obstacle)
      return {{nullptr, absence}};
    if (settles(choose_version(located().find(group, kind), api_version))) return best;

    // What a package has of the repository's own XRD is an earlier release of it.
    const bool may_be_fetched =
        has_substring(group, ".") && !is_crossplane_group(group) && (own.empty() || !own[0]->composite);
    Resolution named = may_be_fetched ? providers_.find_named(api_version, kind) : Resolution();
    if (named.definition || named.obstacle) return named;
    const SavedKind pulled = load_definitions(options_.cache, group, kind);
    if (!named.gap) {
      if (settles(choose_version(pulled.versions, api_version))) return best;
    } else if (Candidate stand_in = choose_version(pulled.versions, api_version);
               stand_in.definition && pulled.package.empty()) {
      // A package that was pulled for some other repository says nothing of this one's pins. A cluster may.
      stand_in.doubt = "the CRD that was pulled from a cluster";
      return {std::move(stand_in), {}, std::move(named.gap)};
    }
    if (!is_crossplane_group(group) && settles({kubeconform_.find(api_version, kind), {}})) return best;
    if (best.obstacle || !may_be_fetched) return best;
    return named.gap || !options_.packages ? named : search_unnamed(api_version, kind);
  }

  /// For a kind whose source the repository does not show.
  Resolution search_unnamed(std::string_view api_version, std::string_view kind) const {
    const std::string_view group = doc::group_of(api_version);
    if (std::optional<SchemaGap> fault = providers_.fault_for(group)) return {.gap = std::move(fault)};
    Resolution found = providers_.find_guessed(api_version, kind);
    if (!found.definition && !found.gap) found = public_catalog_.find(api_version, kind);
    if (!found.definition && !found.gap) found.gap = providers_.gap_for(group);
    return found;
  }

  const Shelf& located() const {
    return located_.get([&] {
      Shelf shelf(sources_);
      for (const std::string& location : options_.locations) {
        if (is_local_path(location)) shelf.add_path(location);
      }
      return shelf;
    });
  }

  Sources& sources_;
  CatalogOptions options_;
  KubeconformLocations kubeconform_;
  ProviderSchemas providers_;
  PublicCatalog public_catalog_;
  Once<Shelf> located_;
  Once<std::vector<std::pair<std::string, std::string>>> custom_kinds_;
  OnceCache<Resolution, std::pair<std::string, std::string>> resolutions_;
};

fs::path default_schema_cache() { return schema_cache_in(cache_directory()); }

fs::path schema_cache_in(const fs::path& cache_directory) { return cache_directory / "schemas"; }

void admit_location(const FileSystem& files, const std::string& location) {
  if (const std::optional<fs::path> place = local_part_of(location)) files.admit(*place);
}

Outcome outcome_of(const Verdict& verdict) {
  if (report::has_failure(verdict.findings)) return Outcome::kInvalid;
  for (size_t i = 0; i < verdict.violations.size(); ++i) {
    if (verdict.violations[i].fault == Fault::kUnchecked && !verdict.findings[i].waived) return Outcome::kUnchecked;
  }
  return Outcome::kValid;
}

report::Finding missing_schema_finding(const doc::Value& object, report::Severity severity) {
  report::Finding finding;
  finding.rules = {kMissingSchemaRule};
  finding.severity = severity;
  finding.message =
      fmt::format("no schema for {} of {}, so it was not checked", doc::kind_of(object), doc::api_version_of(object));
  finding.fix = kHowToGetSchema;
  finding.object = report::ObjectRef::of(object);
  report::point_at(finding, object["kind"]);
  return finding;
}

Catalog::Catalog(Sources& sources, CatalogOptions options)
    : index_(std::make_unique<Index>(sources, std::move(options))) {}

Catalog::~Catalog() = default;

bool Catalog::add(const doc::Value& definition) { return index_->added.add(definition); }

void Catalog::add(const Xrd& xrd) { index_->added.add(xrd.definitions()); }

void Catalog::add_path(const fs::path& path) { index_->added.add_path(path); }

std::vector<doc::Value> Catalog::add_text(FileId file, bool want_others) {
  return index_->added.add_text(file, want_others);
}

void Catalog::add_package(FetchedPackage package) { index_->added_packages.push_back(std::move(package)); }

Verdict Catalog::check(const doc::Value& object, const CheckOptions& options) const {
  Collector identity;
  for (const std::string_view field : {"apiVersion", "kind"}) {
    if (object[field].str().empty()) identity.missing(Trail(), object, field);
  }
  if (!identity.violations.empty()) return verdict_of(std::move(identity.violations), object);
  for (std::size_t i = 0; options.xrd != nullptr && i < options.xrd->definitions().size(); ++i) {
    const Definition& definition = *options.xrd->definitions()[i];
    if (definition.served && doc::is_kind(object, definition.group, definition.kind) &&
        doc::version_of(doc::api_version_of(object)) == definition.version) {
      return verdict_of(admit(object, definition, *index_->builtins, options), object);
    }
  }
  const Resolution& resolution = index_->resolve(doc::api_version_of(object), doc::kind_of(object));
  if (is_crossplane_group(doc::group_of(doc::api_version_of(object)))) {
    const ControlPlane cluster = index_->control_plane(options, resolution.definition);
    if (std::optional<Verdict> verdict = check_own_object(object, cluster, options)) return std::move(*verdict);
  }
  const auto admit_by = [&](const Definition& definition) {
    return admit(object, definition, *index_->builtins, options);
  };
  if (resolution.definition || resolution.obstacle) {
    Verdict verdict = verdict_of(
        resolution.definition ? weigh_violations(resolution, admit_by) : Violations{*resolution.obstacle}, object);
    for (report::Finding& finding : verdict.findings) {
      if (resolution.named_at && finding.severity == report::Severity::kError)
        finding.related.push_back({resolution.named_at, "the schema is that of " + resolution.source});
    }
    return verdict;
  }
  Verdict verdict = verdict_of(admit_without_schema(object, *index_->builtins, options), object);
  verdict.outcome = Outcome::kNoSchema;
  return verdict;
}

const Definition* Catalog::definition_of(std::string_view api_version, std::string_view kind) const {
  const Definition* definition = index_->resolve(api_version, kind).definition.get();
  if (definition != nullptr || !is_crossplane_group(doc::group_of(api_version))) return definition;
  return find_crossplane_kind(api_version, kind, index_->control_plane({}, nullptr).crossplane.assumed).get();
}

const std::vector<std::pair<std::string, std::string>>& Catalog::custom_kinds() const { return index_->custom_kinds(); }

std::string Catalog::doubt_about(std::string_view api_version, std::string_view kind) const {
  const Resolution& resolution = index_->resolve(api_version, kind);
  if (resolution.rivals.empty()) return resolution.doubt;
  return fmt::format("{}, though the repository also names {}", resolution.source, resolution.rivals.front().source);
}

SchemaGap Catalog::gap_for(std::string_view api_version, std::string_view kind) const {
  const std::string_view group = doc::group_of(api_version);
  return index_->resolve(api_version, kind)
      .gap.value_or(
          SchemaGap{std::string(group.empty() ? api_version : group), "no CRD for it is at hand", kHowToGetSchema});
}

std::string Catalog::version_remark() const { return index_->builtins->remark(); }

}  // namespace crosscheck::schema
