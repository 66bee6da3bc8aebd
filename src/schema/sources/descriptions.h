#pragma once

#include <filesystem>

#include "doc/value.h"

/// Descriptions are most of a provider's CRD, and only an editor wants them. So a schema is cached without them, and
/// the whole one lies beside it, compressed, under the digest of the short one.
namespace crosscheck::schema {

/// Takes them out of `schema`, and keeps them in `cache` unless that is empty. Throws `Error` if it cannot be written.
void set_descriptions_aside(const std::filesystem::path& cache, doc::Value& schema);

/// The schema as it was before that, from the cache or one of its packages. As it is, if they have it no more.
doc::Value with_descriptions(const std::filesystem::path& cache, const doc::Value& schema);

}  // namespace crosscheck::schema
