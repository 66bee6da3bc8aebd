#include "cel/interpreter.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/regex_cost.h"
#include "cel/library/library.h"

namespace crosscheck::cel {
namespace {

constexpr uint64_t kListCreationCost = 10;
constexpr uint64_t kMapCreationCost = 30;

// A step is about the time that it takes to compare two numbers in a list.
constexpr uint64_t kStepsPerNode = 2;
constexpr uint64_t kStepsPerElementMade = 4;
constexpr uint64_t kStepsPerEntryMade = 32;
constexpr uint64_t kStepsPerPartCompared = 8;
constexpr uint64_t kStepsPerTimeZone = 1000;
constexpr uint64_t kBytesReadPerStep = 4;

struct CostExceeded {};

/// Whether cel-go treats the node as an attribute: a path whose root is paid for once.
bool is_attribute(const Node& node) {
  return node.op == Op::kVariable || node.op == Op::kLocal || node.op == Op::kSelect || node.op == Op::kIndex ||
         node.op == Op::kConditional;
}

bool is_map_key(const Value& key) {
  return key.is(Kind::kString) || key.is(Kind::kInt) || key.is(Kind::kUint) || key.is(Kind::kBool);
}

bool has_parts(const Value& value) {
  return value.is(Kind::kList) || value.is(Kind::kMap) || value.is(Kind::kOptional);
}

Value missing_key(const Value& key) {
  return Value::error("no such key: " + (key.is(Kind::kString) ? std::string(key.text()) : to_string(key)));
}

/// `operand[key]`; nothing when the key or index is absent.
std::optional<Value> look_up(const Value& operand, const Value& key) {
  if (operand.is(Kind::kMap)) return operand.as_map().find(key);
  if (!operand.is(Kind::kList) || key.is(Kind::kString)) return missing_key(key);
  if (!key.is_number() || std::trunc(key.as_double()) != key.as_double()) {
    return Value::error(fmt::format("unsupported index value {} in list", to_string(key)));
  }
  if (key.as_double() < 0 || key.as_double() >= static_cast<double>(operand.size())) return std::nullopt;
  return operand.as_list().at(static_cast<size_t>(key.as_double()));
}

/// What a comprehension has gathered so far.
struct Fold {
  std::optional<Value> failure;
  int64_t matches = 0;
  std::vector<Value> items;
  Value::Entries entries;
};

class Interpreter {
 public:
  explicit Interpreter(const Activation& activation) : activation_(activation), locals_(activation.local_count) {}

  [[nodiscard]] uint64_t cost() const { return cost_; }

  /// Where `root_paid`, the name at the root of a path is free.
  Value evaluate(const Node& node, bool root_paid = false) {
    work(kStepsPerNode);
    switch (node.op) {
      case Op::kVariable:
        charge(root_paid ? 0 : 1);
        return activation_.variables[node.slot];
      case Op::kLocal:
        charge(root_paid ? 0 : 1);
        return locals_[node.slot];
      case Op::kSelect:
      case Op::kIndex:
        return access(node, root_paid);
      case Op::kHas:
        return presence(node);
      case Op::kCall:
        return call(node);
      case Op::kAnd:
      case Op::kOr:
        return logical(node);
      case Op::kConditional:
        return conditional(node);
      case Op::kList:
        return list(node);
      case Op::kMap:
        return map(node);
      case Op::kOptionalOr:
      case Op::kOrValue:
        return alternative(node);
      case Op::kBind:
        locals_[node.slot] = evaluate(node.operands[0]);
        return evaluate(node.operands[1]);
      case Op::kOptMap:
      case Op::kOptFlatMap:
        return optional_map(node);
      case Op::kLiteral:
      case Op::kName:
        return node.value;
      default:
        return comprehension(node);
    }
  }

 private:
  void charge(uint64_t cost) {
    cost_ += cost;
    if (cost_ > activation_.cost_limit) throw CostExceeded{};
  }

  void work(uint64_t steps) {
    steps_ += steps;
    if (steps_ > kMaxSteps) throw Unsupported{"the expression takes too many steps"};
  }

