#include "flux/envsubst.h"

#include <re2/re2.h>

#include <algorithm>
#include <clocale>
#include <cwctype>
#include <vector>

#include "base/text.h"
#include "base/unicode.h"
#include "flux/glob.h"

namespace crosscheck::flux {
namespace {

constexpr int kMaxExpressionNesting = 200;
constexpr std::size_t kMaxExpandedBytes = std::size_t{64} << 20;
constexpr const char* kBadSubstitution = "bad substitution";

using Arguments = std::vector<std::string>;

std::string with_case(std::string_view value, bool is_upper, bool is_whole) {
  static const auto unicode = [] {
    auto* const usual = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    // Every macOS has this one.
    return usual != nullptr ? usual : newlocale(LC_CTYPE_MASK, "en_US.UTF-8", nullptr);
  }();
  std::string result;
  std::size_t at = 0;
  while (at < value.size() && (is_whole || at == 0)) {
    const wint_t letter = next_code_point(value, at);
    if (unicode == nullptr) {
      append_code_point(result, is_upper ? std::towupper(letter) : std::towlower(letter));
    } else {
      append_code_point(result, is_upper ? towupper_l(letter, unicode) : towlower_l(letter, unicode));
    }
  }
  return result.append(value.substr(at));
}

std::string reversed(std::string_view text) {
  std::string result(text.size(), ' ');
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at;
    next_code_point(text, at);
    result.replace(text.size() - at, at - start, text.substr(start, at - start));
  }
  return result;
}

// An empty prefix never counts, so `${v#*}` drops one byte.
std::string without_prefix(const std::string& value, const std::string& pattern, bool is_longest) {
  for (std::size_t step = 0; step < value.size(); ++step) {
    const std::size_t length = is_longest ? value.size() - step : step + 1;
    if (matches_go_pattern(pattern, std::string_view(value).substr(0, length))) return value.substr(length);
  }
  return value;
}

std::optional<std::int64_t> go_integer(std::string_view text) {
  const std::optional<std::int64_t> number = parse_int(text.substr(text.starts_with('+') ? 1 : 0));
  constexpr std::int64_t kFar = std::int64_t{1} << 40;
  return number && !text.starts_with("+-") ? std::optional(std::clamp(*number, -kFar, kFar)) : std::nullopt;
}

// Nothing where Flux crashes.
std::optional<std::string> slice(const std::string& value, const Arguments& arguments) {
  const std::int64_t size = std::ssize(value);
  const std::optional<std::int64_t> start = go_integer(arguments[0]);
  const std::optional<std::int64_t> length = arguments.size() > 1 ? go_integer(arguments[1]) : size;
  if (!start || !length) return value;
  const std::int64_t from = *start < 0 ? std::max<std::int64_t>(size + *start, 0) : *start;
  if (from + *length >= size) return value.substr(std::min(from, size));
  return *length < 0 ? std::nullopt : std::optional(value.substr(from, *length));
}

std::string replaced(std::string value, std::string_view operation, const Arguments& arguments) {
  const std::string& from = arguments[0];
  const std::string to = arguments.size() > 1 ? arguments[1] : "";
  if (operation == "//" && !from.empty()) return replace_all(value, from, to);
  if (operation == "//") {
    std::string result = to;
    for (std::size_t at = 0; at < value.size();) {
      const std::size_t start = at;
      next_code_point(value, at);
      result.append(value, start, at - start).append(to);
    }
    return result;
  }
  const std::size_t at = operation == "/%" ? value.rfind(from) : value.find(from);
  const bool is_at_its_end = operation == "/#" ? at == 0 : at + from.size() == value.size();
  if (at == std::string::npos || (operation != "/" && (arguments.size() < 2 || !is_at_its_end))) return value;
  return value.replace(at, from.size(), to);
}

// Flux takes `:?` and `:+` for defaults too.
bool gives_default(std::string_view operation) {
  return operation == "=" || (operation.size() == 2 && operation[0] == ':');
}

std::optional<std::string> operate(const std::string& value, std::string_view operation, const Arguments& arguments) {
  if (gives_default(operation)) return value.empty() ? join(arguments, "") : value;
  if (operation == ":") return slice(value, arguments);
  if (operation.starts_with('/')) return replaced(value, operation, arguments);
  const bool is_doubled = operation.size() == 2;
  if (operation.empty() || (is_doubled && operation[0] != operation[1])) return value;
  if (operation[0] == ',' || operation[0] == '^') return with_case(value, operation[0] == '^', is_doubled);
  if (arguments.empty()) return std::to_string(value.size());
  if (operation[0] == '#') return without_prefix(value, arguments[0], is_doubled);
  return reversed(without_prefix(reversed(value), reversed(arguments[0]), is_doubled));
}

class Expander {
 public:
  Expander(std::string_view text, const Variables& variables, std::set<std::string>& undefined)
      : text_(text), variables_(variables), undefined_(undefined) {}

