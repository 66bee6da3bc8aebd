#include <fmt/core.h>

#include <string>
#include <string_view>

#include "kcl/format/printer.h"
#include "kcl/syntax/ast.h"

namespace crosscheck::kcl::format {
namespace {

/// A string literal in double quotes whose value is `text`.
std::string double_quoted(std::string_view text) {
  constexpr std::string_view kSpecial = "\"\\\n\r\t";
  constexpr std::string_view kEscapes = "\"\\nrt";
  std::string result = "\"";
  for (const char c : text) {
    if (const std::size_t index = kSpecial.find(c); index != std::string_view::npos) {
      result += {'\\', kEscapes[index]};
    } else if (static_cast<unsigned char>(c) < ' ') {
      result += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result + '"';
}

}  // namespace

void Printer::statements(ast::List<ast::Stmt> body) {
  const ast::Stmt* previous = nullptr;
  for (const ast::Stmt* node : body) {
    if (previous != nullptr && wants_blank_line(*previous, *node)) write("\n");
    indent();
    comments_before(*node);
    statement(*node);
    previous = node;
  }
}

bool Printer::wants_blank_line(const ast::Stmt& previous, const ast::Stmt& next) const {
  if (previous.is<ast::ImportStmt>() && !next.is<ast::ImportStmt>()) return true;
  const int lines_between = line_of(next) - line_at(previous.end) - 1;
  return lines_between > 1 || (lines_between == 1 && !has_comment_by(line_of(next)));
}

void Printer::block(ast::List<ast::Stmt> body) {
  write("\n");
  ++level_;
  statements(body);
  --level_;
}

void Printer::statement(const ast::Stmt& node) {
  if (node.is<ast::IfStmt>()) {
    if_statement(node.as<ast::IfStmt>());
  } else if (node.is<ast::SchemaStmt>()) {
    schema(node.as<ast::SchemaStmt>());
  } else if (node.is<ast::RuleStmt>()) {
    rule(node.as<ast::RuleStmt>());
  } else {
    simple_statement(node);
    write("\n");
  }
}

void Printer::simple_statement(const ast::Stmt& node) {
  if (const auto* assign = node.try_as<ast::AssignStmt>()) {
    assignment(*assign);
  } else if (const auto* member = node.try_as<ast::SchemaAttr>()) {
    attribute(*member);
  } else if (const auto* update = node.try_as<ast::AugAssignStmt>()) {
    target(*update->target);
    write(fmt::format(" {}= ", symbol(update->op)));
    expression(*update->value);
    trailing_comment(node);
  } else if (const auto* unification = node.try_as<ast::UnificationStmt>()) {
    identifier(*unification->target);
    write(": ");
    schema_instance(*unification->value);
  } else if (const auto* assertion = node.try_as<ast::AssertStmt>()) {
    write("assert ");
    condition(*assertion->test, assertion->if_cond, assertion->msg);
    trailing_comment(node);
  } else if (const auto* alias = node.try_as<ast::TypeAliasStmt>()) {
    write("type ");
    identifier(*alias->name);
    write(" = ");
    type(*alias->type);
  } else if (node.is<ast::ImportStmt>()) {
    import(node.as<ast::ImportStmt>());
  } else {
    separated(node.as<ast::ExprStmt>().exprs, ", ", [&](const ast::Expr* expr) { expression(*expr); });
  }
}

void Printer::assignment(const ast::AssignStmt& node) {
  for (const ast::Target* assigned : node.targets) {
    target(*assigned);
    if (assigned == node.targets.front() && node.type != nullptr) {
      write(": ");
      type(*node.type);
    }
    write(" = ");
  }
  expression(*node.value);
  trailing_comment(node);
}

void Printer::target(const ast::Target& node) {
  write(node.name);
  for (const ast::MemberOrIndex& step : node.paths) {
    if (step.index == nullptr) {
      write(".");
      write(step.member);
    } else {
      write("[");
      expression(*step.index);
      write("]");
    }
  }
}

void Printer::condition(const ast::Expr& test, const ast::Expr* if_cond, const ast::Expr* message) {
  expression(test);
  if (if_cond != nullptr) {
    write(" if ");
    expression(*if_cond);
  }
  if (message != nullptr) {
    write(", ");
    expression(*message);
  }
}

void Printer::if_statement(const ast::IfStmt& node) {
  write("if ");
  expression(*node.cond);
  write(":");
  trailing_comment(*node.cond);
  block(node.body);
  if (node.orelse.empty()) {
    write("\n");
    return;
  }
  indent();
  if (node.orelse.size() == 1 && node.orelse[0]->is<ast::IfStmt>()) {
    write("el");
    if_statement(node.orelse[0]->as<ast::IfStmt>());
  } else {
    write("else:");
    block(node.orelse);
  }
}

void Printer::import(const ast::ImportStmt& node) {
  std::string path(module_.text.substr(node.path.begin, node.path.end - node.path.begin));
  std::erase_if(path, [](char c) { return c == '\\' || static_cast<unsigned char>(c) <= ' '; });
  write("import " + path);
  if (!node.alias.text.empty()) {
    write(" as ");
    write(node.alias);
  }
}

void Printer::decorators(ast::List<ast::CallExpr> calls, bool with_comments) {
  for (const ast::CallExpr* call : calls) {
    if (with_comments) comments_before(*call);
    write("@");
    expression(*call);
    next_line();
  }
}

void Printer::schema_header(const ast::SchemaStmt& node) {
  decorators(node.decorators, true);
  if (node.is_mixin) {
    write("mixin ");
  } else {
    write(node.is_protocol ? "protocol " : "schema ");
  }
  write(node.name);
  if (node.args != nullptr) {
    write("[");
    parameters(*node.args);
    write("]");
  }
  if (node.parent != nullptr) {
    write("(");
    identifier(*node.parent);
    write(")");
  }
  if (node.for_host != nullptr) {
    write(" for ");
    identifier(*node.for_host);
  }
  write(":\n");
}

void Printer::schema(const ast::SchemaStmt& node) {
  schema_header(node);
  ++level_;
  if (!node.doc.text.empty()) {
    indent();
    write(node.doc);
    write("\n");
  }
  if (!node.mixins.empty()) {
    indent();
    write("mixin [");
    ++level_;
    next_line();
    separated(node.mixins, ",\n", [&](const ast::Identifier* mixin) {
      comments_before(*mixin);
      identifier(*mixin);
    });
    --level_;
    next_line();
    write("]\n");
  }
  if (node.index_signature != nullptr) index_signature(*node.index_signature);
  statements(node.body);
  write("\n");
  if (!node.checks.empty()) {
    indent();
    write("check:");
    ++level_;
    next_line();
    checks(node.checks);
    --level_;
    write("\n");
  }
  --level_;
}

void Printer::index_signature(const ast::SchemaIndexSignature& node) {
  indent();
  comments_before(node);
  write("[");
  if (!node.key_name.text.empty()) {
    write(node.key_name);
    write(": ");
  }
  if (node.any_other) write("...");
  type(*node.key_type);
  write("]: ");
  type(*node.value_type);
  if (node.value != nullptr) {
    write(" = ");
    expression(*node.value);
  }
  write("\n");
}

void Printer::attribute(const ast::SchemaAttr& node) {
  decorators(node.decorators, true);
  const char last = module_.text[node.name.end - 1];
  if (last == '"' || last == '\'') {
    write(double_quoted(node.name.text));
  } else {
    write(node.name);
  }
  write(node.is_optional ? "?: " : ": ");
  type(*node.type);
  if (node.value != nullptr) {
    write(fmt::format(" {}= ", node.op ? symbol(*node.op) : ""));
    expression(*node.value);
    trailing_comment(*node.value);
  } else {
    trailing_comment(*node.type);
  }
}

void Printer::checks(ast::List<ast::CheckExpr> nodes) {
  separated(nodes, "\n", [&](const ast::CheckExpr* check) {
    comments_before(*check);
    condition(*check->test, check->if_cond, check->msg);
  });
  write("\n");
}

void Printer::rule(const ast::RuleStmt& node) {
  decorators(node.decorators, false);
  write("rule ");
  write(node.name);
  if (node.args != nullptr) {
    write("[");
    parameters(*node.args);
    write("]");
  }
  if (!node.parents.empty()) {
    write("(");
    identifiers(node.parents);
    write(")");
  }
  if (node.for_host != nullptr) {
    write(" for ");
    identifier(*node.for_host);
  }
  write(":");
  ++level_;
  next_line();
  if (!node.doc.text.empty()) write(node.doc);
  if (!node.doc.text.empty() && !node.checks.empty()) next_line();
  checks(node.checks);
  --level_;
}

// `ast::to_string` would drop the `$` of names and leave backslashes in strings unescaped.
void Printer::type(const ast::Type& node) {
  const auto optional = [&](const ast::Type* part) {
    if (part != nullptr) type(*part);
  };
  const auto* literal = node.try_as<ast::LiteralType>();
  if (literal != nullptr && literal->value->is<ast::StringLit>()) {
    write(double_quoted(literal->value->as<ast::StringLit>().value));
  } else if (const auto* named = node.try_as<ast::NamedType>()) {
    identifier(*named->name);
  } else if (const auto* choice = node.try_as<ast::UnionType>()) {
    separated(choice->elements, " | ", optional);
  } else if (const auto* sequence = node.try_as<ast::ListType>()) {
    write("[");
    optional(sequence->element);
    write("]");
  } else if (const auto* dict = node.try_as<ast::DictType>()) {
    write("{");
    optional(dict->key);
    write(":");
    optional(dict->value);
    write("}");
  } else if (const auto* function = node.try_as<ast::FunctionType>()) {
    write("(");
    separated(function->parameters, ", ", optional);
    write(function->result == nullptr ? ")" : ") -> ");
    optional(function->result);
  } else {
    write(to_string(node));
  }
}

}  // namespace crosscheck::kcl::format
