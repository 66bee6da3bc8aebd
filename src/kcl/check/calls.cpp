#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "doc/rename.h"
#include "kcl/check/check.h"
#include "kcl/check/checker.h"

namespace crosscheck::kcl::check {
namespace {

std::string callee_name(const ast::Expr& callee) {
  if (const auto* identifier = callee.try_as<ast::Identifier>()) return fmt::format("`{}`", to_string(*identifier));
  if (const auto* selector = callee.try_as<ast::SelectorExpr>()) return callee_name(*selector->attr);
  return "this function";
}

bool has_keyword(ast::List<ast::Keyword> keywords, std::string_view name) {
  return std::any_of(keywords.begin(), keywords.end(),
                     [&](const ast::Keyword* k) { return k->arg->names[0].text == name; });
}

bool can_end_lambda(const ast::Stmt& statement) {
  return statement.is<ast::ExprStmt>() || statement.is<ast::AssignStmt>() || statement.is<ast::AugAssignStmt>() ||
         statement.is<ast::AssertStmt>();
}

}  // namespace

const Type* Checker::infer_call(const ast::CallExpr& call) {
  const Type* callee = infer(*call.func);
  const auto* name = call.func->try_as<ast::Identifier>();
  if (callee->is_any() && name != nullptr && name->names.size() == 1 && find_local(name->names[0].text) == nullptr) {
    const Type* const* later = package_->lambdas.find(name->names[0].text);
    if (later != nullptr && *later != nullptr) callee = *later;
  }
  if (callee->is_any()) {
    check_arguments(*call.func, call.args, call.keywords, {.is_variadic = true});
    return callee;
  }
  if (callee->is(TypeKind::kFunction)) {
    check_arguments(*call.func, call.args, call.keywords, *callee->signature);
    return callee->signature->result;
  }
  if (callee->is(TypeKind::kSchema) && !callee->is_instance) {
    check_arguments(*call.func, call.args, call.keywords, callee->schema->signature);
    return types_.schema(*callee->schema, true);
  }
  error(at(call), fmt::format("a value of type {} cannot be called", describe(*callee)));
  return types_.any();
}

void Checker::check_arguments(const ast::Expr& callee, ast::List<ast::Expr> arguments, ast::List<ast::Keyword> keywords,
                              const Signature& signature) {
  const std::vector<Parameter>& parameters = signature.parameters;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (i < parameters.size()) {
      infer_as(*arguments[i], *parameters[i].type, parameters[i].origin);
      continue;
    }
    infer(*arguments[i]);
    if (!signature.is_variadic) {
      error(at(*arguments[i]), fmt::format("{} takes {}, not {}", callee_name(callee),
                                           count_of(parameters.size(), "argument"), arguments.size()));
      break;
    }
  }
  if (!keywords.empty()) check_keywords(callee_name(callee), keywords, signature);

  std::size_t needed = 0;
  std::size_t given = arguments.size();
  for (const Parameter& parameter : parameters) {
    if (parameter.has_default) continue;
    ++needed;
    if (has_keyword(keywords, parameter.name)) ++given;
  }
  if (given < needed && !signature.is_variadic) {
    error(at(callee), fmt::format("{} needs {}, not {}", callee_name(callee), count_of(needed, "argument"), given));
  }
}

void Checker::check_keywords(const std::string& callee, ast::List<ast::Keyword> keywords, const Signature& signature) {
  NameTable<Origin> seen;
  for (const ast::Keyword* keyword : keywords) {
    const std::string_view name = keyword->arg->names[0].text;
    if (seen.contains(name)) error(at(*keyword), fmt::format("{} is given `{}` twice", callee, name));
    seen.set(name, at(*keyword));
    const auto parameter = std::find_if(signature.parameters.begin(), signature.parameters.end(),
                                        [&](const Parameter& candidate) { return candidate.name == name; });
    if (parameter != signature.parameters.end()) {
      infer_as(*keyword->value, *parameter->type, parameter->origin);
    } else if (!signature.is_variadic) {
      std::vector<std::string> names;
      names.reserve(signature.parameters.size());
      for (const Parameter& candidate : signature.parameters) names.emplace_back(candidate.name);
      report(kNameRule, at(*keyword), fmt::format("{} has no parameter `{}`", callee, name), did_you_mean(name, names));
      if (const std::optional<std::string> meant = closest_match(name, names))
        offer(at(*keyword), {doc::renaming(at(*keyword), name, *meant)});
    }
  }
}

const Type* Checker::infer_as(const ast::Expr& expression, const Type& expected, Origin declared) {
  using enum TypeKind;
  const bool guides_value = expected.is_one_of({kSchema, kList, kDict, kUnion});
  const Expecting expecting(*this, {guides_value ? &expected : nullptr, at(expression)});
  const Type* value = infer(expression);
  require(*value, expected, at(expression), declared);
  return value;
}

std::vector<Parameter> Checker::parameters_of(const ast::Arguments* arguments, bool as_instances) {
  std::vector<Parameter> parameters;
  if (arguments == nullptr) return parameters;
  for (const ast::Parameter& written : arguments->parameters) {
    const Type* type = annotation(written.type);
    if (as_instances && type->is(TypeKind::kSchema)) type = types_.schema(*type->schema, true);
    parameters.push_back({written.name->names[0].text, type, written.default_value != nullptr, at(*written.name)});
  }
  return parameters;
}

void Checker::require_defaults_last(const ast::Arguments* arguments) {
  if (arguments == nullptr) return;
  const ast::Expr* last_default = nullptr;
  for (const ast::Parameter& parameter : arguments->parameters) {
    if (parameter.default_value != nullptr) {
      last_default = parameter.default_value;
    } else if (last_default != nullptr) {
      error(at(*last_default), "a parameter with a default comes before one without", "move it to the end");
    }
  }
}

const Type* Checker::infer_lambda(const ast::LambdaExpr& lambda) {
  require_defaults_last(lambda.args);
  Signature signature{.parameters = parameters_of(lambda.args, true)};
  if (lambda.args != nullptr) {
    for (const ast::Parameter& parameter : lambda.args->parameters) infer(parameter.default_value);
  }
  signature.result = annotation(lambda.return_type);
  if (lambda.body.empty()) return types_.function(std::move(signature));

  enter_scope();
  for (const Parameter& parameter : signature.parameters)
    scope().set(parameter.name, {parameter.type, parameter.origin});
  const ast::Stmt& last = *lambda.body.back();
  if (!can_end_lambda(last)) error(at(last), "a lambda must end with an expression, which is its result");
  check(lambda.body.first(lambda.body.size() - 1));
  const Origin declared = lambda.return_type != nullptr ? at(*lambda.return_type) : Origin();
  const Type* result = nullptr;
  if (const auto* expression = last.try_as<ast::ExprStmt>()) {
    result = infer_as(*expression->exprs.back(), *signature.result, declared);
  } else {
    result = check(last);
    require(*result, *signature.result, at(last), declared);
  }
  leave_scope();
  if (lambda.return_type == nullptr) signature.result = result;
  return types_.function(std::move(signature));
}

}  // namespace crosscheck::kcl::check
