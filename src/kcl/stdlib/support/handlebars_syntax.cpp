#include "kcl/stdlib/support/handlebars_syntax.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "doc/json.h"
#include "kcl/eval/runtime_error.h"

namespace crosscheck::kcl::stdlib::handlebars {
namespace {

constexpr std::string_view kBlank = " \t\r\n";
constexpr std::size_t kAbsent = std::string_view::npos;

void check_nesting(int depth) {
  if (depth > kMaxNesting) throw LimitError(fmt::format("a template nests deeper than the limit of {}", kMaxNesting));
}

std::string_view trim_start(std::string_view text, std::string_view set = kBlank) {
  return text.substr(std::min(text.find_first_not_of(set), text.size()));
}

std::string_view trim_end(std::string_view text, std::string_view set = kBlank) {
  return text.substr(0, text.find_last_not_of(set) + 1);
}

/// Reads what stands between the braces.
class TagParser {
 public:
  explicit TagParser(std::string_view text) : rest_(trim(text)) {}

  /// A helper's name with its arguments, or one value.
  Expression call(int depth) {
    check_nesting(depth);
    Expression head = operand(depth);
    while (!rest_.empty() && !rest_.starts_with(')') && !rest_.starts_with("as |")) {
      head.kind = Expression::Kind::kCall;
      Expression argument = operand(depth);
      if (!take('=')) {
        head.arguments.push_back(std::move(argument));
      } else if (operand(depth).literal.as_bool() && argument.name == "includeZero") {
        head.include_zero = true;
      }
    }
    if (depth == 0 && rest_.starts_with(')')) fail("a template has an unmatched )");
    return head;
  }

  std::vector<std::string_view> block_parameters() const {
    if (rest_.empty()) return {};
    std::vector<std::string_view> names = split(trim_end(rest_.substr(4), "| "), ' ');
    std::erase(names, "");
    return names;
  }

 private:
  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_ = trim_start(rest_.substr(1));
    return true;
  }

  Expression operand(int depth) {
    if (take('(')) {
      Expression inner = call(depth + 1);
      if (!take(')')) fail("a template has an unmatched (");
      return inner;
    }
    const std::string_view word = rest_.substr(0, end_of_word());
    if (word.empty()) fail("a template has a tag with a value missing");
    rest_ = trim_start(rest_.substr(word.size()));
    if (word.size() > 1 && word[0] == '\'') return {.literal = word.substr(1, word.size() - 2)};
    if (std::optional<doc::Value> literal = doc::try_parse_json(word)) return {.literal = std::move(*literal)};
    return {.kind = Expression::Kind::kPath, .name = word};
  }

  std::size_t end_of_word() const {
    char closer = 0;
    std::size_t end = 0;
    for (; end < rest_.size(); ++end) {
      const char c = rest_[end];
      if (closer != 0) {
        if (c == '\\') ++end;
        if (c == closer) closer = 0;
      } else if (c == '"' || c == '\'' || c == '[') {
        closer = c == '[' ? ']' : c;
      } else if (c == '(' || c == ')' || c == '=' || kBlank.find(c) != kAbsent) {
        break;
      }
    }
    return end;
  }

  std::string_view rest_;
};

class TemplateParser {
 public:
  explicit TemplateParser(std::string_view text) : text_(text) {}

  /// Reads up to an `else`, a closing tag or the end, and leaves that in `tag_`.
  std::vector<Node> nodes(int depth) {
    check_nesting(depth);
    std::vector<Node> nodes;
    while (next_tag(nodes) && tag_.sigil != '/' && tag_.sigil != '^') {
      if (tag_.sigil == '#') {
        nodes.push_back(block(depth));
      } else if (tag_.sigil == '>' || tag_.sigil == '*') {
        throw LimitError("partials and decorators in templates are not supported");
      } else if (tag_.sigil != '!') {
        nodes.push_back(
            {tag_.sigil == 0 ? Node::Kind::kEscaped : Node::Kind::kUnescaped, {}, TagParser(tag_.content).call(0)});
      }
    }
    if (depth == 0 && tag_.sigil != 0) fail("a template closes a block that it did not open");
    return nodes;
  }

