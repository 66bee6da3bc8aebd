#include "doc/yaml_block.h"

#include <algorithm>
#include <cstring>
#include <iterator>

#include "base/byte_set.h"
#include "base/unicode.h"
#include "doc/json.h"
#include "doc/repeated_key.h"

namespace crosscheck::doc {
namespace {

constexpr int kDeepestBlock = 100;
/// libyaml looks no further than 1,024 characters for a key's colon.
constexpr std::ptrdiff_t kLongestKey = 1000;
/// The indent of a `---` line, of the end of the text, and of anything after giving up.
constexpr int kNoIndent = -1;

constexpr ByteSet kIndicators("-?:,[]{}#&*!|>'\"%@` \n");
constexpr ByteSet kBlockPlainStops(":#\n");
constexpr ByteSet kFlowPlainStops(":#\n,?[]{}");

bool is_blank(char c) { return c == ' ' || c == '\n'; }

/// Whether every character is printable, and `\n` is the only line break.
bool has_only_ordinary_characters(std::string_view text) {
  const auto is_unusual = [](unsigned char byte) {
    return static_cast<unsigned char>(static_cast<unsigned char>(byte - ' ') > '~' - ' ') &
           static_cast<unsigned char>(byte != '\n');
  };
  constexpr std::size_t kStride = 32;
  for (std::size_t at = 0; at < text.size();) {
    if (text.size() - at >= kStride) {
      // With no early exit, the compiler checks the whole stride at once.
      unsigned char any = 0;
      for (std::size_t i = 0; i < kStride; ++i) any |= is_unusual(text[at + i]);
      if (any == 0) {
        at += kStride;
        continue;
      }
    }
    for (const std::size_t end = std::min(at + kStride, text.size()); at < end;) {
      if (is_unusual(text[at]) == 0) {
        ++at;
        continue;
      }
      const char32_t c = next_code_point(text, at);
      if (c < 0xA0 || c == 0x2028 || c == 0x2029 || c == 0xFEFF || (c >= 0xFFFD && c <= 0xFFFF)) return false;
    }
  }
  return true;
}

/// The text must end in a line break, which stops every scan.
class BlockReader {
 public:
  BlockReader(std::string_view text, FileId file, const YamlOptions& options, std::uint32_t base_offset)
      : begin_(text.data()),
        end_(text.data() + text.size()),
        at_(begin_),
        file_(file),
        base_offset_(base_offset),
        yaml_1_1_(options.yaml_1_1) {}

  std::optional<std::vector<Value>> read_stream() {
    std::vector<Value> documents;
    find_content();
    while (at_ != end_) {
      if (indent_ == kNoIndent) {
        at_ += 3;
        finish_line();
      }
      if (indent_ == kNoIndent) return std::nullopt;
      documents.push_back(block_node(kNoIndent, 0));
      if (gave_up_ || indent_ != kNoIndent || !(documents.back().is_map() || documents.back().is_list())) {
        return std::nullopt;
      }
    }
    return gave_up_ ? std::nullopt : std::optional(std::move(documents));
  }

 private:
  /// Every caller then finds nothing more to read.
  Value give_up() {
    gave_up_ = true;
    indent_ = kNoIndent;
    at_ = end_ - 1;
    return {};
  }

  Origin origin_of(const char* place) const {
    return {file_, static_cast<std::uint32_t>(base_offset_ + (place - begin_))};
  }

  Value placed(Value value, const char* place) const {
    value.set_origin(origin_of(place));
    return value;
  }

  static const char* after_spaces(const char* place) {
    while (*place == ' ') ++place;
    return place;
  }

  const char* line_end(const char* place) const {
    return static_cast<const char*>(std::memchr(place, '\n', end_ - place));
  }

  bool starts_marker(const char* line, char mark) const {
    return end_ - line > 3 && line[0] == mark && line[1] == mark && line[2] == mark && is_blank(line[3]);
  }

  /// From the start of a line to the first character of content.
  void find_content() {
    indent_ = kNoIndent;
    while (at_ != end_) {
      const char* line = at_;
      at_ = after_spaces(at_);
      if (*at_ == '#') at_ = line_end(at_);
      if (*at_ == '\n') {
        ++at_;
      } else if (at_ == line && starts_marker(line, '.')) {
        give_up();
      } else {
        if (at_ != line || !starts_marker(line, '-')) indent_ = static_cast<int>(at_ - line);
        return;
      }
    }
  }

  /// Steps over spaces, and says whether at most a comment is left of the line.
  bool is_line_over() {
    at_ = after_spaces(at_);
    return *at_ == '\n' || (*at_ == '#' && at_[-1] == ' ');
  }

  void finish_line() {
    if (!is_line_over()) give_up();
    at_ = (*at_ == '\n' ? at_ : line_end(at_)) + 1;
    find_content();
  }

  bool at_dash() const { return *at_ == '-' && is_blank(at_[1]); }
  bool at_plain() const { return !kIndicators.contains(*at_) || (*at_ == '-' && !is_blank(at_[1])); }
  bool at_quote() const { return *at_ == '"' || *at_ == '\''; }

