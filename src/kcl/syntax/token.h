#pragma once

#include <cstdint>

namespace crosscheck::kcl::syntax {

// clang-format off
enum class TokenKind : std::uint8_t {
  kEof, kNewline, kIndent, kDedent,
  /// A line that is indented less than the one before, but matches no enclosing level.
  kMisalignedDedent,
  /// Only in an interpolation, where `#json` is written like a comment.
  kComment,
  kInt, kFloat, kString,
  kOpenParen, kCloseParen, kOpenBracket, kCloseBracket, kOpenBrace, kCloseBrace,
  kAt, kDot, kEllipsis, kComma, kColon, kDollar, kQuestion, kAssign, kArrow, kTilde,
  kEq, kNotEq, kLt, kLtE, kGt, kGtE,
  // Arithmetic, in the order of `ast::BinaryOp`, then the same with `=`.
  kPlus, kMinus, kStar, kSlash, kPercent, kStarStar, kSlashSlash, kShiftLeft, kShiftRight,
  kCaret, kAmpersand, kPipe,
  kPlusAssign, kMinusAssign, kStarAssign, kSlashAssign, kPercentAssign, kStarStarAssign,
  kSlashSlashAssign, kShiftLeftAssign, kShiftRightAssign, kCaretAssign, kAmpersandAssign,
  kPipeAssign,
  // Words. A keyword is a plain name wherever the grammar has no use for it.
  kName,
  kAs, kImport, kRule, kSchema, kMixin, kProtocol, kCheck, kFor, kAssert, kIf, kElif, kElse,
  kOr, kAnd, kNot, kIn, kIs, kLambda, kAll, kAny, kFilter, kMap, kType,
  kTrue, kFalse, kNone, kUndefined,
};
// clang-format on

struct Token {
  TokenKind kind = TokenKind::kEof;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

constexpr bool is_word(TokenKind kind) { return kind >= TokenKind::kName; }

constexpr bool is_arithmetic(TokenKind kind) { return kind >= TokenKind::kPlus && kind <= TokenKind::kPipe; }

constexpr bool is_augmented_assignment(TokenKind kind) {
  return kind >= TokenKind::kPlusAssign && kind <= TokenKind::kPipeAssign;
}

constexpr bool is_layout(TokenKind kind) { return kind >= TokenKind::kNewline && kind <= TokenKind::kMisalignedDedent; }

constexpr bool is_closer(TokenKind kind) {
  return kind == TokenKind::kCloseParen || kind == TokenKind::kCloseBracket || kind == TokenKind::kCloseBrace;
}

}  // namespace crosscheck::kcl::syntax
