#include "secrets/source_lines.h"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/ascii.h"
#include "base/byte_set.h"
#include "base/text.h"
#include "secrets/harmless.h"
#include "secrets/names.h"
#include "secrets/secret_text.h"

namespace crosscheck::secrets {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
/// Of a token or a generated key.
constexpr std::size_t kShortestKey = 16;

bool is_key_character(char c) { return is_alphanumeric(c) || c == '_' || c == '-' || c == '.'; }
bool is_quote(char c) { return c == '"' || c == '\''; }
bool ends_word(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '`' || is_quote(c); }

// A constant of the language, a type, a small number, or what a template fills in.
bool tells_nothing(std::string_view value) {
  for (const std::string_view word : {"true", "false", "null", "none", "~", "str", "int", "bool"}) {
    if (equal_ignoring_case(value, word)) return true;
  }
  return value.empty() || (value.size() < 4 && parse_int(value)) || value.starts_with("${") || value.starts_with("{{");
}

// What stands between the quote at `at` and the one that closes it, or the end of the line.
std::string_view quoted_at(std::string_view line, std::size_t at) {
  std::size_t end = at + 1;
  while (end < line.size() && line[end] != line[at]) end += line[end] == '\\' ? 2 : 1;
  return line.substr(at + 1, end - at - 1);
}

// Whether a literal after `code` is the key in `x.get("key")` or the path in `get(x, "path")`.
bool is_looked_up(std::string_view code) {
  const std::size_t call = code.rfind("get(");
  return call != kNone && code.find_first_of("\"')", call) == kNone;
}

/// `key: value` or `key = value`.
struct Pair {
  std::string_view key;
  std::string_view rest;  ///< From the value to the end of the line.
  bool is_assignment = false;
  bool is_spaced = false;
};

// The pair whose sign is at `at`.
std::optional<Pair> pair_at(std::string_view line, std::size_t at) {
  const char after = at + 1 < line.size() ? line[at + 1] : ' ';
  std::size_t end = at;
  while (end > 0 && line[end - 1] == ' ') --end;
  const bool is_spaced = end < at;
  const bool is_quoted = end > 0 && is_quote(line[end - 1]);
  if (line[at] == '=' ? after == '=' : after != ' ' && after != '\t' && !is_quoted && !is_quote(after))
    return std::nullopt;
  if (is_quoted) end -= end > 1 && line[end - 2] == '\\' ? 2 : 1;
  if (end > 0 && line[end - 1] == '?') --end;
  std::size_t start = end;
  while (start > 0 && is_key_character(line[start - 1])) --start;
  if (start == end) return std::nullopt;
  return Pair{line.substr(start, end - start), trim(line.substr(at + 1)), line[at] == '=', is_spaced};
}

class LineScanner {
 public:
  LineScanner(std::string_view text, Syntax syntax) : syntax_(syntax) {
    // In kubectl's output the kind comes after the data.
    is_in_secret_ = has_substring(text, "kind: Secret") || has_substring(text, "\"Secret\"");
    for (const std::string_view line : split(text, '\n')) scan_line(line.substr(0, line.find_last_not_of(" \r") + 1));
    std::sort(found_.begin(), found_.end(), [](std::string_view a, std::string_view b) { return a.data() < b.data(); });
  }

  std::vector<std::string_view> found() && { return std::move(found_); }

 private:
  /// What the lines under a key are.
  enum class Block : std::uint8_t {
    kText,    ///< All one secret.
    kValues,  ///< Pairs whose values are secret.
    kItems,   ///< Secret scalars, or the fields of something that only has a secret's name, such as its schema.
  };

  struct Opened {
    std::size_t indent;
    Block block;
  };

  bool is_secret(std::string_view name) {
    const auto [known, is_new] = secret_names_.try_emplace(name);
    if (is_new) known->second = is_secret_name(name);
    return known->second;
  }

  void hide(std::string_view value) {
    if (!tells_nothing(trim(value))) found_.push_back(value);
  }