  /// The weight of a document's list or map is only its length, but comparing two visits everything in them.
  void pay_for_parts(const Value& value) {
    work(kStepsPerPartCompared);
    if (value.is(Kind::kList)) {
      for (size_t i = 0; i < value.size(); ++i) pay_for_parts(value.as_list().at(i));
    } else if (value.is(Kind::kMap)) {
      for (const Value& key : value.as_map().keys()) pay_for_parts(value.as_map().find(key).value_or(Value()));
    } else if (value.is(Kind::kOptional) && value.as_optional() != nullptr) {
      pay_for_parts(*value.as_optional());
    } else {
      work(value.weight());
    }
  }

  Value path_operand(const Node& node, bool root_paid) {
    if (!is_attribute(node.operands[0]) && !root_paid) charge(1);
    return evaluate(node.operands[0], root_paid);
  }

  Value access(const Node& node, bool root_paid) {
    Value operand = path_operand(node, root_paid);
    if (operand.is_error()) return operand;
    const bool wrapped = operand.is(Kind::kOptional);
    if (wrapped && operand.as_optional() == nullptr) return operand;
    Value key = node.op == Op::kIndex ? evaluate(node.operands[1], true) : node.value;
    if (key.is_error()) return key;
    work(key.text().size() / kBytesReadPerStep);
    const Value& container = wrapped ? *operand.as_optional() : operand;
    std::optional<Value> found = look_up(container, key);
    if (wrapped || node.optional_access) {
      if (!found) return Value::none();
      charge(1);
      return found->is_error() ? *found : Value::some(std::move(*found));
    }
    charge(1);
    if (found) return std::move(*found);
    return container.is(Kind::kList) ? Value::error("index out of bounds: " + to_string(key)) : missing_key(key);
  }

  Value presence(const Node& node) {
    Value operand = path_operand(node, false);
    if (operand.is_error()) return operand;
    const Value* container = operand.is(Kind::kOptional) ? operand.as_optional() : &operand;
    if (container != nullptr && container->is(Kind::kList))
      return Value::error("unsupported index type 'string' in list");
    // cel-go answers false, not an error, for a field of a scalar.
    return Value::boolean(container != nullptr && container->is(Kind::kMap) && container->as_map().find(node.value));
  }

  /// The regular expression of a call that has one, after paying for its search.
  std::shared_ptr<const RE2> paid_pattern(const Node& node, const Value& text, const Value& source) {
    std::shared_ptr<const RE2> pattern = node.pattern;
    if (pattern == nullptr && source.is(Kind::kString) && takes_pattern(node.name)) {
      work(source.text().size() * kStepsPerEntryMade);
      pattern = compile_pattern(source.text());
      work(steps_to_compile(*pattern) * kStepsPerNode);
    }
    if (pattern != nullptr) work(steps_to_search(*pattern, text.text().size()));
    return pattern;
  }

  Value call(const Node& node) {
    std::array<Value, kMaxArguments> arguments;
    const size_t count = node.operands.size();
    const bool reads_whole = node.name != "size";
    for (size_t i = 0; i < count; ++i) {
      arguments[i] = evaluate(node.operands[i]);
      if (arguments[i].is_error()) return arguments[i];
      work(arguments[i].text().size() / kBytesReadPerStep);
      if (reads_whole && (node.name != "@in" || !arguments[i].is(Kind::kMap))) work(arguments[i].weight());
    }
    if (count == 2 && has_parts(arguments[0]) && has_parts(arguments[1]) && node.name != "_+_") {
      pay_for_parts(arguments[node.name == "@in" ? 1 : 0]);
    }
    if (node.name == "format") pay_for_parts(arguments[1]);
    if (arguments[0].is(Kind::kTimestamp) && arguments[1].is(Kind::kString)) work(kStepsPerTimeZone);
    const std::shared_ptr<const RE2> pattern = paid_pattern(node, arguments[0], arguments[1]);
    Call invocation{{arguments.data(), count}, pattern.get(), activation_.dialect};
    if (pattern != nullptr) invocation.work = [this](uint64_t steps) { work(steps); };
    auto [result, cost] = invoke(node.overloads, invocation);
    work(result.weight() * kStepsPerElementMade);
    // The API server turns a search of a literal list into a free set lookup.
    const bool literal_set = node.name == "@in" && node.operands[1].op == Op::kLiteral;
    charge(literal_set ? 0 : cost);
    return std::move(result);
  }

