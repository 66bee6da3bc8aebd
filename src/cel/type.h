#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace crosscheck::cel {

enum class TypeKind : uint8_t {
  kDyn,
  kNull,
  kBool,
  kInt,
  kUint,
  kDouble,
  kString,
  kBytes,
  kTimestamp,
  kDuration,
  kList,
  kMap,
  kObject,
  kOptional,
  kOpaque,
  kType,
  /// A type variable, such as the `A` of `list(A)`.
  kParameter,
};

/// How the lists of a document compare and concatenate.
enum class ListKind : uint8_t { kOrdered, kSet, kKeyed };

struct Type;
using TypePtr = std::shared_ptr<const Type>;

struct Field {
  /// As spelt in the document, not escaped.
  std::string name;
  TypePtr type;
};

/// A static type. It also says how a document is read: a string becomes a timestamp where the type is one.
/// Two object types are the same only if they are the same `Type`.
struct Type {
  TypeKind kind = TypeKind::kDyn;
  /// Of an opaque type or a type variable.
  std::string name;
  /// The element of a list or optional; the key and value of a map.
  std::vector<TypePtr> parameters;
  /// Of an object, sorted by name.
  std::vector<Field> fields;
  ListKind list_kind = ListKind::kOrdered;
  /// The fields that identify an element of a keyed list.
  std::vector<std::string> list_keys;

  /// The type of the field with this document name, or null.
  [[nodiscard]] const TypePtr* find_field(std::string_view field_name) const;
};

/// A type without parameters: `dyn`, a scalar, or `type`.
const TypePtr& simple_type(TypeKind kind);
TypePtr list_type(TypePtr element, ListKind kind = ListKind::kOrdered, std::vector<std::string> keys = {});
TypePtr map_type(TypePtr key, TypePtr value);
TypePtr optional_type(TypePtr element);
TypePtr object_type(std::vector<Field> fields);

/// Reads a type written as in `map(string,list(A))` from the front of `text`, and advances past it.
/// One capital letter is a type variable; any other unknown name is an opaque type. For signatures in code, not for
/// user input.
TypePtr read_type(std::string_view& text);

bool same_type(const Type& left, const Type& right);
std::string to_string(const Type& type);

/// The document name that an identifier stands for, by Kubernetes' rules: `x__dash__y` is `x-y`, `__in__` is `in`.
std::string unescape_field(std::string_view identifier);

}  // namespace crosscheck::cel
