#include "kcl/stdlib/support/pattern_dialect.h"

#include <fmt/core.h>

#include <cctype>

#include "base/text.h"
#include "kcl/eval/runtime_error.h"

namespace crosscheck::kcl::stdlib {
namespace {

class DialectTranslator {
 public:
  explicit DialectTranslator(std::string_view pattern) : rest_(pattern) {}

  PortablePattern translate() {
    while (!rest_.empty()) {
      if (take("\\")) {
        escape();
      } else if (class_depth_ > 0) {
        class_member();
      } else if (take("[")) {
        open_class();
      } else if (rest_.starts_with("(*")) {
        fail("nothing to repeat");
      } else if (rest_.starts_with("(?<") && !rest_.starts_with("(?<=") && !rest_.starts_with("(?<!")) {
        replace("(?<", "(?P<");
      } else if (rest_.starts_with("{,") && has_upper_bound()) {
        replace("{,", "{0,");
      } else {
        copy(1);
      }
    }
    if (class_depth_ > 0) fail("a character class is not closed");
    return result_;
  }

 private:
  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  void replace(std::string_view prefix, std::string_view replacement) {
    if (take(prefix)) result_.text += replacement;
  }

  void copy(std::size_t count) { replace(rest_.substr(0, count), rest_.substr(0, count)); }

  bool has_upper_bound() const {
    const std::size_t end = rest_.find_first_not_of("0123456789", 2);
    return end != std::string_view::npos && rest_[end] == '}';
  }

  void open_class() {
    result_.text += '[';
    replace("^", "^");
    replace("]", "\\]");
    replace(":", "\\:");
    class_depth_ = 1;
  }

  void class_member() {
    if (rest_.starts_with("&&") || rest_.starts_with("~~") || rest_.starts_with("[^")) {
      throw LimitError("set operations in the character class of a regular expression are not supported");
    }
    if (const std::size_t end = rest_.find(":]"); rest_.starts_with("[:") && end != std::string_view::npos) {
      copy(end + 2);
    } else if (take("[")) {
      ++class_depth_;  // a class inside a class adds its members
    } else if (take("]")) {
      if (--class_depth_ == 0) result_.text += ']';
    } else {
      copy(1);
    }
  }

  void escape() {
    if (rest_.empty()) fail("it ends in a backslash");
    const char letter = rest_[0];
    const auto among = [&](std::string_view set) { return set.find(letter) != std::string_view::npos; };
    const bool in_class = class_depth_ > 0;
    rest_.remove_prefix(1);
    if (among("wWdDsSbB")) result_.has_unicode_classes = true;
    if (in_class && among("wWdDsS") && rest_.starts_with('-') && !rest_.starts_with("-]")) {
      fail("a range cannot start at a class; write \\- for a hyphen");
    }
    if (among("xuU")) return code_point(letter == 'x' ? 2 : letter == 'u' ? 4 : 8);
    if (among("hs")) {
      const std::string_view members = letter == 'h' ? "0-9A-Fa-f" : "\\x0B\\s";
      result_.text += in_class ? std::string(members) : fmt::format("[{}]", members);
    } else if (among("evH")) {
      result_.text += letter == 'e' ? "\\x1B" : letter == 'v' ? "\\x0B" : "[^0-9A-Fa-f]";
    } else if (std::isalpha(static_cast<unsigned char>(letter)) != 0 && !among("afnrtwWdDSbBAzpPkKG")) {
      fail(fmt::format("\\{} is not an escape", letter));
    } else {
      result_.text += {'\\', letter};
    }
  }

  void code_point(std::size_t size) {
    const bool braced = take("{");
    const std::string_view digits = rest_.substr(0, braced ? rest_.find('}') : size);
    rest_.remove_prefix(digits.size());
    if (!parse_int(digits, 16) || (braced ? !take("}") : digits.size() != size))
      fail("a hexadecimal escape is invalid");
    result_.text += fmt::format("\\x{{{}}}", digits);
  }

  std::string_view rest_;
  PortablePattern result_;
  int class_depth_ = 0;
};

}  // namespace

PortablePattern to_portable_pattern(std::string_view pattern) { return DialectTranslator(pattern).translate(); }

}  // namespace crosscheck::kcl::stdlib
