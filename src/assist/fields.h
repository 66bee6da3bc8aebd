#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/analysis.h"
#include "assist/composed.h"
#include "checks/reads/step_reads.h"
#include "doc/read_path.h"
#include "schema/engine/node.h"

namespace crosscheck::assist {

using Compositions = std::vector<const workspace::Document*>;

/// A field that a schema declares, or that the environment or an example has.
struct Field {
  /// Its key; empty for an object, and for an item or a map's value.
  std::string name;
  /// The kind of the object that it is in, and its path there.
  std::string owner;
  std::string path;
  /// Null where there is no schema, and only `content`.
  const schema::Node* node = nullptr;
  /// The same schema as it is written, if it is: the node has no description.
  doc::Value written;
  /// What is known to be there.
  doc::Value content;
  bool is_required = false;
  /// For a part of a function's request: whose it is, and the composition key on the way to it.
  const workspace::Document* composition = nullptr;
  std::string resource_key;

  Origin origin() const { return node != nullptr ? node->origin : content.place(); }
  /// Whether it is a map or a list.
  bool has_parts() const;
};

/// All that one name may stand for, as when compositions of several kinds run the same code.
using Fields = std::vector<Field>;

void add_fields(Fields& fields, Fields more);

inline doc::ReadStep key_step(std::string_view name) { return {.name = std::string(name)}; }
inline doc::ReadStep any_step() { return {.kind = doc::ReadStep::Kind::kAny}; }

/// Finds fields in schemas, for one question about the file `near`. What has no usable schema has no fields.
class FieldFinder {
 public:
  enum class Language : std::uint8_t { kKcl, kTemplate };

  FieldFinder(const analysis::Analysis& analysis, std::filesystem::path near)
      : analysis_(analysis), near_(std::move(near)) {}

  /// A whole object with the `apiVersion` and `kind` of `typed`.
  Fields object(const doc::Value& typed) { return object(typed, near_); }
  /// For a map that is written at `place`: the object of its type, unless the schema there has fields of its own.
  Fields map_at(Fields place, const doc::Value& typed);
  /// `option("params")`, or a template's data.
  Fields request(Language language, const Compositions& compositions);
  /// What the path of `field` starts from.
  Fields given(const checks::GivenField& field, const workspace::Document& composition);

  Fields part(const Fields& holders, const doc::ReadStep& step);
  Fields part(Fields holders, std::span<const doc::ReadStep> path);
  /// Those with a name of their own.
  Fields parts(const Fields& holders);

 private:
  Fields part_of(const Field& holder, const doc::ReadStep& step);
  Fields resolved(Field field);
  Fields object(const doc::Value& typed, const std::filesystem::path& near);
  const doc::Value& written_schema(const schema::Definition& definition);
  Fields xr_of(const workspace::Document& composition);
  Fields environment_of(const workspace::Document& composition) const;
  Fields resource_of(const workspace::Document& composition, const std::string& key);
  const std::vector<Composed>& composed(const workspace::Document& composition);
  const schema::Node* object_metadata() const;

  const analysis::Analysis& analysis_;
  std::filesystem::path near_;
  std::map<const workspace::Document*, std::vector<Composed>> composed_;
  std::map<const schema::Definition*, doc::Value> described_;
};

}  // namespace crosscheck::assist
