// The engine prints with a Rust port of libyaml, which differs from the C library (it leaves characters past U+FFFF
// as they are), with no line folding and with quoting rules of its own.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/byte_set.h"
#include "base/text.h"
#include "base/unicode.h"
#include "kcl/output/numbers.h"
#include "kcl/output/plan.h"
#include "kcl/output/writers.h"

namespace crosscheck::kcl {
namespace {

constexpr std::size_t kMaxSimpleKeyBytes = 128;

bool is_yaml_break(char32_t c) { return c == '\n' || c == '\r' || c == 0x85 || c == 0x2028 || c == 0x2029; }

bool is_yaml_printable(char32_t c) {
  return c == '\n' || (c >= 0x20 && c <= 0x7E) || (c >= 0xA0 && c <= 0xFFFD && c != 0xFEFF) || c > 0xFFFF;
}

constexpr ByteSet kStartsWord("yYnNoOtTfF~");
constexpr ByteSet kIndicators("#,[]{}&*!|>'\"%@` ");

/// Whether the byte is a whole character that no style minds, whatever stands beside it.
bool is_unremarkable(char c) { return c >= '$' && c <= '~'; }

/// Whether some YAML reader might take the text for a number, a boolean or null.
bool is_ambiguous(std::string_view text) {
  static constexpr std::array<std::string_view, 12> kWords = {"y",    "yes",   "n",    "no",  "on", "off",
                                                              "true", "false", "null", "nil", "~",  "nan"};
  if (text.empty() || (text[0] >= '0' && text[0] <= '9') || text[0] == '-' || text[0] == '.' || text[0] == '+') {
    return true;
  }
  if (text.size() > 5 || !kStartsWord.contains(text[0])) return false;
  return std::any_of(kWords.begin(), kWords.end(),
                     [&](std::string_view word) { return equal_ignoring_case(text, word); });
}

/// The styles that can hold a text.
struct ScalarStyles {
  explicit ScalarStyles(std::string_view text) {
    plain = !is_ambiguous(text) && !kIndicators.contains(text[0]) && text != "?" && !text.starts_with("? ") &&
            !text.ends_with(':') && !text.ends_with(' ');
    literal = !text.ends_with(' ');
    char32_t previous = 0;
    for (std::size_t position = 0; position < text.size();) {
      const std::size_t start = position;
      while (position < text.size() && is_unremarkable(text[position])) ++position;
      if (position == text.size()) break;
      if (position > start) previous = static_cast<unsigned char>(text[position - 1]);
      const char32_t c = next_code_point(text, position);
      note(std::exchange(previous, c), c);
    }
  }

  void note(char32_t previous, char32_t c) {
    if ((previous == ':' && c == ' ') || (previous == ' ' && c == '#')) plain = false;
    if (is_yaml_break(c)) {
      multiline = true;
      plain = false;
    }
    if (c == ' ' && is_yaml_break(previous)) single_quoted = false;
    if (!is_yaml_printable(c) || (previous == ' ' && is_yaml_break(c))) plain = single_quoted = literal = false;
  }

  bool plain = true;
  bool single_quoted = true;
  bool literal = true;
  bool multiline = false;
};

class YamlWriter {
 public:
  explicit YamlWriter(const DataFilter& filter) : walk_(filter) {}

  std::string write(const Value& document) && {
    node(document, document.is_collection() ? 0 : 2, 0);
    start_line(0);
    return std::move(out_);
  }

 private:
  void start_line(std::size_t indent) {
    if (!std::exchange(after_break_, false)) out_ += '\n';
    out_.append(indent, ' ');
    check_output_size(out_.size());
  }

  /// Writes from the current column; any further lines start at `indent`.
  void node(const Value& value, std::size_t indent, int depth) {
    if (value.is_string()) return string(value.as_string(), ScalarStyles(value.as_string()), indent);
    if (value.is_collection()) return collection(value, {walk_, value, depth}, indent, depth);
    const doc::Value scalar = walk_.scalar(value);
    if (scalar.is_float()) {
      out_ += data_float(scalar.as_double());
    } else if (scalar.is_int()) {
      out_ += std::to_string(scalar.as_int());
    } else {
      out_ += scalar.is_null() ? "null" : scalar.as_bool() ? "true" : "false";
    }
  }

