#include <algorithm>
#include <string>

#include "kcl/format/printer.h"
#include "kcl/syntax/ast.h"
#include "kcl/syntax/literals.h"

namespace crosscheck::kcl::format {

void Printer::expression(const ast::Expr& node) {
  reached_line_ = std::max(reached_line_, line_of(node));
  switch (node.kind) {
    case ast::Kind::kIdentifier:
      return identifier(node.as<ast::Identifier>());
    case ast::Kind::kStringLit:
    case ast::Kind::kJoinedString:
    case ast::Kind::kNameConstantLit:
      return write_source(node.begin, node.end);
    case ast::Kind::kNumberLit:
      return number(node.as<ast::NumberLit>());
    case ast::Kind::kSubscriptExpr:
      return subscript(node.as<ast::SubscriptExpr>());
    case ast::Kind::kQuantExpr:
      return quantifier(node.as<ast::QuantExpr>());
    case ast::Kind::kSchemaExpr:
      return schema_instance(node.as<ast::SchemaExpr>());
    case ast::Kind::kLambdaExpr:
      return lambda(node.as<ast::LambdaExpr>());
    case ast::Kind::kListExpr:
    case ast::Kind::kListIfItemExpr:
    case ast::Kind::kListComp:
    case ast::Kind::kStarredExpr:
    case ast::Kind::kDictComp:
    case ast::Kind::kConfigExpr:
    case ast::Kind::kConfigIfEntryExpr:
      return collection(node);
    default:
      return operation(node);
  }
}

void Printer::operation(const ast::Expr& node) {
  const auto infix = [&](std::string_view op, const ast::Expr& right) {
    write(" ");
    write(op);
    write(" ");
    expression(right);
  };
  if (const auto* binary = node.try_as<ast::BinaryExpr>()) {
    expression(*binary->left);
    infix(symbol(binary->op), *binary->right);
  } else if (const auto* comparison = node.try_as<ast::CompareExpr>()) {
    expression(*comparison->left);
    for (std::size_t i = 0; i < comparison->ops.size(); ++i) {
      infix(symbol(comparison->ops[i]), *comparison->comparators[i]);
    }
  } else if (const auto* choice = node.try_as<ast::IfExpr>()) {
    expression(*choice->body);
    infix("if", *choice->cond);
    infix("else", *choice->orelse);
  } else if (const auto* unary = node.try_as<ast::UnaryExpr>()) {
    write(symbol(unary->op));
    if (unary->op == ast::UnaryOp::kNot) write(" ");
    expression(*unary->operand);
  } else if (const auto* selector = node.try_as<ast::SelectorExpr>()) {
    expression(*selector->value);
    write(selector->has_question ? "?." : ".");
    identifier(*selector->attr);
  } else if (const auto* call = node.try_as<ast::CallExpr>()) {
    expression(*call->func);
    call_arguments(call->args, call->keywords);
  } else {
    write("(");
    expression(*node.as<ast::ParenExpr>().expr);
    write(")");
  }
}

void Printer::identifier(const ast::Identifier& node) {
  separated(node.names, ".", [&](const ast::Name& name) { write(name); });
}

void Printer::identifiers(ast::List<ast::Identifier> nodes) {
  separated(nodes, ", ", [&](const ast::Identifier* node) { identifier(*node); });
}

void Printer::number(const ast::NumberLit& node) {
  const std::string digits = node.is_float ? syntax::plain_decimal(node.float_value) : std::to_string(node.int_value);
  // Digits that would read back as another number, such as `1` for `1.0`, are not used.
  if (node.is_float ? digits.find('.') == std::string::npos : node.int_value < 0) {
    write_source(node.begin, node.end);
  } else {
    write(digits);
    write(node.suffix);
  }
}

void Printer::call_arguments(ast::List<ast::Expr> args, ast::List<ast::Keyword> keywords) {
  write("(");
  separated(args, ", ", [&](const ast::Expr* arg) { expression(*arg); });
  if (!args.empty() && !keywords.empty()) write(", ");
  separated(keywords, ", ", [&](const ast::Keyword* keyword) {
    identifier(*keyword->arg);
    write("=");
    expression(*keyword->value);
  });
  write(")");
}

void Printer::subscript(const ast::SubscriptExpr& node) {
  expression(*node.value);
  write(node.has_question ? "?[" : "[");
  if (node.index != nullptr) {
    expression(*node.index);
  } else {
    if (node.lower != nullptr) expression(*node.lower);
    write(":");
    if (node.upper != nullptr) expression(*node.upper);
    write(":");
    if (node.step != nullptr) expression(*node.step);
  }
  write("]");
}

void Printer::quantifier(const ast::QuantExpr& node) {
  const bool one_line = line_of(*node.test) == reached_line_;
  write(symbol(node.op));
  write(" ");
  identifiers(node.variables);
  write(" in ");
  expression(*node.target);
  write(" {");
  if (!one_line) {
    ++level_;
    next_line();
  }
  condition(*node.test, node.if_cond, nullptr);
  if (!one_line) {
    --level_;
    next_line();
  }
  write("}");
}

void Printer::schema_instance(const ast::SchemaExpr& node) {
  identifier(*node.name);
  if (!node.args.empty() || !node.kwargs.empty()) call_arguments(node.args, node.kwargs);
  write(" ");
  expression(*node.config);
}

void Printer::parameter(const ast::Parameter& node) {
  identifier(*node.name);
  if (node.type != nullptr) {
    write(": ");
    type(*node.type);
  }
  if (node.default_value != nullptr) {
    write(" = ");
    expression(*node.default_value);
  }
}

void Printer::parameters(const ast::Arguments& node) {
  separated(node.parameters, ", ", [&](const ast::Parameter& each) { parameter(each); });
}

void Printer::lambda(const ast::LambdaExpr& node) {
  if (wants_braced_parameters(node)) {
    write("lambda {");
    ++level_;
    for (const ast::Parameter& each : node.args->parameters) {
      next_line();
      comments_before(*each.name);
      parameter(each);
      write(",");
      trailing_comment(*each.name);
    }
    --level_;
    next_line();
    write("} -> ");
    if (node.return_type != nullptr) {
      type(*node.return_type);
    } else {
      write("any");
    }
  } else {
    lambda_signature(node);
  }
  write(" {");
  block(node.body);
  indent();
  write("}");
}

void Printer::lambda_signature(const ast::LambdaExpr& node) {
  write("lambda");
  if (node.args != nullptr) {
    write(" ");
    parameters(*node.args);
  }
  if (node.return_type != nullptr) {
    write(" -> ");
    type(*node.return_type);
  }
}

bool Printer::wants_braced_parameters(const ast::LambdaExpr& node) {
  constexpr std::size_t kLongestSignature = 80;
  // Measuring inside a measurement would take exponential time on nested default values.
  if (!switches_.braced_lambda_parameters || measuring_ || node.args == nullptr || node.args->parameters.empty()) {
    return false;
  }
  if (has_comment_by(line_of(*node.args->parameters.back().name))) return true;
  const std::size_t start = out_.size();
  const std::size_t next_comment = next_comment_;
  measuring_ = true;
  lambda_signature(node);
  measuring_ = false;
  const std::size_t length = out_.size() - start;
  out_.resize(start);
  next_comment_ = next_comment;
  return length > kLongestSignature;
}

}  // namespace crosscheck::kcl::format
