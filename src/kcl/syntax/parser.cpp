#include "kcl/syntax/parser.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/source.h"
#include "kcl/syntax/ast.h"
#include "kcl/syntax/grammar.h"
#include "kcl/syntax/lexer.h"
#include "kcl/syntax/token.h"
#include "kcl/version.h"

namespace crosscheck::kcl {
namespace syntax {

Parser::Parser(ast::Module& module, std::vector<Token> tokens, int depth)
    : module_(module),
      switches_(switches(module.version)),
      tokens_(std::move(tokens)),
      token_(tokens_.data()),
      depth_(depth) {}

Parser::Nested::Nested(Parser& parser) : parser_(parser), outer_chain_(parser.chain_) {
  if (parser.depth_ >= kMaxSyntaxNesting) {
    parser.fail(fmt::format("the code is nested more than {} levels deep", kMaxSyntaxNesting), parser.token().begin,
                parser.token().end);
  }
  ++parser.depth_;
  parser.chain_ = 0;
}

Parser::Nested::~Nested() {
  --parser_.depth_;
  parser_.chain_ = std::max(parser_.chain_, outer_chain_);
}

void Parser::lengthen_chain() {
  if (++chain_ > kMaxSyntaxChain) {
    chain_ = 0;
    fail(fmt::format("more than {} operators or branches are chained here", kMaxSyntaxChain), token().begin,
         token().end);
  }
}

bool Parser::skip_newlines() {
  if (!at(kNewline)) return false;
  while (at(kNewline)) advance();
  return true;
}

void Parser::skip_indentation() {
  while (at(kIndent) || at(kDedent) || at(kMisalignedDedent)) advance();
}

void Parser::expect_closer(TokenKind closer, std::uint32_t opener_offset) {
  if (eat(closer)) return;
  const std::string_view before = module_.text.substr(0, opener_offset);
  const char opener = module_.text[opener_offset];
  const char wanted = std::string_view(")]}")[std::string_view("([{").find(opener)];
  fail_expecting(fmt::format("'{}' to close the '{}' of line {}", wanted, opener,
                             std::count(before.begin(), before.end(), '\n') + 1));
}

void Parser::report(std::string message, std::uint32_t begin, std::uint32_t end) {
  // The end of the file belongs to its last line.
  if (begin == module_.text.size() && module_.text.ends_with('\n')) --begin;
  if (module_.errors.size() < 2 * kMaxSyntaxErrors) {
    module_.errors.push_back({std::move(message), begin, end});
  }
}

void Parser::fail(std::string message, std::uint32_t begin, std::uint32_t end) {
  report(std::move(message), begin, end);
  throw ParseFailure();
}

void Parser::fail_expecting(std::string_view wanted) {
  std::string found;
  if (at(kMisalignedDedent)) {
    fail("the indentation of this line matches no enclosing block", token().begin, token().end);
  } else if (token().begin == tokens_.back().begin) {
    found = terminator_;
  } else if (at(kNewline)) {
    found = "the end of the line";
  } else if (at(kIndent)) {
    found = "an indented line";
  } else if (at(kDedent)) {
    found = "the end of the block";
  } else if (at(kString)) {
    found = "a string";
  } else {
    found = fmt::format("'{}'", spelling(token()));
  }
  fail(fmt::format("expected {}, found {}", wanted, found), token().begin, token().end);
}

bool Parser::skip_broken_item(const Token* first) {
  const bool began_line = first == tokens_.data() || is_layout(first[-1].kind);
  if (!began_line || at(kEof) || module_.errors.size() >= kMaxSyntaxErrors) return false;
  const Token* const failure = token_;
  int level = 0;
  for (token_ = first; !at(kEof); ++token_) {
    if (token_ > first && token_ >= failure && level <= 0 && is_layout(token_[-1].kind)) {
      const bool continues_item = at(kElif) || at(kElse) || is_closer(token().kind);
      if (at(kDedent) || !(is_layout(token().kind) || continues_item)) break;
    }
    if (at(kIndent)) ++level;
    if (at(kDedent)) --level;
  }
  // At the end of the file the enclosing brackets would only complain about the part skipped.
  return !at(kEof);
}

// file: [doc] statement*
void Parser::parse_file() {
  std::vector<const ast::Stmt*> body;
  try {
    recovering([&] { module_.doc = parse_doc(); });
    for (skip_newlines(); !at(kEof); skip_newlines()) {
      // After an error, indentation may be left over from the statement that was abandoned.
      if (!module_.errors.empty() && eat(kDedent)) continue;
      const Token* first = token_;
      try {
        body.push_back(parse_stmt());
      } catch (const ParseFailure&) {
        while (first != tokens_.data() && !is_layout(first[-1].kind)) --first;
        if (!skip_broken_item(first)) break;
      }
    }
  } catch (const ParseFailure&) {
    body.clear();
  }
  module_.body = keep(body);
}

void Parser::parse_lone_expression() {
  try {
    skip_newlines();
    auto* statement = start<ast::ExprStmt>();
    statement->exprs = keep(std::vector{parse_expr()});
    finish(statement);
    while (is_layout(token().kind)) advance();
    expect(kEof, "the end of the expression");
    module_.body = keep(std::vector<const ast::Stmt*>{statement});
  } catch (const ParseFailure&) {
    module_.body = {};
  }
}

}  // namespace syntax

namespace {

/// The offset of the first byte that is not UTF-8, or the size of the text.
std::size_t valid_utf8_length(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size()) {
    if (static_cast<unsigned char>(text[at]) < 0x80) {
      ++at;
      continue;
    }
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()) + at,
                                                   static_cast<utf8proc_ssize_t>(text.size() - at), &point);
    if (size < 0) break;
    at += static_cast<std::size_t>(size);
  }
  return at;
}

