#include "cel/library/library.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace crosscheck::cel {
namespace {

bool has_type(const Value& value, const Type& type) {
  switch (type.kind) {
    case TypeKind::kNull:
      return value.is(Kind::kNull);
    case TypeKind::kBool:
      return value.is(Kind::kBool);
    case TypeKind::kInt:
      return value.is(Kind::kInt);
    case TypeKind::kUint:
      return value.is(Kind::kUint);
    case TypeKind::kDouble:
      return value.is(Kind::kDouble);
    case TypeKind::kString:
      return value.is(Kind::kString);
    case TypeKind::kBytes:
      return value.is(Kind::kBytes);
    case TypeKind::kTimestamp:
      return value.is(Kind::kTimestamp);
    case TypeKind::kDuration:
      return value.is(Kind::kDuration);
    case TypeKind::kList:
      return value.is(Kind::kList) && (value.size() == 0 || type.parameters[0]->kind >= TypeKind::kParameter ||
                                       has_type(value.as_list().at(0), *type.parameters[0]));
    case TypeKind::kMap:
    case TypeKind::kObject:
      return value.is(Kind::kMap);
    case TypeKind::kOptional:
      return value.is(Kind::kOptional);
    case TypeKind::kOpaque:
      return value.is(Kind::kOpaque) && value.type_name() == type.name;
    case TypeKind::kType:
      return value.is(Kind::kType);
    default:
      return true;
  }
}

uint64_t traversal_cost(const Value& value) {
  uint64_t cost = 0;
  if (value.is(Kind::kList)) {
    for (const Value& item : value.as_list().items()) cost += traversal_cost(item);
  } else if (value.is(Kind::kMap)) {
    for (const Value& key : value.as_map().keys())
      cost += traversal_cost(key) + traversal_cost(value.as_map().find(key).value_or(Value()));
  } else {
    cost = value.is(Kind::kString) || value.is(Kind::kBytes) ? value.text().size() / 10 : 1;
  }
  return cost;
}

}  // namespace

const Library& Library::builtin() {
  static const Library kLibrary = [] {
    Library library;
    for (const auto add_part : {add_operators, add_conversions, add_strings, add_string_format, add_collections,
                                add_time, add_math, add_network, add_kubernetes}) {
      add_part(library);
    }
    return library;
  }();
  return kLibrary;
}

void Library::add(std::string_view signature, Function function, CostFunction cost) {
  Overload overload{.member = has_substring(signature, "::"),
                    .standard_only = signature.starts_with('~'),
                    .function = function,
                    .cost = cost};
  if (overload.standard_only) signature.remove_prefix(1);
  if (overload.member) {
    overload.parameters.push_back(read_type(signature));
    signature.remove_prefix(2);
  }
  const std::string name(signature.substr(0, signature.find('(')));
  signature.remove_prefix(name.size() + 1);
  while (!signature.starts_with(')')) {
    if (signature.starts_with(',')) signature.remove_prefix(1);
    overload.parameters.push_back(read_type(signature));
  }
  signature.remove_prefix(2);
  overload.result = read_type(signature);
  functions_[name].push_back(std::move(overload));
}

void Library::add_each(std::initializer_list<std::string_view> types, std::string_view signature, Function function,
                       CostFunction cost) {
  for (const std::string_view type : types) add(replace_all(signature, "$", type), function, cost);
}

void Library::collect(const std::string& name, Dialect dialect, std::vector<const Overload*>& found) const {
  const auto entry = functions_.find(name);
  if (entry == functions_.end()) return;
  for (const Overload& overload : entry->second) {
    if (!overload.standard_only || dialect == Dialect::kStandard) found.push_back(&overload);
  }
}

std::pair<Value, uint64_t> invoke(const std::vector<const Overload*>& overloads, const Call& call) {
  for (const Overload* overload : overloads) {
    bool fits = true;
    for (size_t i = 0; fits && i < call.size(); ++i) fits = has_type(call[i], *overload->parameters[i]);
    if (!fits) continue;
    Value result = overload->function(call);
    const uint64_t cost = overload->cost != nullptr ? overload->cost(call, result) : 1;
    return {std::move(result), cost};
  }
  return {no_such_overload(), 1};
}

Value no_such_overload() { return Value::error("no such overload"); }

std::shared_ptr<const re2::RE2> compile_pattern(std::string_view pattern) {
  return std::make_shared<const RE2>(re2::StringPiece(pattern.data(), pattern.size()), RE2::Quiet);
}

uint64_t scan_cost(uint64_t size) { return static_cast<uint64_t>(std::ceil(static_cast<double>(size) * 0.1)); }
uint64_t scans_first(const Call& call, const Value& /*result*/) { return scan_cost(call[0].size()); }
uint64_t scans_first_twice(const Call& call, const Value& /*result*/) { return scan_cost(2 * call[0].size()); }
uint64_t traverses_first(const Call& call, const Value& /*result*/) { return traversal_cost(call[0]); }
uint64_t regex_cost(uint64_t text_size, uint64_t pattern_size) {
  return scan_cost(1 + text_size) * ((pattern_size + 3) / 4);
}
uint64_t pairwise_cost(uint64_t count, bool strings) { return count * count * (strings ? 21 : 20) / 10 + 11; }

}  // namespace crosscheck::cel