  void scan_line(std::string_view line) {
    static constexpr ByteSet kIndents(" \t-+");
    static constexpr ByteSet kSigns("{}[]:=");
    std::size_t indent = 0;
    while (indent < line.size() && kIndents.contains(line[indent])) ++indent;
    if (indent == line.size()) return;
    if (!closing_quotes_.empty()) return hide_until_closed(line.substr(indent));
    while (!opened_.empty() && indent <= opened_.back().indent) opened_.pop_back();
    const std::optional<Block> block = opened_.empty() ? std::nullopt : std::optional(opened_.back().block);
    if (block == Block::kText) return hide(line.substr(indent));
    int depth = 0;
    std::optional<int> values_depth;
    bool has_pair = false;
    for (std::size_t at = indent; at < line.size(); ++at) {
      const char c = line[at];
      if (!kSigns.contains(c)) continue;
      if (c == '{' || c == '[') ++depth;
      if ((c == '}' || c == ']') && --depth == values_depth) values_depth.reset();
      if (c != ':' && c != '=') continue;
      const std::optional<Pair> pair = pair_at(line, at);
      if (!pair) continue;
      has_pair = true;
      const bool is_data = pair->key == "stringData" || (pair->key == "data" && is_in_secret_);
      if (is_data && !values_depth) values_depth = depth;
      if (is_data) opened_.push_back({indent, Block::kValues});
      const bool is_field = block == Block::kItems && (pair->key == "default" || pair->key == "value");
      const bool is_value = !is_data && (values_depth || block == Block::kValues);
      if (is_value || is_field || is_secret(pair->key)) hide_value(*pair, depth > 0, indent, is_value);
      note_neighbours(*pair, depth > 0, indent);
    }
    if (block && !has_pair) hide_scalar({.rest = line.substr(indent)}, false);
  }

  // A variable is a name and a value, in either order.
  void note_neighbours(const Pair& pair, bool is_in_flow, std::size_t indent) {
    const bool is_name = pair.key == "name" || pair.key == "key";
    if (!is_name && pair.key != "kind" && pair.key != "value") {
      neighbour_.reset();
      return;
    }
    const std::string_view word = first_word(pair.rest);
    if (pair.key == "kind") is_in_secret_ = word == "Secret";
    const std::optional<Pair> before = std::exchange(neighbour_, pair);
    if (!before || pair.key == "kind" || before->key == "kind" || (before->key == "value") != is_name) return;
    if (is_secret(is_name ? word : first_word(before->rest)))
      hide_value(is_name ? *before : pair, is_in_flow, indent, true);
    neighbour_.reset();
  }

