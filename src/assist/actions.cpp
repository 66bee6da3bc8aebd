#include "assist/actions.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/text.h"

namespace crosscheck::assist {
namespace {

/// The offset of the quote that ends the string which starts at `quote`, or of the end of its line.
std::size_t end_of_template_string(std::string_view text, std::size_t quote) {
  if (const std::size_t end = text[quote] == '`' ? text.find('`', quote + 1) : std::string_view::npos;
      end != std::string_view::npos)
    return end;
  const std::size_t line_end = end_of_line(text, quote);
  std::size_t at = quote + 1;
  while (at < line_end && text[at] != text[quote]) at += text[at] == '\\' ? 2 : 1;
  return std::min(at, line_end);
}

Action read_action(std::string_view text, std::size_t start, const Delimiters& delimiters) {
  Action action{.span = {start, text.size()}, .is_closed = false};
  std::size_t at = std::min(text.find_first_not_of("- \t\r\n", start + delimiters.left.size()), text.size());
  action.first_word = text.substr(at, word_around(text, at).end - at);
  action.is_comment = text.substr(at).starts_with("/*");
  if (action.is_comment) at = std::min(text.find("*/", at), text.size());
  for (; at < text.size() && !text.substr(at).starts_with(delimiters.left); ++at) {
    if (text.substr(at).starts_with(delimiters.right)) {
      action.span.end = at + delimiters.right.size();
      action.is_closed = true;
      break;
    }
    if (is_one_of(text[at], "\"'`")) {
      action.strings.push_back({at + 1, end_of_template_string(text, at)});
      at = action.strings.back().end;
    } else if (text[at] == '$') {
      action.variables.push_back({at, word_around(text, at + 1).end});
    }
    if (at < text.size()) action.open_parentheses += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
  }
  return action;
}

bool is_declared(std::string_view text, const Action& action, Span variable) {
  const std::size_t sign = text.substr(0, action.span.end).find(":=", variable.end);
  if (sign == std::string_view::npos) return false;
  const std::string_view between = trim(text.substr(variable.end, sign - variable.end));
  return between.empty() || (between.starts_with(',') && !has_substring(between, "("));
}

}  // namespace

Delimiters::Delimiters(const doc::Value& input) {
  const doc::Value& given = input["delims"];
  if (!given["left"].str().empty()) left = given["left"].str();
  if (!given["right"].str().empty()) right = given["right"].str();
}

bool Action::opens_block() const { return is_any_of(first_word, {"if", "with", "range", "define", "block"}); }

std::vector<Action> actions_in(std::string_view text, const Delimiters& delimiters) {
  std::vector<Action> actions;
  for (std::size_t at = text.find(delimiters.left); at != std::string_view::npos;) {
    Action action = read_action(text, at, delimiters);
    const std::size_t line_end = end_of_line(text, at + delimiters.left.size());
    if (!action.is_closed && !action.is_comment) action = read_action(text.substr(0, line_end), at, delimiters);
    if (!action.is_closed && !action.is_comment)
      action.span.end = std::min(line_end, text.find(delimiters.left, at + delimiters.left.size()));
    at = text.find(delimiters.left, action.span.end);
    actions.push_back(std::move(action));
  }
  return actions;
}

std::string without_actions(std::string_view text, const std::vector<Action>& actions) {
  std::string yaml(text);
  const auto fill = [&](Span span, char filler) {
    for (std::size_t at = span.begin; at < span.end; ++at) yaml[at] = filler == ' ' && text[at] == '\n' ? '\n' : filler;
  };
  for (const Action& action : actions) fill(action.span, ' ');
  for (const Action& action : actions) {
    const bool prints = !action.is_comment && !action.opens_block() && !is_any_of(action.first_word, {"else", "end"});
    const std::size_t start = start_of_line(yaml, action.span.begin);
    if (prints && !trim(std::string_view(yaml).substr(start, end_of_line(yaml, action.span.end) - start)).empty())
      fill(action.span, '_');
  }
  return yaml;
}

TemplateVariables variables_in(std::string_view text, const std::vector<Action>& actions, std::size_t offset) {
  const auto name_of = [&](Span span) { return text.substr(span.begin, span.end - span.begin); };
  TemplateVariables found;
  std::vector<Span> declared;
  std::vector<std::size_t> blocks;
  for (const Action& action : actions) {
    if (touches(action.span, offset)) found.visible.assign(declared.rbegin(), declared.rend());
    if (action.opens_block()) blocks.push_back(declared.size());
    if (action.first_word == "end" && !blocks.empty()) {
      declared.resize(blocks.back());
      blocks.pop_back();
    }
    // In `$x := $x`, the second is an earlier one.
    const std::size_t earlier = declared.size();
    for (const Span variable : action.variables) {
      if (is_declared(text, action, variable)) {
        declared.push_back(variable);
        found.uses.push_back({variable, variable});
        continue;
      }
      const auto match = std::find_if(declared.rend() - static_cast<std::ptrdiff_t>(earlier), declared.rend(),
                                      [&](Span one) { return name_of(one) == name_of(variable); });
      found.uses.push_back({variable, match == declared.rend() ? Span() : *match});
    }
  }
  return found;
}

}  // namespace crosscheck::assist
