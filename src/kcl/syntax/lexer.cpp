#include "kcl/syntax/lexer.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kcl/syntax/ast.h"
#include "kcl/syntax/parser.h"
#include "kcl/syntax/token.h"

namespace crosscheck::kcl::syntax {
namespace {

struct Spelling {
  std::string_view text;
  TokenKind kind;
};

// clang-format off
constexpr std::array<Spelling, 27> kKeywords = {{
    {"as", TokenKind::kAs}, {"if", TokenKind::kIf}, {"in", TokenKind::kIn},
    {"is", TokenKind::kIs}, {"or", TokenKind::kOr}, {"all", TokenKind::kAll},
    {"and", TokenKind::kAnd}, {"any", TokenKind::kAny}, {"for", TokenKind::kFor},
    {"map", TokenKind::kMap}, {"not", TokenKind::kNot}, {"None", TokenKind::kNone},
    {"True", TokenKind::kTrue}, {"elif", TokenKind::kElif}, {"else", TokenKind::kElse},
    {"rule", TokenKind::kRule}, {"type", TokenKind::kType}, {"False", TokenKind::kFalse},
    {"check", TokenKind::kCheck}, {"mixin", TokenKind::kMixin}, {"assert", TokenKind::kAssert},
    {"filter", TokenKind::kFilter}, {"import", TokenKind::kImport}, {"lambda", TokenKind::kLambda},
    {"schema", TokenKind::kSchema}, {"protocol", TokenKind::kProtocol}, {"Undefined", TokenKind::kUndefined},
}};
// clang-format on

/// Where the keywords of each length start in `kKeywords`, which is sorted by length.
constexpr auto index_keywords() {
  std::array<std::size_t, kKeywords.back().text.size() + 2> first{};
  for (std::size_t length = 0; length < first.size(); ++length) {
    for (const Spelling& keyword : kKeywords) first[length] += keyword.text.size() < length ? 1U : 0U;
  }
  return first;
}

TokenKind word_kind(std::string_view word) {
  static constexpr auto kFirstOfLength = index_keywords();
  if (word.size() + 1 >= kFirstOfLength.size()) return TokenKind::kName;
  for (std::size_t i = kFirstOfLength[word.size()]; i < kFirstOfLength[word.size() + 1]; ++i) {
    if (kKeywords[i].text[0] == word[0] && kKeywords[i].text == word) return kKeywords[i].kind;
  }
  return TokenKind::kName;
}

constexpr bool is_decimal(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_hexadecimal(char c) { return is_decimal(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); }
constexpr bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

struct CodePoint {
  std::int32_t value = 0;
  std::uint32_t size = 1;

  [[nodiscard]] bool starts_name() const {
    const utf8proc_category_t category = utf8proc_category(value);
    return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) || category == UTF8PROC_CATEGORY_NL;
  }
  [[nodiscard]] bool continues_name() const {
    const utf8proc_category_t category = utf8proc_category(value);
    return starts_name() || category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC ||
           category == UTF8PROC_CATEGORY_ND || category == UTF8PROC_CATEGORY_PC;
  }
  [[nodiscard]] bool is_blank() const {
    return value == 0x85 || value == 0x200E || value == 0x200F || value == 0x2028 || value == 0x2029;
  }
};

struct Indentation {
  std::uint32_t tabs = 0;
  std::uint32_t spaces = 0;

  [[nodiscard]] bool covers(const Indentation& other) const { return tabs >= other.tabs && spaces >= other.spaces; }
  bool operator==(const Indentation&) const = default;
};

class Lexer {
 public:
  Lexer(ast::Module& module, std::uint32_t begin, std::uint32_t end, CommentMode comments)
      : module_(module), text_(module.text.substr(0, end)), at_(begin), comments_(comments) {
    constexpr std::size_t kTypicalBytesPerToken = 8;
    tokens_.reserve((end - begin) / kTypicalBytesPerToken + 4);
  }

  std::vector<Token> run() && {
    while (at_ < text_.size()) next();
    start_ = at_;
    if (!at_line_start_) emit(kNewline);
    for (; levels_.size() > 1; levels_.pop_back()) emit(kDedent);
    if (tokens_.empty() || tokens_.back().kind != kNewline) emit(kNewline);
    emit(kEof);
    return std::move(tokens_);
  }

 private:
  using enum TokenKind;