 private:
  struct Tag {
    /// The character that says what it does (`^` for `else`), or zero.
    char sigil = 0;
    std::string_view content;
  };

  Node block(int depth, std::string_view closing_name = {}) {
    if (tag_.content.starts_with('>') || tag_.content.starts_with('*')) {
      throw LimitError("partials and decorators in templates are not supported");
    }
    TagParser header(tag_.content);
    Node node{Node::Kind::kBlock, {}, header.call(0), header.block_parameters(), nodes(depth + 1)};
    if (closing_name.empty()) closing_name = node.expression.name;
    if (tag_.sigil == '^' && tag_.content.empty()) {
      node.otherwise = nodes(depth + 1);
    } else if (tag_.sigil == '^') {
      node.otherwise.push_back(block(depth + 1, closing_name));
    }
    if (tag_.sigil != '/' || tag_.content != closing_name) {
      fail(fmt::format("the block '{}' of a template is not closed", closing_name));
    }
    return node;
  }

  /// Adds the text before the next tag to `nodes`. False at the end.
  bool next_tag(std::vector<Node>& nodes) {
    std::size_t open = text_.find("{{", position_);
    while (open != kAbsent && open > position_ && text_[open - 1] == '\\') {
      nodes.push_back({.text = text_.substr(position_, open - 1 - position_)});
      position_ = open;
      if (!nodes.back().text.ends_with('\\')) open = text_.find("{{", open + 2);
    }
    std::string_view before = text_.substr(position_, open - position_);
    tag_ = {};
    if (open != kAbsent) {
      const std::string_view inside = read_tag(open);
      if (inside.ends_with('~')) position_ = text_.size() - trim_start(text_.substr(position_)).size();
      if (inside.starts_with('~')) before = trim_end(before);
      if (has_substring("#/^!", {&tag_.sigil, 1}) && skip_own_line(open, !inside.ends_with('~'))) {
        before = trim_end(before, " \t");
      }
    }
    nodes.push_back({.text = before});
    return open != kAbsent;
  }

  std::string_view read_tag(std::size_t open) {
    const std::string_view rest = text_.substr(open + 2);
    const bool triple = rest.starts_with('{') || rest.starts_with("~{");
    std::size_t close = rest.starts_with("!--") ? rest.find("--}}") : triple ? rest.find('}') : 0;
    if (close != kAbsent) close = rest.find("}}", triple ? close + 1 : close);
    if (close == kAbsent) fail("a template has a tag that is not closed");
    position_ = open + close + 4;
    tag_end_ = position_;
    std::string_view content = trim(trim_end(trim_start(rest.substr(0, close), "~"), triple ? "~}" : "~"));
    if (content == "else" || content.starts_with("else ")) {
      tag_ = {'^', trim(content.substr(4))};
    } else if (!content.empty() && has_substring("#/^!{&>*", content.substr(0, 1))) {
      tag_ = {content[0], trim(content.substr(1))};
    } else {
      tag_ = {0, content};
    }
    return rest.substr(0, close);
  }

  /// A block's tag or a comment that has a line to itself takes the line away.
  bool skip_own_line(std::size_t open, bool advance) {
    const std::string_view before = trim_end(text_.substr(0, open), " \t");
    const std::string_view after = trim_start(text_.substr(tag_end_), " \t");
    const std::size_t newline = after.starts_with("\r\n") ? 2 : after.starts_with('\n') ? 1 : 0;
    if ((!before.empty() && !before.ends_with('\n')) || (newline == 0 && !after.empty())) return false;
    if (advance) position_ = text_.size() - after.size() + newline;
    return true;
  }

  std::string_view text_;
  std::size_t position_ = 0;
  Tag tag_;
  std::size_t tag_end_ = 0;
};

}  // namespace

std::vector<Node> parse(std::string_view text) { return TemplateParser(text).nodes(0); }

}  // namespace crosscheck::kcl::stdlib::handlebars