  Value logical(const Node& node) {
    const bool decisive = node.op == Op::kOr;
    std::optional<Value> failure;
    for (const Node& operand : node.operands) {
      Value term = evaluate(operand);
      if (term.is(Kind::kBool) && term.is_true() == decisive) return term;
      if (!term.is(Kind::kBool) && !failure) failure = term.is_error() ? term : no_such_overload();
    }
    return failure.value_or(Value::boolean(!decisive));
  }

  Value conditional(const Node& node) {
    Value condition = evaluate(node.operands[0]);
    if (!condition.is(Kind::kBool)) return condition.is_error() ? condition : no_such_overload();
    return evaluate(node.operands[condition.is_true() ? 1 : 2], true);
  }

  /// An element of a literal; nothing for an empty optional one.
  std::optional<Value> element(const Node& node) {
    Value value = evaluate(node);
    if (!node.optional_element || value.is_error()) return value;
    if (!value.is(Kind::kOptional))
      return Value::error("cannot initialize an optional element from a non-optional value");
    if (value.as_optional() == nullptr) return std::nullopt;
    return *value.as_optional();
  }

  Value list(const Node& node) {
    std::vector<Value> items;
    for (const Node& operand : node.operands) {
      std::optional<Value> item = element(operand);
      if (item && item->is_error()) return *item;
      if (item) items.push_back(std::move(*item));
    }
    charge(kListCreationCost);
    work((items.size() + 1) * kStepsPerElementMade);
    return Value::list(std::move(items));
  }

  Value map(const Node& node) {
    Value::Entries entries;
    for (size_t i = 0; i < node.operands.size(); i += 2) {
      Value key = evaluate(node.operands[i]);
      if (!is_map_key(key)) return key.is_error() ? key : Value::error("unsupported key type");
      std::optional<Value> value = element(node.operands[i + 1]);
      if (value && value->is_error()) return *value;
      if (value) entries.emplace_back(std::move(key), std::move(*value));
    }
    const bool constant = std::all_of(node.operands.begin(), node.operands.end(),
                                      [](const Node& operand) { return operand.op == Op::kLiteral; });
    charge(constant ? 0 : kMapCreationCost);
    const size_t count = entries.size();
    work(count * kStepsPerEntryMade);
    Value result = Value::map(entries);
    // The language forbids a repeated key; cel-go keeps the last.
    return result.size() == count || activation_.dialect == Dialect::kKubernetes ? result
                                                                                 : Value::error("repeated key in map");
  }

  Value alternative(const Node& node) {
    Value optional = evaluate(node.operands[0]);
    if (!optional.is(Kind::kOptional)) return optional.is_error() ? optional : no_such_overload();
    if (optional.as_optional() == nullptr) return evaluate(node.operands[1]);
    return node.op == Op::kOrValue ? *optional.as_optional() : optional;
  }

  Value optional_map(const Node& node) {
    Value optional = evaluate(node.operands[0]);
    if (!optional.is(Kind::kOptional)) return optional.is_error() ? optional : no_such_overload();
    charge(2);
    if (optional.as_optional() == nullptr) return optional;
    locals_[node.slot] = *optional.as_optional();
    Value result = evaluate(node.operands[1]);
    return node.op == Op::kOptFlatMap || result.is_error() ? result : Value::some(std::move(result));
  }

  Value comprehension(const Node& node) {
    Value range = evaluate(node.operands[0]);
    const bool over_map = range.is(Kind::kMap);
    if (!over_map && !range.is(Kind::kList)) return range.is_error() ? range : no_such_overload();
    const std::vector<Value> keys = over_map ? range.as_map().keys() : std::vector<Value>();
    const size_t count = over_map ? keys.size() : range.as_list().size();
    work(keys.size());
    Fold fold;
    for (size_t i = 0; i < count; ++i) {
      if (node.bound.size() == 1) {
        locals_[node.slot] = over_map ? keys[i] : range.as_list().at(i);
      } else {
        locals_[node.slot] = over_map ? keys[i] : Value::integer(static_cast<int64_t>(i));
        locals_[node.slot + 1] = over_map ? range.as_map().find(keys[i]).value_or(Value()) : range.as_list().at(i);
      }
      if (std::optional<Value> decided = step(node, fold, i + 1 == count)) return std::move(*decided);
    }
    charge(1);
    return fold.failure ? *fold.failure : finish(node, std::move(fold));
  }

