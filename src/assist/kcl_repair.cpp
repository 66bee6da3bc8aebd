#include "assist/kcl_repair.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/ascii.h"
#include "base/text.h"
#include "kcl/syntax/parser.h"
#include "kcl/syntax/walk.h"

namespace crosscheck::assist {

namespace ast = kcl::ast;

namespace {

/// What a text leaves open.
struct Unclosed {
  /// The offsets of the brackets, outermost first.
  std::vector<std::size_t> brackets;
  /// What ends the string that it stops in.
  std::string string_end;
};

/// The offset of the last byte of the string that starts at `start`.
std::size_t skip_kcl_string(std::string_view text, std::size_t start, Unclosed& open) {
  const std::string long_quote(3, text[start]);
  const std::string quote = text.substr(start).starts_with(long_quote) ? long_quote : long_quote.substr(2);
  for (std::size_t at = start + quote.size(); at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text.substr(at).starts_with(quote)) return at + quote.size() - 1;
    if (text[at] == '\n' && quote.size() == 1) return at;
  }
  const std::size_t code = text.rfind("${");
  const bool is_in_code =
      code != std::string_view::npos && code > start && text.find('}', code) == std::string_view::npos;
  open.string_end = (is_in_code ? "}" : "") + quote;
  return text.size();
}

Unclosed unclosed_in(std::string_view text) {
  Unclosed open;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '#') at = std::min(text.find('\n', at), text.size());
    if (c == '"' || c == '\'') at = skip_kcl_string(text, at, open);
    if (is_one_of(c, "([{")) open.brackets.push_back(at);
    if (is_one_of(c, ")]}") && !open.brackets.empty()) open.brackets.pop_back();
  }
  return open;
}

/// What closes the string and the brackets that `text` opens at `from` or later. A bracket that ends its line is closed
/// on a line of its own, as the grammar wants.
std::string closers_for(std::string_view text, std::size_t from) {
  const Unclosed open = unclosed_in(text);
  std::string closers = open.string_end;
  const std::size_t count = std::min<std::size_t>(open.brackets.size(), kcl::kMaxSyntaxNesting);
  for (std::size_t i = count; i-- > 0 && open.brackets[i] >= from;) {
    const std::size_t at = open.brackets[i];
    const std::string_view rest = trim(text.substr(at + 1, end_of_line(text, at) - at - 1));
    if (rest.empty() || rest.starts_with('#')) {
      const std::size_t line = start_of_line(text, at);
      closers.append("\n").append(text.substr(line, text.find_first_not_of(" \t", line) - line));
    }
    closers += text[at] == '(' ? ')' : text[at] == '[' ? ']' : '}';
  }
  return closers;
}

RepairedKcl parsed(Code code, kcl::Version version) {
  const std::size_t end = code.text().find_last_not_of(" \t\r\n") + 1;
  if (const std::string closers = closers_for(code.text({0, end}), 0); !closers.empty()) code = code.with(end, closers);
  RepairedKcl result{.code = std::move(code)};
  result.module =
      std::make_shared<ast::Module>(kcl::parse_module(result.code.origin(0).file, result.code.text(), version));
  const std::size_t cursor = result.code.cursor();
  ast::walk(*result.module, [&](const ast::Node& node) {
    // The text of a string with `${...}` is no word.
    if (node.is<ast::StringLit>() && node.as<ast::StringLit>().raw.empty()) return false;
    for (const KclWord& word : words_of(node)) {
      if (result.word.node == nullptr && touches({word.name.begin, word.name.end}, cursor)) result.word = word;
    }
    return result.word.node == nullptr;
  });
  // A string that is not closed is read as a name.
  if (result.word.node != nullptr && !result.word.node->is<ast::StringLit>() &&
      !result.word.node->is<ast::SchemaAttr>() && result.word.name.text.find_first_of("\"'") != std::string_view::npos)
    result.word = {};
  return result;
}

}  // namespace

std::vector<KclWord> words_of(const ast::Node& node) {
  std::vector<KclWord> words;
  const auto add = [&](const ast::Name& name) { words.push_back({&node, name, words.size()}); };
  if (const auto* identifier = node.try_as<ast::Identifier>()) {
    for (const ast::Name& name : identifier->names) add(name);
  } else if (const auto* target = node.try_as<ast::Target>()) {
    add(target->name);
    for (std::size_t i = 0; i < target->paths.size() && target->paths[i].index == nullptr; ++i)
      add(target->paths[i].member);
  } else if (const auto* text = node.try_as<ast::StringLit>();
             text != nullptr && !text->is_long && text->raw.size() >= 2) {
    add({text->value, node.begin + (is_letter(text->raw[0]) ? 2 : 1), node.end - 1});
  } else if (const auto* import = node.try_as<ast::ImportStmt>()) {
    add(import->path);
    if (!import->alias.text.empty()) add(import->alias);
  } else if (node.is<ast::SchemaStmt>()) {
    add(node.as<ast::SchemaStmt>().name);
  } else if (node.is<ast::RuleStmt>()) {
    add(node.as<ast::RuleStmt>().name);
  } else if (node.is<ast::SchemaAttr>()) {
    add(node.as<ast::SchemaAttr>().name);
  }
  return words;
}

RepairedKcl parse_around_cursor(const Code& code, kcl::Version version) {
  RepairedKcl as_written = parsed(code, version);
  const std::string& text = code.text();
  const Span word = word_around(text, code.cursor());
  const bool is_in_comment = std::any_of(as_written.module->comments.begin(), as_written.module->comments.end(),
                                         [&](const ast::Comment& comment) {
                                           return touches({comment.begin, comment.end}, code.cursor());
                                         });
  const bool needs_no_repair = as_written.word.node != nullptr && as_written.code.text().size() == text.size();
  if (needs_no_repair || word.begin == word.end || is_in_comment) return as_written;

  // First the line is finished where it ends, and then where the word does, with all that follows left out.
  const std::size_t line_start = start_of_line(text, word.begin);
  const std::size_t line_end = end_of_line(text, word.end);
  const bool is_in_string = !unclosed_in(code.text({0, word.end})).string_end.empty();
  // After a key, after a condition in its four places, and after a quantifier's target.
  static constexpr std::array<std::string_view, 7> kEndings = {"", " = 0", ":", ": x = 0", ": x", " else 0", " {x}"};
  for (const bool cuts : {false, true}) {
    const Code kept = cuts ? code.up_to(word.end) : code;
    const std::size_t end = cuts ? word.end : line_end;
    const std::string closers = closers_for(code.text({0, end}), line_start);
    for (const std::string_view ending : kEndings) {
      RepairedKcl repaired = parsed(kept.with(end, closers + std::string(ending)), version);
      if (repaired.word.node == nullptr && !is_in_string && !ending.empty() && (!closers.empty() || end != word.end))
        repaired = parsed(kept.with(end, closers).with(word.end, ending), version);
      if (repaired.word.node != nullptr) return repaired;
    }
    if (as_written.word.node != nullptr || as_written.module->errors.empty()) break;
  }
  return as_written;
}

}  // namespace crosscheck::assist
