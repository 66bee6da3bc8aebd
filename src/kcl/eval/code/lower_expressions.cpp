#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "base/text.h"
#include "kcl/eval/code/lowering.h"
#include "kcl/eval/library.h"

namespace crosscheck::kcl::eval {
namespace {

using ExprKind = Expr::Kind;

EntryOp entry_op(ast::EntryOp op) {
  if (op == ast::EntryOp::kOverride) return EntryOp::kOverride;
  return op == ast::EntryOp::kInsert ? EntryOp::kInsert : EntryOp::kUnion;
}

double unit_multiplier(std::string_view suffix) {
  constexpr std::string_view kPrefixes = "num_KMGTP";
  const std::size_t position = kPrefixes.find(suffix[0] == 'k' ? 'K' : suffix[0]);
  return std::pow(suffix.ends_with('i') ? 1024.0 : 1000.0, static_cast<double>(position) - 3);
}

/// The `0` of `key[0]` or the `-1` of `key[-1]`.
std::optional<std::int32_t> literal_index(const ast::Expr* index) {
  if (index == nullptr) return std::nullopt;
  const auto* unary = index->try_as<ast::UnaryExpr>();
  const auto* number = (unary != nullptr ? unary->operand : index)->try_as<ast::NumberLit>();
  if (number == nullptr || number->is_float) return std::nullopt;
  return static_cast<std::int32_t>(unary != nullptr ? -number->int_value : number->int_value);
}

bool is_volatile(std::string_view module, std::string_view function) {
  return module == "datetime" || module == "file" || (module == "crypto" && function == "uuid");
}

}  // namespace

const Expr* Lowering::expression(const ast::Expr& node) {
  const Origin where = origin(node);
  switch (node.kind) {
    case ast::Kind::kIdentifier:
      return identifier(node.as<ast::Identifier>());
    case ast::Kind::kUnaryExpr:
      return make<UnaryExpr>(ExprKind::kUnary, where, node.as<ast::UnaryExpr>().op,
                             expression(*node.as<ast::UnaryExpr>().operand));
    case ast::Kind::kBinaryExpr:
      return binary(node.as<ast::BinaryExpr>());
    case ast::Kind::kCompareExpr: {
      const auto& compare = node.as<ast::CompareExpr>();
      const Expr* left = expression(*compare.left);
      return make<CompareExpr>(ExprKind::kCompare, where, left, compare.ops, expressions(compare.comparators));
    }
    case ast::Kind::kIfExpr: {
      const auto& choice = node.as<ast::IfExpr>();
      const Condition test = condition(choice.cond, BranchPoint::Kind::kIfExpression);
      const Expr* then = expression(*choice.body);
      return make<ConditionalExpr>(ExprKind::kConditional, where, test, then, expression(*choice.orelse));
    }
    case ast::Kind::kSelectorExpr: {
      const auto& selector = node.as<ast::SelectorExpr>();
      return attributes(expression(*selector.value), selector.attr->names, selector.has_question);
    }
    case ast::Kind::kCallExpr: {
      const auto& call = node.as<ast::CallExpr>();
      const Expr* callee = expression(*call.func);
      return make<CallExpr>(ExprKind::kCall, where, callee, arguments(call.args, call.keywords));
    }
    case ast::Kind::kSubscriptExpr:
      return subscript(node.as<ast::SubscriptExpr>());
    case ast::Kind::kParenExpr:
      return expression(*node.as<ast::ParenExpr>().expr);
    case ast::Kind::kQuantExpr:
      return quantifier(node.as<ast::QuantExpr>());
    case ast::Kind::kListExpr:
      return make<ListExpr>(ExprKind::kList, where, expressions(node.as<ast::ListExpr>().elements));
    case ast::Kind::kListIfItemExpr:
      return conditional_items(node.as<ast::ListIfItemExpr>());
    case ast::Kind::kStarredExpr:
      return make<SpreadExpr>(ExprKind::kSpread, where, expression(*node.as<ast::StarredExpr>().value));
    case ast::Kind::kListComp:
      return comprehension(node, node.as<ast::ListComp>().generators, nullptr, *node.as<ast::ListComp>().element, {});
    case ast::Kind::kDictComp: {
      const ast::ConfigEntry& entry = *node.as<ast::DictComp>().entry;
      if (entry.key == nullptr) return failure("a dict comprehension needs a key", where);
      return comprehension(node, node.as<ast::DictComp>().generators, entry.key, *entry.value, entry.op);
    }
    case ast::Kind::kConfigExpr:
      return make<ConfigExpr>(ExprKind::kConfig, where, config_items(node.as<ast::ConfigExpr>().items));
    case ast::Kind::kConfigIfEntryExpr: {
      const auto& branch = node.as<ast::ConfigIfEntryExpr>();
      const bool outer = std::exchange(nests_keys_, false);
      const Condition test = condition(branch.if_cond, BranchPoint::Kind::kConditionalEntry);
      nests_keys_ = outer;
      const ConfigItems then = config_items(branch.items);
      return make<ConditionalEntriesExpr>(ExprKind::kConditionalEntries, where, test, then,
                                          optional_expression(branch.orelse));
    }
    case ast::Kind::kSchemaExpr: {
      const auto& instance = node.as<ast::SchemaExpr>();
      if (!instance.config->is<ast::ConfigExpr>()) return failure("a comprehension cannot configure a schema", where);
      const SchemaId* part = schema_of_attribute(*instance.name);
      const Expr* name = part == nullptr ? identifier(*instance.name)
                                         : make<PackageMemberExpr>(ExprKind::kPackageMember, where,
                                                                   schema_packages_[part->index], intern(part->name));
      const ArgumentList given = arguments(instance.args, instance.kwargs);
      return make<InstanceExpr>(ExprKind::kInstance, where, name, given, expression(*instance.config));
    }
    case ast::Kind::kLambdaExpr:
      return lambda(node.as<ast::LambdaExpr>());
    case ast::Kind::kNumberLit:
    case ast::Kind::kStringLit:
    case ast::Kind::kNameConstantLit:
      return constant(literal(node), where);
    case ast::Kind::kJoinedString:
      return interpolation(node.as<ast::JoinedString>());
    default:
      return failure("an expression is missing", where);
  }
}

Exprs Lowering::expressions(ast::List<ast::Expr> nodes) {
  return each<const Expr*>(nodes, [&](const ast::Expr* node) { return expression(*node); });
}

const Expr* Lowering::constant(Value value, Origin origin) {
  return make<ConstantExpr>(ExprKind::kConstant, origin, value.at(origin));
}

const Expr* Lowering::failure(const std::string& message, Origin origin) {
  return make<FailureExpr>(ExprKind::kFailure, origin, code_.heap.copy(message));
}

Value Lowering::literal(const ast::Expr& node) {
  if (const auto* text = node.try_as<ast::StringLit>()) return Value::borrowed(text->value);
  if (const auto* number = node.try_as<ast::NumberLit>()) {
    if (number->is_float) return Value::floating(number->float_value);
    if (number->suffix.empty()) return Value::integer(number->int_value);
    const double value = static_cast<double>(number->int_value) * unit_multiplier(number->suffix);
    return Value::unit(code_.heap.make<Unit>(value, number->int_value, number->suffix));
  }
  const ast::NameConstant name = node.as<ast::NameConstantLit>().value;
  if (name == ast::NameConstant::kUndefined) return {};
  return name == ast::NameConstant::kNone ? Value::none() : Value::boolean(name == ast::NameConstant::kTrue);
}

const Expr* Lowering::variable(std::string_view text, Origin origin) {
  Name* name = intern(text);
  name->read = true;
  reads_.push_back(name);
  return make<VariableExpr>(ExprKind::kVariable, origin, name);
}

const Expr* Lowering::identifier(const ast::Identifier& node) {
  const Origin where = origin(node);
  const RuntimeType* aliased = aliased_type(node, {package_, file_});
  if (aliased != nullptr && aliased->schema != nullptr) {
    const std::size_t package = schema_packages_[static_cast<const SchemaId*>(aliased->schema)->index];
    return make<PackageMemberExpr>(ExprKind::kPackageMember, where, package, intern(aliased->schema->name));
  }
  const std::string_view first = node.names[0].text;
  if (node.names.size() > 1) {
    const Import* import = find_import(first, {package_, file_});
    if (import != nullptr && !globals_seen_.contains(first) &&
        std::find(locals_seen_.begin(), locals_seen_.end(), first) == locals_seen_.end()) {
      return attributes(imported_member(*import, node.names[1].text, where), node.names.subspan(2), false);
    }
  }
  return attributes(variable(first, where), node.names.subspan(1), false);
}

const Expr* Lowering::imported_member(const Import& import, std::string_view member, Origin origin) {
  if (import.kind == Import::Kind::kUser) {
    code_.packages[import.package].used = true;
    Name* name = intern(member);
    name->read = true;
    return make<PackageMemberExpr>(ExprKind::kPackageMember, origin, import.package, name);
  }
  if (import.kind != Import::Kind::kStandard) {
    return failure(fmt::format("'{}' is not available: plugins are not run", import.path), origin);
  }
  if (const std::optional<Value> value = find_module_constant(import.path, member, program_.version)) {
    return constant(*value, origin);
  }
  const NativeFunction* function = find_module_function(import.path, member, program_.version);
  if (function == nullptr) {
    return failure(
        fmt::format("module '{}' has no member '{}' in KCL {}", import.path, member, to_string(program_.version)),
        origin);
  }
  if (is_volatile(import.path, member)) code_.volatile_functions.push_back(function);
  return constant(Value::function(code_.heap.make<Function>(function)), origin);
}

const Expr* Lowering::attributes(const Expr* object, std::span<const ast::Name> names, bool optional) {
  for (const ast::Name& name : names) {
    if (name.text == "instances") code_.lists_instances = true;
    object = make<AttributeExpr>(ExprKind::kAttribute, object->origin, object, intern(name.text), optional);
    optional = false;
  }
  return object;
}

const Expr* Lowering::binary(const ast::BinaryExpr& node) {
  const Expr* left = expression(*node.left);
  if (node.op != ast::BinaryOp::kAs) {
    return make<BinaryExpr>(ExprKind::kBinary, origin(node), node.op, left, expression(*node.right));
  }
  const auto* name = node.right->try_as<ast::Identifier>();
  if (name == nullptr) return left;
  return make<CastExpr>(ExprKind::kCast, origin(node), left, named_type(*name, {package_, file_}));
}

const Expr* Lowering::subscript(const ast::SubscriptExpr& node) {
  const Expr* object = expression(*node.value);
  if (node.index != nullptr) {
    return make<IndexExpr>(ExprKind::kIndex, origin(node), object, expression(*node.index), node.has_question);
  }
  const Expr* start = optional_expression(node.lower);
  const Expr* stop = optional_expression(node.upper);
  return make<SliceExpr>(ExprKind::kSlice, origin(node), object, start, stop, optional_expression(node.step),
                         node.has_question);
}

Names Lowering::loop_variables(ast::List<ast::Identifier> nodes) {
  return each<const Name*>(nodes, [&](const ast::Identifier* node) { return intern(node->names[0].text); });
}

const Expr* Lowering::quantifier(const ast::QuantExpr& node) {
  for (const ast::Identifier* name : node.variables) locals_seen_.push_back(name->names[0].text);
  const Expr* collection = expression(*node.target);
  const Expr* test = expression(*node.test);
  const Condition guard = condition(node.if_cond, BranchPoint::Kind::kFilter);
  locals_seen_.clear();
  return make<QuantifierExpr>(ExprKind::kQuantifier, origin(node), node.op, loop_variables(node.variables), collection,
                              guard, test);
}

const Expr* Lowering::conditional_items(const ast::ListIfItemExpr& node) {
  const Condition test = condition(node.if_cond, BranchPoint::Kind::kConditionalItem);
  const Exprs then = expressions(node.exprs);
  Exprs otherwise;
  if (const Expr* rest = optional_expression(node.orelse)) {
    otherwise = rest->kind == ExprKind::kList ? rest->as<ListExpr>().items : Exprs(code_.heap.copy(&rest, 1));
  }
  return make<ConditionalItemsExpr>(ExprKind::kConditionalItems, origin(node), test, then, otherwise);
}

const Expr* Lowering::comprehension(const ast::Expr& node, ast::List<ast::CompClause> clauses, const ast::Expr* key,
                                    const ast::Expr& value, ast::EntryOp op) {
  for (const ast::CompClause* clause : clauses) {
    for (const ast::Identifier* name : clause->targets) locals_seen_.push_back(name->names[0].text);
  }
  const Expr* lowered_key = optional_expression(key);
  const Expr* lowered_value = expression(value);
  const auto generators = each<Generator>(clauses, [&](const ast::CompClause* clause) {
    return Generator{loop_variables(clause->targets), expression(*clause->iter),
                     each<Condition>(clause->ifs, [&](const ast::Expr* test) {
                       return condition(test, BranchPoint::Kind::kFilter);
                     })};
  });
  // As in the official engine, the end of any loop forgets the variables of those around it too.
  locals_seen_.clear();
  return make<ComprehensionExpr>(ExprKind::kComprehension, origin(node), generators, lowered_key, lowered_value,
                                 entry_op(op));
}

ConfigItems Lowering::config_items(ast::List<ast::ConfigEntry> entries) {
  return each<ConfigItem>(entries, [&](const ast::ConfigEntry* entry) { return config_item(*entry); });
}

ConfigItem Lowering::config_item(const ast::ConfigEntry& entry) {
  if (entry.key == nullptr) return {.origin = origin(entry), .value = expression(*entry.value)};
  if (const auto* dotted = entry.key->try_as<ast::Identifier>()) return dotted_item(dotted->names, entry);
  ConfigItem item{.origin = origin(*entry.key), .op = entry_op(entry.op)};
  if (const auto* text = entry.key->try_as<ast::StringLit>()) {
    item.name = intern(text->value);
  } else {
    const bool outer = std::exchange(nests_keys_, false);
    item.key = expression(*entry.key);
    nests_keys_ = outer;
  }
  const auto* indexed = entry.key->try_as<ast::SubscriptExpr>();
  if (indexed != nullptr && indexed->value->is<ast::Identifier>()) {
    if (const std::optional<std::int32_t> index = literal_index(indexed->index)) {
      item.name = intern(indexed->value->as<ast::Identifier>().names[0].text);
      item.has_index = true;
      item.index = *index;
    }
  }
  item.value = expression(*entry.value);
  return item;
}

/// `a.b.c = v` is `a: {b: {c = v}}`, or `a = v` where keys are not nested.
ConfigItem Lowering::dotted_item(std::span<const ast::Name> names, const ast::ConfigEntry& entry) {
  ConfigItem item{.value = expression(*entry.value), .op = entry_op(entry.op)};
  for (std::size_t i = nests_keys_ ? names.size() : 1; i-- > 0;) {
    item.origin = origin(names[i]);
    item.name = intern(key_text(names[i].text));
    item.key = make<VariableExpr>(ExprKind::kVariable, item.origin, item.name);
    reads_.push_back(item.name);
    if (i == 0) break;
    item = {.value = make<ConfigExpr>(ExprKind::kConfig, item.origin, ConfigItems(code_.heap.copy(&item, 1)))};
  }
  if (!nests_keys_ && names.size() > 1) item.key = expression(*entry.key);
  return item;
}

/// The official engine expands type aliases in bare keys too: after `type Name = str`, `{Name = 1}` is `{str = 1}`.
std::string_view Lowering::key_text(std::string_view written) {
  auto& aliases = declarations_[package_].aliases;
  const auto found = aliases.empty() ? aliases.end() : aliases.find(written);
  if (found == aliases.end()) return written;
  const RuntimeType& aliased = *expand(found->second, package_);
  if (aliased.schema != nullptr && aliased.schema->package != kMainPackage) return written;
  return aliased.text.substr(0, aliased.text.find('.'));
}

const Expr* Lowering::lambda(const ast::LambdaExpr& node) {
  const bool hides_imports = switches(program_.version).parameters_are_local;
  if (hides_imports && node.args != nullptr) {
    for (const ast::Parameter& parameter : node.args->parameters) locals_seen_.push_back(parameter.name->names[0].text);
  }
  const std::size_t outer_reads = reads_.size();
  const std::span<const Parameter> declared = parameters(node.args);
  ++depth_;
  const Block body = block(node.body);
  --depth_;
  reads_.resize(outer_reads);
  if (hides_imports) locals_seen_.clear();
  return make<LambdaExpr>(ExprKind::kLambda, origin(node), declared, type(node.return_type), body);
}

const Expr* Lowering::interpolation(const ast::JoinedString& node) {
  using Part = InterpolationExpr::Part;
  using Format = InterpolationExpr::Format;
  const auto parts = each<Part>(node.values, [&](const ast::Expr* part) -> Part {
    const auto* formatted = part->try_as<ast::FormattedValue>();
    if (formatted == nullptr) return {expression(*part)};
    if (!formatted->format_spec) return {expression(*formatted->value)};
    if (equal_ignoring_case(*formatted->format_spec, "#json")) return {expression(*formatted->value), Format::kJson};
    if (equal_ignoring_case(*formatted->format_spec, "#yaml")) return {expression(*formatted->value), Format::kYaml};
    return {failure(fmt::format("'{}' is not a format: use #json or #yaml", *formatted->format_spec), origin(*part))};
  });
  return make<InterpolationExpr>(ExprKind::kInterpolation, origin(node), parts);
}

ArgumentList Lowering::arguments(ast::List<ast::Expr> positional, ast::List<ast::Keyword> keywords) {
  return {expressions(positional), each<Keyword>(keywords, [&](const ast::Keyword* keyword) {
            const Name* name = intern(keyword->arg->names[0].text);
            reads_.push_back(name);
            return Keyword{name, keyword->value != nullptr ? expression(*keyword->value)
                                                           : constant(Value::none(), origin(*keyword))};
          })};
}

Condition Lowering::condition(const ast::Expr* test, BranchPoint::Kind kind) {
  if (test == nullptr) return {};
  if (program_.packages[package_].external) return {expression(*test)};
  const auto branch = static_cast<std::uint32_t>(code_.branches.size());
  code_.branches.push_back({kind, origin(*test)});
  return {expression(*test), branch};
}

}  // namespace crosscheck::kcl::eval