  /// One iteration. Gives the result of the comprehension if this element decides it.
  /// The charges are those of the loop that cel-go expands each macro to.
  std::optional<Value> step(const Node& node, Fold& fold, bool last) {
    Value condition = evaluate(node.operands[1]);
    if (!condition.is(Kind::kBool) && !condition.is_error()) condition = no_such_overload();
    if (node.op == Op::kAll || node.op == Op::kExists) {
      const uint64_t loop_test = node.op == Op::kAll ? 2 : 3;
      charge(loop_test + 1);
      if (condition.is_error() && !fold.failure) fold.failure = condition;
      if (condition.is_error() || condition.is_true() == (node.op == Op::kAll)) return std::nullopt;
      charge(last ? 1 : loop_test + 1);
      return condition;
    }
    if (condition.is_error()) return condition;
    if (condition.is_false()) return std::nullopt;
    charge(2);
    ++fold.matches;
    if (node.op == Op::kExistsOne) return std::nullopt;
    Value result = evaluate(node.operands[2]);
    return result.is_error() ? result : gather(node, fold, std::move(result));
  }

  std::optional<Value> gather(const Node& node, Fold& fold, Value result) {
    if (node.op == Op::kTransformEntries) {
      if (!result.is(Kind::kMap)) return no_such_overload();
      work(result.size() * kStepsPerEntryMade);
      for (const Value& key : result.as_map().keys())
        fold.entries.emplace_back(key, result.as_map().find(key).value_or(Value()));
      if (fold.entries.size() > kMaxValueElements) throw Unsupported{"the expression builds a value that is too large"};
    } else if (node.op == Op::kTransformMap) {
      charge(1);
      work(kStepsPerEntryMade);
      fold.entries.emplace_back(locals_[node.slot], std::move(result));
    } else {
      charge(kListCreationCost);
      work(node.op == Op::kSortBy ? kStepsPerEntryMade : kStepsPerElementMade);
      if (node.op == Op::kSortBy)
        fold.entries.emplace_back(std::move(result), locals_[node.slot]);
      else
        fold.items.push_back(std::move(result));
    }
    return std::nullopt;
  }

  Value finish(const Node& node, Fold fold) {
    switch (node.op) {
      case Op::kAll:
        return Value::boolean(true);
      case Op::kExists:
        return Value::boolean(false);
      case Op::kExistsOne:
        charge(1);
        return Value::boolean(fold.matches == 1);
      case Op::kTransformList:
        return Value::list(std::move(fold.items));
      case Op::kSortBy:
        charge(pairwise_cost(fold.entries.size(), !fold.entries.empty() && fold.entries[0].first.is(Kind::kString)));
        return sort_by_key(std::move(fold.entries));
      default: {
        const size_t count = fold.entries.size();
        Value result = Value::map(fold.entries);
        return result.size() == count ? result : Value::error("insert failed: key already exists");
      }
    }
  }

  const Activation& activation_;
  std::vector<Value> locals_;
  uint64_t cost_ = 0;
  uint64_t steps_ = 0;
};

}  // namespace

Result interpret(const Node& root, const Activation& activation) {
  Interpreter interpreter(activation);
  Result result;
  try {
    Value value = interpreter.evaluate(root);
    if (value.is_error()) {
      result.outcome = Outcome::kError;
      result.message = value.text();
    } else {
      result.value = std::move(value);
    }
  } catch (const CostExceeded&) {
    result.outcome = Outcome::kCostExceeded;
    result.message = "operation cancelled: actual cost limit exceeded";
  } catch (const Unsupported& unsupported) {
    result.outcome = Outcome::kUnsupported;
    result.message = unsupported.reason;
  }
  result.cost = interpreter.cost();
  return result;
}

}  // namespace crosscheck::cel