/// Keeps the first error found on each line, since later ones there are usually its echoes.
void tidy_errors(ast::Module& module) {
  std::vector<ast::SyntaxError>& errors = module.errors;
  const auto line_end = [&](const ast::SyntaxError& error) { return module.text.find('\n', error.begin); };
  std::stable_sort(errors.begin(), errors.end(),
                   [&](const auto& a, const auto& b) { return line_end(a) < line_end(b); });
  errors.erase(std::unique(errors.begin(), errors.end(),
                           [&](const auto& a, const auto& b) { return line_end(a) == line_end(b); }),
               errors.end());
  if (errors.size() > kMaxSyntaxErrors) errors.resize(kMaxSyntaxErrors);
}

ast::Module parse_with(void (syntax::Parser::*rule)(), FileId file, std::string_view text, Version version) {
  ast::Module module;
  module.file = file;
  module.version = version;
  // Tokens and tree take many times the memory of the text.
  constexpr std::size_t kMaxSourceBytes = std::size_t{16} << 20U;
  if (text.size() > kMaxSourceBytes) {
    module.errors.push_back({fmt::format("the file is larger than the limit of {} MiB", kMaxSourceBytes >> 20U), 0, 0});
    return module;
  }
  module.text = module.arena.copy_text(text);
  const auto size = static_cast<std::uint32_t>(valid_utf8_length(text));
  if (size < text.size()) {
    module.errors.push_back({"the file is not valid UTF-8", size, size + 1});
    return module;
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::uint32_t begin = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  syntax::Parser parser(module, tokenize(module, begin, size, syntax::CommentMode::kCollect));
  (parser.*rule)();
  tidy_errors(module);
  return module;
}

}  // namespace

ast::Module parse_module(FileId file, std::string_view text, Version version) {
  return parse_with(&syntax::Parser::parse_file, file, text, version);
}

ast::Module parse_expression(FileId file, std::string_view text, Version version) {
  return parse_with(&syntax::Parser::parse_lone_expression, file, text, version);
}

}  // namespace crosscheck::kcl
