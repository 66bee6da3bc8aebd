#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"
#include "kcl/check/name_table.h"
#include "kcl/program/program.h"

/// Static types. The relations between them are the official engine's, oddities included, because they decide which
/// programs it accepts.
namespace crosscheck::kcl::check {

/// A type that is deeper, or has more parts, becomes `any`. This bounds the work of every relation.
inline constexpr std::uint32_t kMaxTypeDepth = 64;
inline constexpr std::uint32_t kMaxTypeSize = 20'000;
/// An inferred union with more members has its literals widened.
inline constexpr std::size_t kMaxUnionWidth = 256;
/// How many schemas or rules one may inherit from, directly or not. Each look-up of an attribute walks them.
inline constexpr std::size_t kMaxAncestors = 200;

enum class TypeKind : std::uint8_t {
  kAny,
  kNone,
  kBool,
  kInt,
  kFloat,
  kStr,
  kUnit,
  kList,
  kDict,
  kUnion,
  kSchema,
  kFunction,
  kModule,
};

struct Type;
using TypeList = std::vector<const Type*>;

/// A variable, attribute or dict entry.
struct Symbol {
  const Type* type = nullptr;
  Origin origin;
  bool is_optional = false;
  bool has_default = false;
};
using Symbols = NameTable<Symbol>;

struct Parameter {
  std::string_view name;
  const Type* type = nullptr;
  bool has_default = false;
  Origin origin;
};

struct Signature {
  std::vector<Parameter> parameters;
  const Type* result = nullptr;
  bool is_variadic = false;
};

struct SchemaType;

/// What the drafts of one schema share.
struct SchemaIdentity {
  std::string_view name;
  Origin origin;
  /// Null for a rule, and until the first pass has reached the schema.
  const SchemaType* latest = nullptr;
  std::vector<const SchemaIdentity*> parents;
};

/// A schema, mixin, protocol or rule as one pass over the declarations saw it. It refers to the drafts that existed
/// then, so drafts never form a cycle.
struct SchemaType {
  struct IndexSignature {
    const Type* key = nullptr;
    /// Null when the schema has no index signature.
    const Type* value = nullptr;
    /// `[...str]`: it does not apply to declared attributes.
    bool only_others = false;
  };

  SchemaIdentity* identity = nullptr;
  bool is_mixin = false;
  bool is_protocol = false;
  bool is_rule = false;
  /// It has only attributes and checks, so nothing but an instance's entries can set an attribute.
  bool is_plain = false;
  const SchemaType* base = nullptr;
  const SchemaType* protocol = nullptr;
  std::vector<const SchemaType*> mixins;
  Symbols attributes;
  Signature signature;
  IndexSignature index;

  /// Its own or inherited.
  const Symbol* find(std::string_view name) const;
  std::vector<std::string> attribute_names() const;
  const SchemaType& latest() const { return identity->latest != nullptr ? *identity->latest : *this; }
  bool accepts_any_attribute() const { return is_mixin || index.value != nullptr; }
};

struct Type {
  TypeKind kind = TypeKind::kAny;
  /// A bool, int, float, str or unit type with one value, which the next three fields hold.
  bool is_literal = false;
  std::int64_t integer = 0;
  double real = 0;
  std::string_view text;

  const Type* key = nullptr;
  /// A list's items or a dict's values.
  const Type* item = nullptr;
  /// The entries that a dict is known to have. May be null.
  const Symbols* entries = nullptr;
  std::span<const Type* const> members;
  const SchemaType* schema = nullptr;
  bool is_instance = false;
  const Signature* signature = nullptr;
  const Import* module = nullptr;

  std::uint32_t depth = 1;
  std::uint32_t size = 1;
  mutable const Type* widened = nullptr;

  bool is(TypeKind other) const { return kind == other; }
  bool is_any() const { return kind == TypeKind::kAny; }
  bool is_one_of(std::initializer_list<TypeKind> kinds) const;
  /// Whether it is one of these kinds, or a union of them.
  bool is_made_of(std::initializer_list<TypeKind> kinds) const;
  bool is_number() const { return is_one_of({TypeKind::kInt, TypeKind::kFloat}); }
  bool is_config() const { return is_one_of({TypeKind::kDict, TypeKind::kSchema}); }
  bool is_iterable() const { return is_config() || is_one_of({TypeKind::kStr, TypeKind::kList}); }
};

/// Whether every `narrow` is a `wide`. With `trust_any`, `any` fits every type but a union.
bool is_subtype(const Type& narrow, const Type& wide, bool trust_any = false);

/// As it would be written, shortened if it is long.
std::string describe(const Type& type);

/// Makes and owns types.
class Types {
 public:
  const Type* any() const { return &any_; }
  const Type* none() const { return &none_; }
  const Type* boolean() const { return &bool_; }
  const Type* integer() const { return &int_; }
  const Type* real() const { return &float_; }
  const Type* str() const { return &str_; }
  const Type* unit() const { return &unit_; }

  const Type* bool_literal(bool value);
  const Type* int_literal(std::int64_t value);
  const Type* float_literal(double value);
  const Type* str_literal(std::string_view value);
  const Type* unit_literal(std::int64_t value, std::string_view suffix);
  const Type* list(const Type* item);
  const Type* dict(const Type* key, const Type* value, Symbols entries = {});
  /// A union of exactly these members, as an annotation makes.
  const Type* either(TypeList members);
  const Type* schema(const SchemaType& draft, bool is_instance);
  const Type* function(Signature signature);
  const Type* module(const Import& import);
  SchemaType& new_draft(SchemaIdentity& identity);

  /// The type of a value that may be any of these: a union without members that others cover. `any` for none.
  const Type* join(const TypeList& types);
  /// The type of a variable that holds such a value: literals become their kind, and `None` becomes `any`.
  const Type* widen(const Type* type);

  /// Of a dict or schema.
  const Type* key_of(const Type& config) const;
  const Type* value_of(const Type& config) const;

 private:
  const Type* keep(Type type, std::span<const Type* const> parts = {});

  Type any_{.kind = TypeKind::kAny};
  Type none_{.kind = TypeKind::kNone};
  Type bool_{.kind = TypeKind::kBool};
  Type int_{.kind = TypeKind::kInt};
  Type float_{.kind = TypeKind::kFloat};
  Type str_{.kind = TypeKind::kStr};
  Type unit_{.kind = TypeKind::kUnit};
  std::deque<Type> types_;
  std::deque<TypeList> member_lists_;
  std::deque<Symbols> entry_tables_;
  std::deque<Signature> signatures_;
  std::deque<SchemaType> drafts_;
};

}  // namespace crosscheck::kcl::check