  void collection(const Value& value, const DataWalk::Members& members, std::size_t indent, int depth) {
    if (members.size() == 0) out_ += value.is_list() ? "[]" : "{}";
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (i > 0) start_line(indent);
      if (value.is_list()) {
        out_ += "- ";
        node(members[i].value, indent + 2, depth + 1);
      } else {
        entry(members[i], indent, depth + 1);
      }
    }
  }

  void entry(const DataWalk::Member& member, std::size_t indent, int depth) {
    const ScalarStyles styles(member.key);
    const bool simple = !styles.multiline && member.key.size() <= kMaxSimpleKeyBytes;
    if (!simple) out_ += "? ";
    string(member.key, styles, indent + 2);
    if (!simple) start_line(indent);
    out_ += ':';
    if (!simple || !member.value.is_collection()) {
      out_ += ' ';
      return node(member.value, indent + 2, depth);
    }
    const DataWalk::Members members(walk_, member.value, depth);
    const std::size_t inner = member.value.is_list() ? indent : indent + 2;
    if (members.size() == 0) {
      out_ += ' ';
    } else {
      start_line(inner);
    }
    collection(member.value, members, inner, depth);
  }

  void string(std::string_view text, const ScalarStyles& styles, std::size_t indent) {
    const bool has_newline = styles.multiline && has_substring(text, "\n");
    if (styles.plain) {
      out_ += text;
    } else if (has_newline && styles.literal) {
      literal(text, indent);
    } else if (!has_newline && styles.single_quoted) {
      out_ += '\'';
      lines(replace_all(text, "'", "''") + '\'', indent);
    } else {
      double_quoted(text);
    }
  }

  void literal(std::string_view text, std::size_t indent) {
    std::size_t position = 0;
    const char32_t first = next_code_point(text, position);
    char32_t before_last = '\n';
    char32_t last = first;
    while (position < text.size()) before_last = std::exchange(last, next_code_point(text, position));
    out_ += first == ' ' || is_yaml_break(first) ? "|2" : "|";
    out_ += !is_yaml_break(last) ? "-\n" : is_yaml_break(before_last) ? "+\n" : "\n";
    after_break_ = true;
    lines(text, indent);
  }

  /// Copies the text, indenting each line that is not empty.
  void lines(std::string_view text, std::size_t indent) {
    for (std::size_t position = 0; position < text.size();) {
      const std::size_t start = position;
      if (is_yaml_break(next_code_point(text, position))) {
        after_break_ = true;
      } else if (after_break_) {
        start_line(indent);
      }
      while (!after_break_ && position < text.size() && text[position] >= ' ' && text[position] <= '~') ++position;
      out_ += text.substr(start, position - start);
    }
  }

  void double_quoted(std::string_view text) {
    static constexpr std::u32string_view kEscaped = U"\a\b\t\n\v\f\r\x1B\"\\\x85\u2028\u2029";
    static constexpr std::string_view kLetters = "abtnvfre\"\\NLP";
    out_ += '"';
    for (std::size_t position = 0; position < text.size();) {
      const char32_t c = next_code_point(text, position);
      if (const std::size_t known = kEscaped.find(c); known != std::u32string_view::npos || c == 0) {
        out_ += '\\';
        out_ += c == 0 ? '0' : kLetters[known];
      } else if (is_yaml_printable(c)) {
        append_code_point(out_, c);
      } else {
        const auto code = static_cast<unsigned>(c);
        out_ += c <= 0xFF ? fmt::format("\\x{:02X}", code) : fmt::format("\\u{:04X}", code);
      }
    }
    out_ += '"';
  }

  DataWalk walk_;
  std::string out_;
  /// A scalar has just ended its own line.
  bool after_break_ = false;
};

}  // namespace

std::string write_yaml(const Value& value, const DataFilter& filter) { return YamlWriter(filter).write(value); }

}  // namespace crosscheck::kcl
