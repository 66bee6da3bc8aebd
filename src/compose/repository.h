#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "doc/value.h"

namespace crosscheck::schema {
class Catalog;
class Definition;
}  // namespace crosscheck::schema

namespace crosscheck::compose {

/// What some steps need of the rest of the repository. Most ask nothing. Called from several threads.
/// Lists have the object that is nearest to the file `near` first.
class Repository {
 public:
  Repository() = default;
  Repository(const Repository&) = delete;
  Repository& operator=(const Repository&) = delete;
  virtual ~Repository() = default;

  virtual const schema::Catalog& catalog() const = 0;
  /// By the nearest XRD, or else by the catalogue. Null if the kind has no schema.
  virtual const schema::Definition* definition_of(std::string_view api_version, std::string_view kind,
                                                  const std::filesystem::path& near) const = 0;

  /// The objects of a kind whose text holds `mention`.
  virtual std::vector<doc::Value> objects(std::string_view kind, std::string_view mention,
                                          const std::filesystem::path& near) const = 0;
  /// The same for kustomize's own files, which need no kind.
  virtual std::vector<doc::Value> kustomizations(std::string_view mention, const std::filesystem::path& near) const = 0;
};

}  // namespace crosscheck::compose