  std::string expand() {
    std::string result;
    for (std::size_t dollar = text_.find('$'); dollar != std::string_view::npos; dollar = text_.find('$', at_)) {
      result += text_.substr(at_, dollar - at_);
      at_ = outermost_ = dollar;
      if (take("${")) {
        result += read_expression();
      } else {
        result += '$';
        at_ += rest().starts_with("$$") ? 2 : 1;
      }
      check_size(result.size());
    }
    return result.append(rest());
  }

 private:
  std::string_view rest() const { return text_.substr(at_); }
  [[noreturn]] void fail(const char* why) const { throw BadExpression(why, outermost_); }

  void check_size(std::size_t bytes) const {
    if (bytes > kMaxExpandedBytes) fail("the result is larger than 64 MiB");
  }

  bool take(std::string_view mark) {
    const bool is_there = rest().starts_with(mark);
    if (is_there) at_ += mark.size();
    return is_there;
  }

  bool take_one_of(std::string_view marks) {
    const bool is_there = at_ < text_.size() && marks.find(text_[at_]) != std::string_view::npos;
    if (is_there) ++at_;
    return is_there;
  }

  std::string read_name() {
    static const RE2 kName(R"(([\pL\p{Nd}_]+))");
    re2::StringPiece input(rest().data(), rest().size());
    std::string name;
    RE2::Consume(&input, kName, &name);
    at_ += name.size();
    return name;
  }

  // One expression, or text up to the next one or to one of `ends`.
  std::string read_argument(std::string_view ends, bool has_escapes = false) {
    if (take("${")) return read_expression();
    std::string argument;
    while (at_ < text_.size() && !rest().starts_with("${")) {
      const std::string_view pair = rest().substr(0, 2);
      if (has_escapes && (pair == "$$" || pair == "\\/" || pair == "\\\\")) {
        ++at_;
      } else if (ends.find(text_[at_]) != std::string_view::npos) {
        break;
      }
      argument += text_[at_++];
    }
    if (argument.empty()) fail("unable to parse substitution within function");
    return argument;
  }

  void skip_separators(std::string_view mark) {
    if (!take(mark)) fail(kBadSubstitution);
    while (take(mark)) {
    }
  }

  std::string_view read_operation() {
    const std::size_t start = at_;
    if (take(":")) {
      // Flux loses its place at a wider character.
      if (at_ == text_.size() || static_cast<unsigned char>(text_[at_]) >= 0x80) fail(kBadSubstitution);
      take_one_of("=-?+");
    } else if (take("/")) {
      take_one_of("/#%");
    } else if (take_one_of(",^")) {
      take_one_of(",^");
    } else if (take_one_of("#%")) {
      take(text_.substr(start, 1));
    } else {
      take("=");
    }
    return text_.substr(start, at_ - start);
  }

  Arguments read_arguments(std::string_view operation) {
    Arguments arguments;
    const auto is_closed = [&] { return rest().starts_with('}'); };
    if (gives_default(operation)) {
      while (!is_closed()) arguments.push_back(read_argument("}"));
    } else if (operation == ":") {
      arguments.push_back(read_argument(":}"));
      if (is_closed()) return arguments;
      skip_separators(":");
      arguments.push_back(read_argument("}"));
    } else if (operation.starts_with('/')) {
      arguments.push_back(read_argument("/", true));
      skip_separators("/");
      if (!is_closed()) arguments.push_back(read_argument("}", true));
    } else if (operation.starts_with('#') || operation.starts_with('%')) {
      arguments.push_back(read_argument("}"));
    }
    return arguments;
  }

  // Just past its `${`.
  std::string read_expression() {
    if (++depth_ > kMaxExpressionNesting) fail("expressions are nested too deeply");
    const std::size_t start = at_ - 2;
    const bool is_length = take("#");
    const std::string name = read_name();
    if (name.empty()) fail(is_length ? kBadSubstitution : "unable to parse variable name");
    const std::string_view operation = is_length ? "#" : read_operation();
    const Arguments arguments = is_length ? Arguments() : read_arguments(operation);
    if (!take("}")) fail(operation.empty() ? "missing closing brace" : kBadSubstitution);
    --depth_;
    const auto found = variables_.find(name);
    if (found == variables_.end() && !gives_default(operation)) {
      undefined_.insert(name);
      return std::string(text_.substr(start, at_ - start));
    }
    const std::string value = found == variables_.end() ? "" : replace_all(found->second, "\n", "");
    if (operation == "//") check_size(value.size() * arguments.back().size());
    std::optional<std::string> result = operate(value, operation, arguments);
    if (!result) fail("the length of a substring is negative");
    return *std::move(result);
  }

  std::string_view text_;
  const Variables& variables_;
  std::set<std::string>& undefined_;
  std::size_t at_ = 0;
  std::size_t outermost_ = 0;
  int depth_ = 0;
};

}  // namespace

std::string substitute_text(std::string_view text, const Variables& variables, std::set<std::string>& undefined) {
  return Expander(text, variables, undefined).expand();
}

bool is_variable_name(std::string_view name) {
  static const RE2 kName("[A-Za-z_][A-Za-z0-9_]*");
  return RE2::FullMatch({name.data(), name.size()}, kName);
}

}  // namespace crosscheck::flux
