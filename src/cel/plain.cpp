#include "cel/plain.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "cel/checker.h"
#include "cel/interpreter.h"
#include "cel/parser.h"

namespace crosscheck::cel {
namespace {

/// A message gives a default for a field that it does not have, so `has` asks under another key.
Value presence_key(std::string_view field) { return Value::string(fmt::format("?{}", field)); }

bool is_core_function(const Node& call) {
  static constexpr auto kGlobal = std::to_array<std::string_view>(
      {"bool", "bytes", "double", "duration", "dyn", "int", "matches", "size", "string", "timestamp", "type", "uint"});
  static constexpr auto kMethods = std::to_array<std::string_view>(
      {"contains", "endsWith", "getDate", "getDayOfMonth", "getDayOfWeek", "getDayOfYear", "getFullYear", "getHours",
       "getMilliseconds", "getMinutes", "getMonth", "getSeconds", "matches", "size", "startsWith"});
  if (call.member) return call.operands.size() <= 2 && std::count(kMethods.begin(), kMethods.end(), call.name) > 0;
  return call.name.ends_with('_') || call.name == "@in" || std::count(kGlobal.begin(), kGlobal.end(), call.name) > 0;
}

bool is_core(const Node& node) {
  switch (node.op) {
    case Op::kCall:
      return is_core_function(node);
    case Op::kOptionalOr:
    case Op::kOrValue:
    case Op::kBind:
    case Op::kOptMap:
    case Op::kOptFlatMap:
    case Op::kSortBy:
      return false;
    default:
      return node.bound.size() < 2;
  }
}

void refuse_extensions(const Node& node) {
  if (node.optional_access || node.optional_element) {
    throw SourceFault{node.offset, "the optional syntax `?` is not turned on", "test the field with `has()`"};
  }
  if (!is_core(node)) {
    throw SourceFault{node.offset, fmt::format("undeclared reference to '{}'", node.name),
                      "use CEL's standard functions: there are no extensions here"};
  }
  if (node.name == "existsOne" && !node.bound.empty()) throw Unsupported{"only some releases of CEL have `existsOne`"};
  for (const Node& operand : node.operands) refuse_extensions(operand);
}

// Numbers of different types are ordered at run time, but the checker refuses them where it knows both types.
void refuse_mixed_order(const Node& node) {
  if (node.op != Op::kCall || !(node.name.starts_with("_<") || node.name.starts_with("_>"))) return;
  const Type& left = *node.operands[0].type;
  const Type& right = *node.operands[1].type;
  const auto is_number = [](const Type& type) { return type.kind >= TypeKind::kInt && type.kind <= TypeKind::kDouble; };
  if (!is_number(left) || !is_number(right) || left.kind == right.kind) return;
  throw SourceFault{node.offset, fmt::format("found no matching overload for '{}' applied to '({}, {})'", node.name,
                                             to_string(left), to_string(right))};
}

bool holds_message(const Type& type) {
  return type.kind == TypeKind::kObject || std::any_of(type.parameters.begin(), type.parameters.end(),
                                                       [](const TypePtr& inner) { return holds_message(*inner); });
}

/// Whether `node` only looks into that operand, so that a map can stand for a message.
bool looks_into(const Node& node, size_t operand) {
  if (node.op == Op::kSelect || node.op == Op::kHas) return true;
  if (node.operands[operand].type->kind == TypeKind::kObject) return false;
  if (node.op == Op::kCall) return node.name == "size" || (node.name == "@in" && operand == 1);
  return operand == 0 && (node.op == Op::kIndex || node.op >= Op::kAll);
}

/// cel-go's checker stops refusing mixed numbers once it has entered a macro.
void adapt_checked(Node& node, bool& has_met_macro) {
  for (size_t i = 0; i < node.operands.size(); ++i) {
    Node& operand = node.operands[i];
    adapt_checked(operand, has_met_macro);
    has_met_macro |= !node.bound.empty();
    if (holds_message(*operand.type) && !looks_into(node, i))
      throw Unsupported{"it uses a protobuf message as a value"};
  }
  if (!has_met_macro) refuse_mixed_order(node);
  if (node.op == Op::kHas && node.operands[0].type->kind == TypeKind::kObject) node.value = presence_key(node.name);
}

bool names_protobuf_type(std::string_view source, const SourceFault& fault) {
  return has_substring(fault.message, "protocol buffer") || has_substring(source, ".proto.") ||
         has_substring(source, "google.protobuf.");
}

PlainResult unsupported_result(std::string reason) {
  return {.result = {.outcome = Outcome::kUnsupported, .message = std::move(reason)}};
}

}  // namespace

Value message_value(const std::vector<MessageField>& fields) {
  Value::Entries entries;
  for (const MessageField& field : fields) {
    entries.emplace_back(Value::string(std::string(field.name)), field.value);
    if (field.is_set) entries.emplace_back(presence_key(field.name), Value());
  }
  return Value::map(entries);
}

PlainResult evaluate_plain(std::string_view source, const std::vector<Variable>& variables,
                           const std::vector<Value>& values) {
  if (has_substring(source, ".`")) return unsupported_result("only some releases of CEL have quoted field names");
  try {
    Node root = parse(source, Dialect::kStandard);
    refuse_extensions(root);
    const Checked checked = check(root, {.variables = variables});
    bool has_met_macro = false;
    adapt_checked(root, has_met_macro);
    // Where the language's definition and cel-go differ, the Kubernetes dialect follows cel-go.
    PlainResult plain{interpret(root, {values, checked.local_count, Dialect::kKubernetes, UINT64_MAX}), checked.type};
    // Any other value may point into the tree.
    if (!plain.result.value.is(Kind::kBool)) plain.result.value = {};
    return plain;
  } catch (const SourceFault& fault) {
    if (names_protobuf_type(source, fault)) return unsupported_result("it names a protobuf type");
    throw Error(fault.message, {}, fault.fix);
  } catch (const Unsupported& unsupported) {
    return unsupported_result(unsupported.reason);
  }
}

}  // namespace crosscheck::cel