  static std::string_view first_word(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of("\\\"'"), text.size()));
    return text.substr(0, std::find_if_not(text.begin(), text.end(), is_key_character) - text.begin());
  }

  void hide_value(const Pair& pair, bool is_in_flow, std::size_t indent, bool is_surely_secret) {
    const std::string_view rest = pair.rest;
    const bool starts_text = rest.size() <= 3 && (rest.starts_with('|') || rest.starts_with('>'));
    const std::string_view unprefixed = rest.substr(rest.starts_with('r') ? 1 : 0);
    if (unprefixed.starts_with(R"(""")") || unprefixed.starts_with("'''")) {
      closing_quotes_ = unprefixed.substr(0, 3);
      hide_until_closed(unprefixed.substr(3));
    } else if (starts_text || rest.empty() || rest == "[") {
      const bool is_text = starts_text || (rest.empty() && is_surely_secret);
      opened_.push_back({indent, is_text ? Block::kText : Block::kItems});
    } else if (!rest.starts_with('{')) {
      hide_scalar(pair, is_in_flow);
    }
  }

  void hide_until_closed(std::string_view text) {
    const std::size_t end = text.find(closing_quotes_);
    hide(text.substr(0, end));
    if (end != kNone) closing_quotes_ = {};
  }

  void hide_scalar(const Pair& pair, bool is_in_flow) {
    const std::string_view rest = pair.rest.substr(pair.rest.starts_with("\\\"") ? 1 : 0);
    if (rest.empty()) return;
    if (is_quote(rest[0])) return hide(quoted_at(rest, 0));
    const bool is_code = pair.is_assignment ? pair.is_spaced : syntax_ == Syntax::kKcl;
    if (is_code) return hide_literals(rest);
    if (pair.is_assignment) return hide(rest.substr(0, rest.find_first_of(" \t\"';&")));
    if (rest.starts_with('[')) {
      for (const std::string_view item : split(rest.substr(1, rest.find(']') - 1), ',')) hide(trim(item));
      return;
    }
    hide(trim(rest.substr(0, std::min(rest.find(" #"), is_in_flow ? rest.find_first_of(",}]") : kNone))));
  }

  // As in `given or "fallback"`. What stands in brackets is a key, and a text with `{}` is a pattern.
  void hide_literals(std::string_view code) {
    int depth = 0;
    for (std::size_t at = code.starts_with('[') ? 1 : 0; at < code.size() && depth >= 0; ++at) {
      const char c = code[at];
      if (c == '#' || c == '{' || (c == ',' && depth == 0 && !code.starts_with('['))) return;
      depth += c == '[' ? 1 : c == ']' || c == '}' ? -1 : 0;
      if (!is_quote(c)) continue;
      const std::string_view literal = quoted_at(code, at);
      if (depth == 0 && !is_looked_up(code.substr(0, at)) && !has_substring(literal, "{}")) hide(literal);
      at += literal.size() + 1;
    }
  }

  Syntax syntax_;
  bool is_in_secret_ = false;
  std::vector<Opened> opened_;
  std::string_view closing_quotes_;  ///< Of the secret string of several lines that is open.
  std::optional<Pair> neighbour_;
  std::unordered_map<std::string_view, bool> secret_names_;
  std::vector<std::string_view> found_;
};

// Tokens are long, and have digits.
bool may_be_token(std::string_view word) {
  if (word.starts_with("xox") || word.starts_with("glpat-")) return true;
  if (word.size() < kShortestKey) return false;
  std::size_t run = 0;
  bool has_digit = false;
  for (const char c : word) {
    run = is_key_character(c) ? run + 1 : 0;
    has_digit = run > 0 && (has_digit || (c >= '0' && c <= '9'));
    if (run >= kShortestKey && has_digit && std::any_of(word.begin(), word.end(), [](char other) {
          return other == '_' || (other >= 'A' && other <= 'Z');
        }))
      return true;
  }
  return false;
}

bool is_base64_character(char c) { return (is_key_character(c) && c != '.') || c == '+' || c == '/' || c == '='; }

// Names and paths have short random parts too, and the names of generated types have digits.
bool has_shape_of_key(std::string_view run) {
  if (run.size() < kShortestKey || run.starts_with('/') || run.find_first_of("0123456789") == kNone) return false;
  const auto class_of = [](char c) { return c >= 'a' && c <= 'z' ? 'a' : c >= 'A' && c <= 'Z' ? 'A' : '0'; };
  std::size_t unbroken = 1;
  std::size_t longest = 0;
  std::size_t turns = 0;
  for (std::size_t at = 1; at < run.size(); ++at) {
    unbroken = std::isalnum(static_cast<unsigned char>(run[at])) != 0 ? unbroken + 1 : 0;
    longest = std::max(longest, unbroken);
    const char before = class_of(run[at - 1]);
    const char now = class_of(run[at]);
    turns += before != now && !(before == 'A' && now == 'a') ? 1 : 0;
  }
  const bool has_api_version = has_substring(run, "alpha") || has_substring(run, "beta");
  return (longest >= kShortestKey || run.ends_with('=')) && turns * 4 >= run.size() && !has_api_version;
}

// A whole word that reads as a generated key is hidden under any name, as it is in a resource.
std::optional<std::string_view> generated_key(std::string_view word) {
  if (word.size() < kShortestKey) return std::nullopt;
  word = word.substr(0, word.find_last_not_of(",;)]}\\") + 1);
  const std::size_t sign = word.substr(0, word.find_last_not_of('=') + 1).find_last_of("=([{");
  word.remove_prefix(sign + 1);
  const bool is_key = std::all_of(word.begin(), word.end(), is_base64_character) && has_shape_of_key(word);
  return is_key && !is_harmless(word, Role::kLabel) ? std::optional(word) : std::nullopt;
}

}  // namespace

std::vector<std::string_view> named_secrets(std::string_view text, Syntax syntax) {
  return LineScanner(text, syntax).found();
}

std::vector<std::string_view> shaped_secrets(std::string_view text) {
  if (has_substring(text, "PRIVATE KEY")) return secrets_by_shape(text);
  // Word by word, since prose and code are full of `token = x`. Most words are spared the patterns.
  std::vector<std::string_view> secrets;
  for (std::size_t start = 0; start < text.size();) {
    std::size_t end = start;
    bool has_colon = false;
    for (; end < text.size() && !ends_word(text[end]); ++end) has_colon |= text[end] == ':';
    const std::string_view word = text.substr(start, end - start);
    const bool is_address =
        has_colon && (has_substring(word, "@") || (has_substring(word, "?") && has_substring(word, "=")));
    if (is_address || may_be_token(word)) {
      for (const std::string_view secret : secrets_by_shape(word)) secrets.push_back(secret);
    }
    if (const std::optional<std::string_view> key = generated_key(word)) secrets.push_back(*key);
    start = end + 1;
  }
  return secrets;
}

}  // namespace crosscheck::secrets
