#include "cel/macros.h"

#include <algorithm>
#include <array>
#include <utility>

namespace crosscheck::cel {
namespace {

/// `receiver.name(variables..., [condition,] [result])`
struct BindingMacro {
  std::string_view name;
  size_t variables;
  size_t expressions;
  Op op;
};

constexpr std::array<BindingMacro, 20> kBindingMacros = {{
    {"all", 1, 1, Op::kAll},
    {"all", 2, 1, Op::kAll},
    {"exists", 1, 1, Op::kExists},
    {"exists", 2, 1, Op::kExists},
    {"exists_one", 1, 1, Op::kExistsOne},
    {"exists_one", 2, 1, Op::kExistsOne},
    {"existsOne", 1, 1, Op::kExistsOne},
    {"existsOne", 2, 1, Op::kExistsOne},
    {"filter", 1, 1, Op::kTransformList},
    {"map", 1, 1, Op::kTransformList},
    {"map", 1, 2, Op::kTransformList},
    {"transformList", 2, 1, Op::kTransformList},
    {"transformList", 2, 2, Op::kTransformList},
    {"transformMap", 2, 1, Op::kTransformMap},
    {"transformMap", 2, 2, Op::kTransformMap},
    {"transformMapEntry", 2, 1, Op::kTransformEntries},
    {"transformMapEntry", 2, 2, Op::kTransformEntries},
    {"sortBy", 1, 1, Op::kSortBy},
    {"optMap", 1, 1, Op::kOptMap},
    {"optFlatMap", 1, 1, Op::kOptFlatMap},
}};

std::string bound_name(const Node& argument) {
  if (argument.op != Op::kName || argument.name.starts_with('.')) {
    throw SourceFault{argument.offset, "argument must be a simple name"};
  }
  return argument.name;
}

void expand_binding(Node& call, const BindingMacro& macro) {
  std::vector<Node>& operands = call.operands;
  const Node first_variable = operands[1];
  for (size_t i = 0; i < macro.variables; ++i) {
    call.bound.push_back(bound_name(operands[1]));
    operands.erase(operands.begin() + 1);
  }
  if (macro.variables == 2 && call.bound[0] == call.bound[1]) {
    throw SourceFault{call.offset, "duplicate variable name: " + call.bound[0]};
  }
  call.op = macro.op;
  if (macro.name == "filter") {
    operands.push_back(first_variable);
  } else if (macro.op >= Op::kTransformList && macro.expressions == 1) {
    Node always;
    always.value = Value::boolean(true);
    operands.insert(operands.begin() + 1, std::move(always));
  }
}

// cel.block([a, b], body) binds cel.index(0) to a and cel.index(1) to b.
void expand_block(Node& call) {
  std::vector<Node> slots = std::move(call.operands[1].operands);
  if (slots.size() > static_cast<size_t>(kMaxExpressionDepth)) throw SourceFault{call.offset, "the block is too long"};
  Node body = std::move(call.operands[2]);
  for (size_t i = slots.size(); i-- > 0;) {
    Node bind;
    bind.op = Op::kBind;
    bind.offset = call.offset;
    bind.height = 1 + std::max(body.height, slots[i].height);
    bind.bound = {"@index:" + std::to_string(i)};
    bind.operands.push_back(std::move(slots[i]));
    bind.operands.push_back(std::move(body));
    body = std::move(bind);
  }
  call = std::move(body);
}

void expand_cel_namespace(Node& call) {
  std::vector<Node>& operands = call.operands;
  if (call.name == "bind" && operands.size() == 4) {
    call.op = Op::kBind;
    call.bound = {bound_name(operands[1])};
    operands.erase(operands.begin(), operands.begin() + 2);
  } else if (call.name == "block" && operands.size() == 3 && operands[1].op == Op::kList) {
    expand_block(call);
  } else if (call.name == "index" || call.name == "iterVar") {
    call.op = Op::kName;
    call.name = "@" + call.name;
    for (size_t i = 1; i < operands.size(); ++i) call.name += ":" + to_string(operands[i].value);
    operands.clear();
  }
}

// math.least(a, b, c) is math.least([a, b, c]).
void gather_arguments(Node& call) {
  Node list;
  list.op = Op::kList;
  list.offset = call.offset;
  list.height = call.height++;
  std::move(call.operands.begin() + 1, call.operands.end(), std::back_inserter(list.operands));
  call.operands.resize(1);
  call.operands.push_back(std::move(list));
}

void expand_has(Node& call) {
  if (call.operands[0].op != Op::kSelect || call.operands[0].optional_access) {
    throw SourceFault{call.offset, "invalid argument to has() macro"};
  }
  Node selection = std::move(call.operands[0]);
  selection.op = Op::kHas;
  call = std::move(selection);
}

}  // namespace

void expand_macro(Node& call, Dialect dialect) {
  const size_t count = call.operands.size();
  if (!call.member) {
    if (call.name == "has" && count == 1) expand_has(call);
    return;
  }
  for (const BindingMacro& macro : kBindingMacros) {
    if (macro.name == call.name && 1 + macro.variables + macro.expressions == count) return expand_binding(call, macro);
  }
  if (count == 2 && call.name == "or") call.op = Op::kOptionalOr;
  if (count == 2 && call.name == "orValue") call.op = Op::kOrValue;
  if (dialect == Dialect::kKubernetes || call.operands[0].op != Op::kName) return;
  if (call.operands[0].name == "cel") return expand_cel_namespace(call);
  if (call.operands[0].name == "math" && (call.name == "least" || call.name == "greatest") && count > 2) {
    gather_arguments(call);
  }
}

}  // namespace crosscheck::cel
