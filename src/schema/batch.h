#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/error.h"
#include "schema/catalog.h"

/// Checking files of resources, as `schema check` does.
namespace crosscheck::schema {

/// What is left of a resource after its check, so that memory holds only a few whole ones at a time.
struct CheckedResource {
  std::string api_version;
  std::string kind;
  std::string namespace_name;
  /// Its composition resource name, if it has no other.
  std::string name;
  /// With no schema, it has one finding: a warning that says so.
  Verdict verdict;
};

/// Checks each object of the files, in parallel and in order. The inputs of a Composition's steps come before it, as
/// resources. An object that `old` has too, by group, kind, namespace and name, is checked as an update.
/// Throws `Error` for the first document that cannot be read.
std::vector<CheckedResource> check_files(const Catalog& catalog, const Sources& sources,
                                         const std::vector<FileId>& files, const std::vector<doc::Value>& old = {});

/// Adds the CRDs and XRDs among the files' objects. Returns the faults of those that cannot be used.
std::vector<Error> add_definitions_among(Catalog& catalog, const Sources& sources, const std::vector<FileId>& files);

/// Adds the CRDs and XRDs in the YAML files of the git checkout around `start`, or else of `start`.
/// Returns the faults of files that look as if they had some but cannot be read, such as Helm templates.
std::vector<Error> add_repository(Catalog& catalog, Sources& sources, const std::filesystem::path& start);

}  // namespace crosscheck::schema
