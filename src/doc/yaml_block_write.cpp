#include <algorithm>

#include "base/text.h"
#include "doc/yaml_block.h"

namespace crosscheck::doc {
namespace {

constexpr std::size_t kFoldColumn = 80;
constexpr std::size_t kLongestSimpleKey = 128;

bool needs_single_quotes(std::string_view text) {
  const std::string_view first = text.substr(0, 1);
  const bool is_alone = text.size() == 1 || text[1] == ' ';
  if (has_substring(" #,[]{}&*!|>'\"%@`", first) || (is_alone && has_substring("-?", first)) ||
      text.starts_with("---") || text.starts_with("...")) {
    return true;
  }
  return text.back() == ' ' || text.back() == ':' ||
         (has_substring(text, " ") && (has_substring(text, ": ") || has_substring(text, " #")));
}

class BlockWriter {
 public:
  explicit BlockWriter(const YamlStyle& style) : style_(style) {}

  std::optional<std::string> write(const Value& document) && {
    if (document.empty()) return std::nullopt;
    node(document, 0);
    start_line(0);
    return declined_ ? std::nullopt : std::optional(std::move(out_));
  }

 private:
  void start_line(std::size_t indent) {
    if (!out_.ends_with('\n')) out_ += '\n';
    line_start_ = out_.size();
    out_.append(indent, ' ');
  }

  /// Writes from the current column. Any further line starts at `indent`.
  void node(const Value& value, std::size_t indent) {
    if (value.is_string()) {
      string(value.str(), indent, false);
    } else if (!value.is_list() && !value.is_map()) {
      out_ += non_string_text(value);
    } else if (value.empty()) {
      out_ += value.is_list() ? "[]" : "{}";
    } else if (value.is_list()) {
      list(value.items(), indent);
    } else {
      map(in_writing_order(value, style_), indent);
    }
  }

  void list(const List& items, std::size_t indent) {
    for (const Value& item : items) {
      if (&item != items.data()) start_line(indent);
      out_ += "- ";
      node(item, indent + 2);
    }
  }

  void map(const std::vector<const Entry*>& entries, std::size_t indent) {
    for (const Entry* entry : entries) {
      if (entry != entries.front()) start_line(indent);
      declined_ |= entry->key.size() > kLongestSimpleKey;
      string(entry->key, indent, true);
      out_ += ':';
      const std::size_t inner = entry->value.is_list() ? indent : indent + 2;
      if (entry->value.empty()) {
        out_ += ' ';
      } else {
        start_line(inner);
      }
      node(entry->value, inner);
    }
  }

  void string(std::string_view text, std::size_t indent, bool is_key) {
    if (!std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; })) {
      declined_ |= is_key;
      literal(text, indent);
    } else if (!reads_back_as_string(text)) {
      declined_ |= has_substring(text, " ");
      out_.append(1, '"').append(text).append(1, '"');
    } else if (needs_single_quotes(text)) {
      out_ += '\'';
      words(replace_all(text, "'", "''"), indent, is_key);
      out_ += '\'';
    } else {
      words(text, indent, is_key);
    }
  }

  /// A line that is already too long breaks at its next lone space.
  void words(std::string_view text, std::size_t indent, bool is_key) {
    std::size_t written = 0;
    const bool may_fold = !is_key && style_.fold_long_lines && out_.size() - line_start_ + text.size() > kFoldColumn;
    for (std::size_t at = 1; may_fold && at + 1 < text.size(); ++at) {
      const bool is_lone_space = text[at] == ' ' && text[at - 1] != ' ' && text[at + 1] != ' ';
      if (!is_lone_space || out_.size() - line_start_ + at - written <= kFoldColumn) continue;
      out_ += text.substr(written, at - written);
      start_line(indent);
      written = at + 1;
    }
    out_ += text.substr(written);
  }

  void literal(std::string_view text, std::size_t indent) {
    const auto is_ordinary = [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); };
    declined_ |= !std::all_of(text.begin(), text.end(), is_ordinary) || text[0] == ' ' || text[0] == '\n' ||
                 text.ends_with(' ') || text.ends_with("\n\n") || has_substring(text, " \n");
    out_ += text.ends_with('\n') ? "|\n" : "|-\n";
    for (const std::string_view line : split_lines(text)) {
      out_.append(line.empty() ? 0 : indent, ' ').append(line).append(1, '\n');
    }
  }

  YamlStyle style_;
  std::string out_;
  std::size_t line_start_ = 0;
  bool declined_ = false;
};

}  // namespace

std::optional<std::string> try_write_block_yaml(const Value& value, const YamlStyle& style) {
  return BlockWriter(style).write(value);
}

}  // namespace crosscheck::doc