  /// Reads up to a comment, a key's colon or the end of the line.
  std::string_view plain_run() {
    const char* start = at_;
    const char* stop = at_;
    for (;; ++stop) {
      while (!kBlockPlainStops.contains(*stop)) ++stop;
      if (*stop == '\n' || (*stop == ':' ? is_blank(stop[1]) : stop[-1] == ' ')) break;
    }
    at_ = stop;
    while (stop != start && stop[-1] == ' ') --stop;
    return {start, stop};
  }

  /// Whether a key starts here. It reads nothing.
  bool at_key() {
    const char* start = at_;
    if (at_quote()) {
      // Escapes can only mislead this into a reading that then gives up.
      const char* close = std::find(at_ + 1, line_end(at_), *at_);
      return *close != '\n' && close[1] == ':';
    }
    if (!at_plain()) return false;
    plain_run();
    return *std::exchange(at_, start) == ':';
  }

  std::string plain_key(std::string_view text) {
    if (text == "<<") give_up();
    if (plain_scalar_is_string(text)) return std::string(text);
    return to_text(resolve_plain_scalar(text, yaml_1_1_));
  }

  /// Reads a key and its colon.
  std::string key(bool in_flow) {
    const char* start = at_;
    const bool is_quoted = at_quote();
    if (!is_quoted && !at_plain()) give_up();
    std::string text = is_quoted ? quoted(false) : plain_key(in_flow ? flow_plain_run() : plain_run());
    if (*at_ == ':' && is_blank(at_[1]) && at_ - start < kLongestKey) {
      ++at_;
    } else {
      give_up();
    }
    return text;
  }

  /// A node that starts at column `indent_`, within a collection at column `parent`.
  Value block_node(int parent, int depth) {
    if (at_dash()) return block_list(depth);
    return at_key() ? block_map(depth) : leaf(parent, depth);
  }

  Value block_map(int depth) {
    if (depth > kDeepestBlock) return give_up();
    const char* start = at_;
    const int indent = indent_;
    const std::size_t first = entries_.size();
    do {
      const Origin slot = origin_of(at_);
      std::string name = key(false);
      entries_.push_back({std::move(name), entry_value(indent, depth + 1)});
      entries_.back().value.set_slot(slot);
    } while (indent_ == indent);
    if (indent_ > indent) give_up();
    return placed(take_map(first), start);
  }

  Value entry_value(int indent, int depth) {
    const char* after_colon = at_;
    if (!is_line_over()) return leaf(indent, depth);
    finish_line();
    if (indent_ > indent) return block_node(indent, depth);
    return indent_ == indent && at_dash() ? block_list(depth) : placed({}, after_colon);
  }

  Value block_list(int depth) {
    if (depth > kDeepestBlock) return give_up();
    const char* start = at_;
    const int indent = indent_;
    const std::size_t first = items_.size();
    do {
      const char* dash = at_++;
      if (is_line_over()) {
        finish_line();
      } else {
        indent_ += static_cast<int>(at_ - dash);
      }
      add_item(indent_ > indent ? block_node(indent, depth + 1) : placed({}, dash + 1));
    } while (indent_ == indent && at_dash());
    if (indent_ > indent) give_up();
    return placed(take_list(first), start);
  }

  void add_item(Value item) {
    item.set_slot(item.origin());
    items_.push_back(std::move(item));
  }

  // Parts gather on two stacks, so that each collection is allocated once, at its size.
  template <typename Part>
  static std::vector<Part> take_from(std::vector<Part>& stack, std::size_t first) {
    const auto from = stack.begin() + static_cast<std::ptrdiff_t>(first);
    std::vector<Part> parts(std::make_move_iterator(from), std::make_move_iterator(stack.end()));
    stack.erase(from, stack.end());
    return parts;
  }

  Value take_list(std::size_t first) { return Value::list(take_from(items_, first)); }

  Value take_map(std::size_t first) {
    Value map = Value::map_of(take_from(entries_, first));
    return has_repeated_key(map) ? give_up() : std::move(map);
  }

  /// A scalar or a flow collection, and the rest of its last line.
  Value leaf(int parent, int depth) {
    const char* start = at_;
    Value value = at_plain()                   ? plain(parent)
                  : *at_ == '|' || *at_ == '>' ? Value(block_scalar(parent))
                  : at_quote()                 ? Value(quoted(true))
                                               : flow_collection(depth);
    value.set_origin(origin_of(start));
    finish_line();
    return value;
  }

  struct NextLine {
    const char* content;
    int indent;
    std::size_t blank_lines;
  };

  /// From a line break.
  NextLine next_line() const {
    std::size_t blank_lines = 0;
    for (const char* line = at_ + 1; line != end_; ++blank_lines) {
      const char* content = after_spaces(line);
      if (*content != '\n') return {content, static_cast<int>(content - line), blank_lines};
      line = content + 1;
    }
    return {end_, kNoIndent, blank_lines};
  }

  void fold_onto(std::string& text, const NextLine& next) {
    if (next.blank_lines == 0) text += ' ';
    text.append(next.blank_lines, '\n');
    at_ = next.content;
  }

