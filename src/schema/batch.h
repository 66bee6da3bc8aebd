#pragma once

#include <filesystem>
#include <vector>

#include "base/error.h"
#include "schema/catalog.h"

/// Checking files of resources, as `schema check` does.
namespace crosscheck::schema {

struct CheckedResource {
  doc::Value object;
  Verdict verdict;
};

/// Checks each object, in parallel and in order. The inputs of a Composition's steps come before it, as resources.
/// An object that `old` has too, by group, kind, namespace and name, is checked as an update.
std::vector<CheckedResource> check_resources(const Catalog& catalog, const std::vector<doc::Value>& objects,
                                             const std::vector<doc::Value>& old = {});

/// Adds the CRDs and XRDs in the YAML files of the git checkout around `start`, or else of `start`.
/// Returns the faults of files that look as if they had some but cannot be read, such as Helm templates.
std::vector<Error> add_repository(Catalog& catalog, Sources& sources, const std::filesystem::path& start);

}  // namespace crosscheck::schema
