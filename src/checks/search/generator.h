#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checks/search/random.h"
#include "checks/search/vocabulary.h"
#include "doc/path.h"

namespace crosscheck::checks {

/// Fields nested deeper than this are not generated.
inline constexpr std::size_t kMaxFieldDepth = 16;
/// The most values in one generated field, however large `minItems` is.
inline constexpr std::size_t kMaxGeneratedValues = 2000;
/// What long strings are filled with.
inline constexpr char kPadding = 'x';

bool is_required(const doc::Value& schema, std::string_view key);
/// Gives `value` and all in it this origin, by which it is known in a render.
void stamp(doc::Value& value, Origin origin);

/// The allowed number nearest to `wanted`.
doc::Value nearest_number(const doc::Value& schema, double wanted);
/// Empty for a format that we do not know.
std::string_view sample_of_format(std::string_view format);
/// Of the schema's format, pattern and length. `stretch` is as for `sample_pattern`.
std::string make_string(const doc::Value& schema, std::size_t stretch, Random& random);

/// A place that the XRD describes, at or under `spec`.
struct Field {
  /// From the root. The index 0 stands for any item, and the key `*` for any value of a map.
  doc::Path path;
  doc::Value schema;
  /// The last property on the path.
  std::string name;
  /// What is worth trying here: bounds, enums, the examples' values, what the code compares it with.
  /// Null stands for leaving it out.
  doc::List choices;
};

/// Makes and changes XRs by the types, enums, bounds and patterns of a schema. It does not evaluate CEL,
/// so the caller checks what it makes.
class Generator {
 public:
  /// `schema` is the `openAPIV3Schema` of one version of an XRD.
  Generator(doc::Value schema, const doc::List& examples, Vocabulary vocabulary);

  /// Parents come before their children.
  const std::vector<Field>& fields() const { return fields_; }
  const Vocabulary& vocabulary() const { return vocabulary_; }

  /// A value in which each optional field is present `density` times in 100.
  doc::Value make(const doc::Value& schema, std::size_t density, Random& random) const;
  /// One of the field's choices, or a new value.
  doc::Value choose(const Field& field, Random& random) const;
  /// Sets the field, adding the least that its parents need, or removes it if `value` is null.
  void put(doc::Value& xr, const Field& field, const doc::Value& value, Random& random) const;

 private:
  void add_fields(const doc::Value& schema, const doc::Path& path, const std::string& name, const doc::List& seen);
  doc::List choices_for(const Field& field, const doc::List& seen) const;
  doc::Value make_within(const doc::Value& schema, std::size_t density, std::size_t depth, std::size_t& budget,
                         Random& random) const;
  doc::Value make_scalar(const doc::Value& schema, std::size_t density, Random& random) const;

  doc::Value schema_;
  Vocabulary vocabulary_;
  std::vector<Field> fields_;
};

/// Whether `xr` has the map or list that would hold the field.
bool has_parent(const doc::Value& xr, const Field& field);

}  // namespace crosscheck::checks