  Value plain(int parent) {
    const std::string_view first_line = plain_run();
    std::string text;
    while (*at_ == '\n') {
      const NextLine next = next_line();
      if (next.indent <= std::max(parent, 0) || *next.content == '#') break;
      if (text.empty()) text = first_line;
      fold_onto(text, next);
      text += plain_run();
    }
    return resolve_plain_scalar(text.empty() ? first_line : text, yaml_1_1_);
  }

  std::string quoted(bool may_fold) {
    constexpr std::string_view kEscapes = "\"\\nt";
    constexpr std::string_view kEscaped = "\"\\\n\t";
    const char quote = *at_++;
    const char escape = quote == '"' ? '\\' : quote;
    std::string text;
    while (true) {
      const char* start = at_;
      while (*at_ != quote && *at_ != escape && *at_ != '\n') ++at_;
      const char* stop = at_;
      while (*at_ == '\n' && stop != start && stop[-1] == ' ') --stop;
      text.append(start, stop);
      if (*at_ == '\n') {
        const NextLine next = next_line();
        if (!may_fold || next.indent < 1) break;
        fold_onto(text, next);
      } else if (*at_ == '\\') {
        const std::size_t known = kEscapes.find(at_[1]);
        if (known == std::string_view::npos) break;
        text += kEscaped[known];
        at_ += 2;
      } else if (*++at_ == '\'' && quote == '\'') {
        text += *at_++;
      } else {
        return text;
      }
    }
    give_up();
    return {};
  }

  /// Stops at the break that ends the scalar's last line of content.
  std::string block_scalar(int parent) {
    const bool folds = *at_++ == '>';
    const bool strips = *at_ == '-';
    at_ += strips ? 1 : 0;
    if (is_line_over()) at_ = line_end(at_);
    NextLine next = *at_ == '\n' ? next_line() : NextLine{end_, kNoIndent, 0};
    const int indent = next.indent;
    if (indent <= std::max(parent, 0) || next.blank_lines > 0) give_up();
    std::string text;
    bool was_indented = true;
    while (!gave_up_) {
      // Spaces past the indent make a line that looks blank a line of content.
      const char* line = next.indent == kNoIndent ? end_ : next.content - next.indent;
      const std::string_view gap(at_, line);
      if (gap.size() > next.blank_lines + 1 && gap.find(std::string(indent + 1, ' ')) != std::string_view::npos) {
        give_up();
      }
      if (gave_up_ || next.indent < indent) break;
      const bool is_indented = next.indent > indent;
      if (folds && !was_indented && !is_indented) {
        fold_onto(text, next);
      } else if (!text.empty()) {
        text.append(next.blank_lines + 1, '\n');
      }
      was_indented = is_indented;
      at_ = line_end(next.content);
      text.append(line + indent, at_);
      next = next_line();
    }
    if (!strips) text += '\n';
    return text;
  }

  std::string_view flow_plain_run() {
    const char* start = at_;
    while (!kFlowPlainStops.contains(*at_)) ++at_;
    const char* stop = at_;
    while (stop != start && stop[-1] == ' ') --stop;
    return {start, stop};
  }

  Value flow_node(int depth) {
    const char* start = at_ = after_spaces(at_);
    if (at_plain()) return placed(resolve_plain_scalar(flow_plain_run(), yaml_1_1_), start);
    return placed(at_quote() ? Value(quoted(false)) : flow_collection(depth), start);
  }

  Value flow_collection(int depth) {
    const bool is_map = *at_ == '{';
    if ((!is_map && *at_ != '[') || depth > kDeepestBlock) return give_up();
    const char close = is_map ? '}' : ']';
    const std::size_t first = is_map ? entries_.size() : items_.size();
    at_ = after_spaces(at_ + 1);
    while (*at_ != close && !gave_up_) {
      if (is_map) {
        const Origin slot = origin_of(at_);
        std::string name = key(true);
        entries_.push_back({std::move(name), flow_node(depth + 1)});
        entries_.back().value.set_slot(slot);
      } else {
        add_item(flow_node(depth + 1));
      }
      at_ = after_spaces(at_);
      if (*at_ == ',') {
        at_ = after_spaces(at_ + 1);
      } else if (*at_ != close) {
        give_up();
      }
    }
    at_ += gave_up_ ? 0 : 1;
    return is_map ? take_map(first) : take_list(first);
  }

  const char* begin_;
  const char* end_;
  const char* at_;
  /// The column of `at_` while it is at the start of a node.
  int indent_ = kNoIndent;
  bool gave_up_ = false;
  FileId file_;
  std::uint32_t base_offset_;
  bool yaml_1_1_;
  std::vector<Entry> entries_;
  List items_;
};

}  // namespace

std::optional<std::vector<Value>> try_parse_block_yaml(std::string_view text, FileId file, const YamlOptions& options,
                                                       std::uint32_t base_offset) {
  if (!text.ends_with('\n') || !has_only_ordinary_characters(text)) return std::nullopt;
  return BlockReader(text, file, options, base_offset).read_stream();
}

}  // namespace crosscheck::doc
