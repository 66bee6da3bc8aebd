#include "schema/batch.h"

#include <fmt/core.h>

#include <string>
#include <unordered_map>

#include "base/file_system.h"
#include "base/joined.h"
#include "base/parallel.h"
#include "base/text.h"
#include "doc/load.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "schema/manifest.h"

namespace crosscheck::schema {
namespace {

constexpr std::string_view kResourceNameAnnotation = "crossplane.io/composition-resource-name";

std::string object_key(const doc::Value& object) {
  return fmt::format("{}/{}/{}/{}", doc::group_of(doc::api_version_of(object)), doc::kind_of(object),
                     doc::namespace_of(object), doc::name_of(object));
}

using StoredObjects = std::unordered_map<std::string, const doc::Value*>;

/// Documents that follow one another in a file: enough work to be worth handing to a thread.
struct Batch {
  FileId file;
  std::vector<doc::YamlChunk> chunks;
};

std::vector<Batch> batches_of(const Sources& sources, const std::vector<FileId>& files) {
  constexpr std::size_t kChunksPerBatch = 64;
  const auto split_file = [&](FileId file) { return doc::split_yaml_stream(sources.text(file)); };
  const std::vector<std::vector<doc::YamlChunk>> chunks = parallel_map(files, split_file);
  std::vector<Batch> batches;
  for (std::size_t file = 0; file < files.size(); ++file) {
    for (std::size_t i = 0; i < chunks[file].size(); ++i) {
      if (i % kChunksPerBatch == 0) batches.push_back({files[file]});
      batches.back().chunks.push_back(chunks[file][i]);
    }
  }
  return batches;
}

/// A schema that a server failed to give is not a missing one, which by default passes.
CheckedResource unchecked_for(const SchemaGap& gap, const doc::Value& object, CheckedResource resource) {
  Verdict& verdict = resource.verdict;
  verdict.violations.push_back({.fault = Fault::kUnchecked,
                                .message = fmt::format("was not checked against {}: {}", gap.source, gap.cause),
                                .fix = gap.remedy});
  verdict.findings.push_back(to_finding(verdict.violations.back(), object));
  verdict.outcome = outcome_of(verdict);
  return resource;
}

CheckedResource check_one(const Catalog& catalog, const doc::Value& object, const CheckOptions& options) {
  const std::string& name = doc::name_of(object);
  CheckedResource resource{doc::api_version_of(object), doc::kind_of(object), doc::namespace_of(object),
                           name.empty() ? doc::annotations_of(object)[kResourceNameAnnotation].str() : name,
                           catalog.check(object, options)};
  if (resource.verdict.outcome == Outcome::kNoSchema) {
    const SchemaGap gap = catalog.gap_for(resource.api_version, resource.kind);
    if (gap.is_failure) return unchecked_for(gap, object, std::move(resource));
    report::Finding finding = missing_schema_finding(object, report::Severity::kWarning);
    if (gap.source != doc::group_of(resource.api_version) && gap.source != resource.api_version)
      finding.fix = fmt::format("{}: {}; {}", gap.source, gap.cause, gap.remedy);
    resource.verdict.findings.push_back(std::move(finding));
  }
  return resource;
}

void check_with_inputs(const Catalog& catalog, const doc::Value& object, const StoredObjects& stored,
                       std::vector<CheckedResource>& resources) {
  if (doc::is_kind(object, "apiextensions.crossplane.io", "Composition")) {
    for (const doc::Value& step : object["spec"]["pipeline"].items()) {
      if (step["input"].is_map()) resources.push_back(check_one(catalog, step["input"], {.function_input = true}));
    }
  }
  const auto earlier = stored.empty() ? stored.end() : stored.find(object_key(object));
  resources.push_back(check_one(catalog, object,
                                {.composed = doc::annotations_of(object).has(kResourceNameAnnotation),
                                 .old = earlier != stored.end() ? earlier->second : nullptr,
                                 .check_status = true}));
  if (const std::optional<doc::Value> manifest = manifest_in(object))
    resources.push_back(check_one(catalog, *manifest, {.wrapper = &object}));
}

}  // namespace

std::vector<CheckedResource> check_files(const Catalog& catalog, const Sources& sources,
                                         const std::vector<FileId>& files, const std::vector<doc::Value>& old) {
  StoredObjects stored;
  for (const doc::Value& object : old) {
    if (!doc::name_of(object).empty()) stored[object_key(object)] = &object;
  }
  return joined(parallel_map(batches_of(sources, files), [&](const Batch& batch) {
    std::vector<CheckedResource> resources;
    resources.reserve(batch.chunks.size());
    for (const doc::YamlChunk& chunk : batch.chunks) {
      const doc::Documents documents = doc::read_manifests(chunk, batch.file);
      if (!documents.errors.empty()) throw Error(documents.errors.front());
      for (const doc::Value& object : documents.values) check_with_inputs(catalog, object, stored, resources);
    }
    return resources;
  }));
}

std::vector<Error> add_definitions_among(Catalog& catalog, const Sources& sources, const std::vector<FileId>& files) {
  std::vector<Error> faults;
  for (const Batch& batch : batches_of(sources, files)) {
    for (const doc::YamlChunk& chunk : batch.chunks) {
      if (!has_substring(chunk.text, "ResourceDefinition")) continue;
      for (const doc::Value& object : doc::read_manifests(chunk, batch.file).values) {
        try {
          catalog.add(object);
        } catch (const Error& error) {
          faults.push_back(error);
        }
      }
    }
  }
  return faults;
}

std::vector<Error> add_repository(Catalog& catalog, Sources& sources, const fs::path& start) {
  std::vector<Error> faults;
  const fs::path top = sources.files().git_top(start).value_or(start);
  sources.files().admit(top);
  for (const fs::path& file : sources.files().files_under(top, is_yaml_path)) {
    try {
      catalog.add_text(sources.load(file));
    } catch (const Error& error) {
      faults.push_back(error);
    }
  }
  return faults;
}

}  // namespace crosscheck::schema
