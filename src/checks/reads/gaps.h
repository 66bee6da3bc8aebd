#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "doc/read_path.h"
#include "doc/value.h"
#include "schema/engine/node.h"

/// Where a path leaves what a schema or a document has, and what was probably meant.
namespace crosscheck::checks {

struct Gap {
  /// How sure the suggestion is.
  enum class Likeness : std::uint8_t { kNone, kElsewhere, kSimilar, kMisspelt };

  std::size_t step = 0;
  /// The path up to and with that step.
  std::string path;
  Likeness likeness = Likeness::kNone;
  /// The whole path of what was probably meant.
  std::string meant;
  /// Empty if there is nothing to suggest.
  std::string fix;
  /// Where the schema has the similar field, or else the map that lacks the step.
  Origin defined_at;
};

/// Nothing if an object with the schema `root` can have `path`. What the schema leaves open counts as there.
std::optional<Gap> find_gap_in_object(const schema::Node& root, std::span<const doc::ReadStep> path);

/// The fields that some of a few documents have. Under a null anything may be, and the key `*` stands for any.
class Outline {
 public:
  explicit Outline(const std::vector<doc::Value>& documents);

  std::optional<Gap> find_gap(std::span<const doc::ReadStep> path) const;

 private:
  const schema::Node* add(const std::vector<doc::Value>& values);

  schema::Graph graph_;
};

/// Whether two names differ by a slip of the hand, and not as `zone1` and `zone2` do.
bool is_misspelling(std::string_view word, std::string_view of);

}  // namespace crosscheck::checks