  [[nodiscard]] char peek(std::uint32_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  bool eat(char c) {
    if (peek() != c) return false;
    ++at_;
    return true;
  }
  [[nodiscard]] CodePoint code_point(std::uint32_t offset) const {
    CodePoint point;
    const utf8proc_ssize_t size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text_.data()) + offset,
                                                   static_cast<utf8proc_ssize_t>(text_.size() - offset), &point.value);
    point.size = static_cast<std::uint32_t>(std::max<utf8proc_ssize_t>(size, 1));
    return point;
  }
  [[nodiscard]] bool name_starts(std::uint32_t ahead = 0) const {
    const char c = peek(ahead);
    return is_ascii(c) ? is_ascii_letter(c) : code_point(at_ + ahead).starts_name();
  }
  [[nodiscard]] std::string_view spelling() const { return text_.substr(start_, at_ - start_); }
  void emit(TokenKind kind) { tokens_.push_back({kind, start_, at_}); }
  void error(std::string message) {
    if (module_.errors.size() < kMaxSyntaxErrors) {
      module_.errors.push_back({std::move(message), start_, at_});
    }
  }

  void next() {
    start_ = at_;
    const char c = text_[at_];
    if (c == ' ' || c == '\t' || c == '\r' || c == '\v' || c == '\f') {
      ++at_;
    } else if (c == '\n') {
      ++at_;
      emit(kNewline);
      start_line();
    } else if (c == '#') {
      comment();
    } else if (c == '"' || c == '\'' || ((c == 'r' || c == 'R') && (peek(1) == '"' || peek(1) == '\''))) {
      string();
    } else if (name_starts() || (c == '$' && name_starts(1))) {
      eat('$');
      skip_name();
      emit(word_kind(spelling()));
    } else if (is_decimal(c)) {
      const TokenKind kind = number();
      if (name_starts()) skip_name();
      emit(kind);
    } else {
      punctuation();
    }
  }

  void skip_name() {
    while (true) {
      const char c = peek();
      if (is_ascii_letter(c) || is_decimal(c)) {
        ++at_;
      } else if (!is_ascii(c) && code_point(at_).continues_name()) {
        at_ += code_point(at_).size;
      } else {
        return;
      }
    }
  }

  void start_line() {
    Indentation indentation;
    for (;; ++at_) {
      if (peek() == ' ') {
        ++indentation.spaces;
      } else if (peek() == '\t') {
        ++indentation.tabs;
      } else {
        break;
      }
    }
    at_line_start_ = at_ == text_.size() || peek() == '\n' || peek() == '#' || (peek() == '\r' && peek(1) == '\n');
    start_ = at_;
    if (!at_line_start_) change_level(indentation);
  }

  void change_level(const Indentation& indentation) {
    if (indentation == levels_.back()) return;
    if (indentation.covers(levels_.back())) {
      levels_.push_back(indentation);
      emit(kIndent);
      return;
    }
    while (indentation != levels_.back()) {
      if (!levels_.back().covers(indentation)) {
        error("this line mixes tabs and spaces differently from the lines above");
        return;
      }
      const Indentation& outer = levels_[levels_.size() - 2];
      if (indentation != outer && indentation.covers(outer)) {
        emit(indentation.spaces == outer.spaces ? kDedent : kMisalignedDedent);
        return;
      }
      levels_.pop_back();
      emit(kDedent);
    }
  }

  void comment() {
    at_ = static_cast<std::uint32_t>(std::min(text_.find('\n', at_), text_.size()));
    if (at_ < text_.size() && text_[at_ - 1] == '\r') --at_;
    if (comments_ == CommentMode::kAsTokens) {
      emit(kComment);
    } else {
      module_.comments.push_back({spelling(), start_, at_});
    }
  }

  void string() {
    if (peek() == 'r' || peek() == 'R') ++at_;
    const char quote = text_[at_++];
    const bool is_long = peek() == quote && peek(1) == quote;
    if (is_long) at_ += 2;
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (!is_long && (c == '\n' || c == '\r')) break;
      ++at_;
      if (c == '\\') {
        if (peek() == '\\' || peek() == quote) ++at_;
      } else if (c == quote && (!is_long || (peek() == quote && peek(1) == quote))) {
        if (is_long) at_ += 2;
        emit(kString);
        return;
      }
    }
    error("this string is not closed");
    // A name stands in for the string, so that the parser reports nothing more about it.
    emit(kName);
  }

  void skip_digits(bool (*is_digit)(char)) {
    while (is_digit(peek()) || peek() == '_') ++at_;
  }

  // Finds where a number ends. Whether it is well formed is for `read_number` to say.
  TokenKind number() {
    if (peek() == '0' && (peek(1) == 'x' || peek(1) == 'o' || peek(1) == 'b')) {
      const bool is_hex = peek(1) == 'x';
      at_ += 2;
      skip_digits(is_hex ? is_hexadecimal : is_decimal);
    } else {
      skip_digits(is_decimal);
    }
    TokenKind kind = kInt;
    if (peek() == '.' && peek(1) != '.' && !name_starts(1)) {
      ++at_;
      kind = kFloat;
      if (!is_decimal(peek())) return kind;
      skip_digits(is_decimal);
    }
    if (eat('e') || eat('E')) {
      if (!eat('+')) eat('-');
      skip_digits(is_decimal);
      kind = kFloat;
    }
    return kind;
  }

