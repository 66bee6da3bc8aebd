#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "kcl/syntax/ast.h"
#include "kcl/syntax/grammar.h"
#include "kcl/syntax/lexer.h"
#include "kcl/syntax/literals.h"

namespace crosscheck::kcl::syntax {
namespace {

std::string unescape_dollars(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!text.substr(i).starts_with("\\$")) result += text[i];
  }
  return result;
}

}  // namespace

const ast::Expr* Parser::parse_constant() {
  auto* constant = start<ast::NameConstantLit>();
  constant->value = static_cast<ast::NameConstant>(static_cast<int>(token().kind) - static_cast<int>(kTrue));
  advance();
  return finish(constant);
}

const ast::Expr* Parser::parse_number() {
  auto* number = start<ast::NumberLit>();
  number->is_float = at(kFloat);
  if (std::optional<std::string> fault = read_number(spelling(token()), *number)) {
    report(std::move(*fault), token().begin, token().end);
  }
  advance();
  return finish(number);
}

// The official parser reads the digits of a type as decimal, so `017` is 17 there, and it crashes on `0x1F` and
// `1_000`.
const ast::Expr* Parser::parse_integer_type() {
  const std::string_view written = spelling(token());
  auto* number = start<ast::NumberLit>();
  std::optional<std::string> fault = read_number(written, *number);
  const std::optional<std::int64_t> decimal = parse_int(written.substr(0, written.size() - number->suffix.size()));
  if (!fault && !decimal) fault = "a number in a type must be written in plain decimal digits";
  if (fault) report(std::move(*fault), token().begin, token().end);
  number->int_value = decimal.value_or(0);
  advance();
  return finish(number);
}

// A string with its escapes resolved, but neither dedented nor searched for interpolations.
ast::StringLit* Parser::parse_verbatim_string() {
  auto* literal = start<ast::StringLit>();
  literal->raw = spelling(token());
  const StringSpelling parts(literal->raw);
  literal->is_long = parts.is_long;
  literal->value = parts.content;
  if ((!parts.is_raw && parts.content.find('\\') != std::string_view::npos) ||
      (parts.is_long && parts.content.find('\r') != std::string_view::npos)) {
    std::string value;
    if (std::optional<std::string> fault = read_string(parts, value)) {
      report(std::move(*fault), token().begin, token().end);
    }
    literal->value = module_.arena.copy_text(value);
  }
  advance();
  return finish(literal);
}

const ast::Expr* Parser::parse_string() {
  ast::StringLit* literal = parse_verbatim_string();
  if (literal->is_long && switches_.dedents_long_strings) {
    literal->value = module_.arena.copy_text(dedent(literal->value));
  }
  if (StringSpelling(literal->raw).is_raw || literal->value.find("${") == std::string_view::npos) {
    return literal;
  }
  return split_interpolations(*literal);
}

// As in the official parser, code comes from the source and text from the decoded value. The two
// are walked in step, and an interpolation ends at its first '}'.
const ast::Expr* Parser::split_interpolations(const ast::StringLit& literal) {
  constexpr std::size_t kAbsent = std::string_view::npos;
  std::string_view source = StringSpelling(literal.raw).content;
  std::string_view value = literal.value;
  const auto offset = [&](std::size_t index) {
    return static_cast<std::uint32_t>(source.data() + index - module_.text.data());
  };
  std::vector<const ast::Expr*> parts;
  const auto add_text = [&](std::string_view text, std::size_t source_size) {
    if (text.empty()) return;
    auto* part = start<ast::StringLit>(offset(0));
    part->end = offset(source_size);
    part->value = text;
    parts.push_back(part);
  };
  while (!source.empty() && !value.empty()) {
    const std::size_t source_open = source.find("${");
    const std::size_t value_open = value.find("${");
    if (source_open == kAbsent || value_open == kAbsent) {
      add_text(value, source.size());
      break;
    }
    const std::size_t source_close = source.find('}', source_open);
    const std::size_t value_close = value.find('}', value_open);
    if (source_close == kAbsent || value_close == kAbsent) {
      report("this '${' is not closed; write '\\${' for the text itself", offset(source_open), offset(source_open + 2));
      break;
    }
    if (source.substr(0, source_open).ends_with('\\')) {
      add_text(module_.arena.copy_text(unescape_dollars(value.substr(0, value_close + 1))), source_close + 1);
    } else {
      add_text(value.substr(0, value_open), source_open);
      parts.push_back(parse_interpolation(offset(source_open + 2), offset(source_close)));
    }
    source.remove_prefix(source_close + 1);
    value.remove_prefix(value_close + 1);
  }
  auto* joined = start<ast::JoinedString>(literal.begin);
  joined->values = keep(parts);
  joined->raw = literal.raw;
  joined->is_long = literal.is_long;
  return finish(joined);
}

// interpolation: expr [':' '#' spec]
const ast::Expr* Parser::parse_interpolation(std::uint32_t begin, std::uint32_t end) {
  auto* formatted = start<ast::FormattedValue>(begin);
  formatted->end = end;
  Parser inner(module_, tokenize(module_, begin, end, CommentMode::kAsTokens), depth_);
  inner.terminator_ = "the end of the interpolation";
  try {
    formatted->value = inner.parse_expr();
    if (inner.eat(kColon)) {
      formatted->format_spec = spelling(inner.token());
      inner.expect(kComment, "'#json' or '#yaml'");
    }
    inner.skip_newlines();
    inner.expect(kEof, "'}'");
  } catch (const ParseFailure&) {
    formatted->value = finish(start<ast::MissingExpr>(begin));
  }
  chain_ = std::max(chain_, inner.chain_);
  return formatted;
}

// doc: a triple-quoted string. Interpolations in it must parse, although they are never run.
ast::Name Parser::parse_doc() {
  if (!at(kString)) return {};
  const ast::Name doc{spelling(token()), token().begin, token().end};
  const StringSpelling parts(doc.text);
  if (!parts.is_long) return {};
  if (parts.is_raw) {
    advance();
  } else if (parts.content.find("${") == std::string_view::npos) {
    parse_verbatim_string();
  } else {
    parse_string();
  }
  skip_newlines();
  return doc;
}

}  // namespace crosscheck::kcl::syntax