  void arithmetic(TokenKind kind) {
    constexpr int kToAssignment = static_cast<int>(kPlusAssign) - static_cast<int>(kPlus);
    emit(eat('=') ? static_cast<TokenKind>(static_cast<int>(kind) + kToAssignment) : kind);
  }

  void open(TokenKind opener, TokenKind closer) {
    emit(opener);
    brackets_.push_back({closer, start_, at_});
  }

  void close(TokenKind closer) {
    if (brackets_.empty()) {
      error(fmt::format("'{}' closes nothing", spelling()));
      return;
    }
    const Token expected = brackets_.back();
    brackets_.pop_back();
    if (expected.kind != closer) {
      error(fmt::format("'{}' does not match the open '{}'", spelling(), text_[expected.begin]));
    }
    emit(expected.kind);
  }

  void greater() {
    if (eat('>')) {
      arithmetic(kShiftRight);
    } else if (eat('=')) {
      emit(kGtE);
    } else if (!tokens_.empty() && tokens_.back().kind == kMinus) {
      tokens_.back().kind = kArrow;
      tokens_.back().end = at_;
    } else {
      emit(kGt);
    }
  }

  void less() {
    if (eat('<')) {
      arithmetic(kShiftLeft);
    } else {
      emit(eat('=') ? kLtE : kLt);
    }
  }

  void dot() {
    const bool is_ellipsis = peek() == '.' && peek(1) == '.';
    if (is_ellipsis) at_ += 2;
    emit(is_ellipsis ? kEllipsis : kDot);
  }

  void bang() {
    if (eat('=')) {
      emit(kNotEq);
    } else {
      error("'!' is not an operator in KCL; write 'not'");
      emit(kNot);
    }
  }

  void backslash() {
    if (peek() == '\r' && peek(1) == '\n') ++at_;
    if (!eat('\n') && at_ < text_.size()) error("nothing may follow a '\\' that continues a line");
  }

  void stray_character() {
    const CodePoint point = code_point(start_);
    at_ = start_ + point.size;
    if (point.is_blank()) return;
    if (point.value > ' ' && point.value < 0x7F) {
      error(fmt::format("unexpected character '{}'", spelling()));
    } else {
      error(fmt::format("unexpected character U+{:04X}", point.value));
    }
  }

  void punctuation() {
    // clang-format off
    switch (text_[at_++]) {
      case '(': open(kOpenParen, kCloseParen); break;
      case '[': open(kOpenBracket, kCloseBracket); break;
      case '{': open(kOpenBrace, kCloseBrace); break;
      case ')': close(kCloseParen); break;
      case ']': close(kCloseBracket); break;
      case '}': close(kCloseBrace); break;
      case ',': emit(kComma); break;
      case ':': emit(kColon); break;
      case '?': emit(kQuestion); break;
      case '@': emit(kAt); break;
      case '$': emit(kDollar); break;
      case '~': emit(kTilde); break;
      case '=': emit(eat('=') ? kEq : kAssign); break;
      case '+': arithmetic(kPlus); break;
      case '-': arithmetic(kMinus); break;
      case '*': arithmetic(eat('*') ? kStarStar : kStar); break;
      case '/': arithmetic(eat('/') ? kSlashSlash : kSlash); break;
      case '%': arithmetic(kPercent); break;
      case '^': arithmetic(kCaret); break;
      case '&': arithmetic(kAmpersand); break;
      case '|': arithmetic(kPipe); break;
      case '<': less(); break;
      case '>': greater(); break;
      case '.': dot(); break;
      case '!': bang(); break;
      case '\\': backslash(); break;
      case ';': error("KCL has no ';'; put each statement on its own line"); break;
      default: stray_character();
    }
    // clang-format on
  }

  ast::Module& module_;
  std::string_view text_;
  std::uint32_t at_;
  std::uint32_t start_ = 0;
  CommentMode comments_;
  /// False at first: the official lexer ignores the indentation of line 1.
  bool at_line_start_ = false;
  std::vector<Token> tokens_;
  std::vector<Indentation> levels_ = {Indentation{}};
  /// The open brackets: where each is, and the kind of token that closes it.
  std::vector<Token> brackets_;
};

}  // namespace

std::vector<Token> tokenize(ast::Module& module, std::uint32_t begin, std::uint32_t end, CommentMode comments) {
  return Lexer(module, begin, end, comments).run();
}

}  // namespace crosscheck::kcl::syntax
