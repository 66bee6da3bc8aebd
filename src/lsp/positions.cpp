#include "lsp/positions.h"

#include <algorithm>

#include "base/unicode.h"
#include "lsp/rpc_error.h"

namespace crosscheck::lsp {

std::string_view name_of(Encoding encoding) {
  constexpr std::string_view kNames[] = {"utf-16", "utf-8", "utf-32"};
  return kNames[static_cast<std::size_t>(encoding)];
}

Encoding choose_encoding(const doc::Value& offered) {
  for (const doc::Value& name : offered.items()) {
    for (const Encoding encoding : {Encoding::kUtf16, Encoding::kUtf8, Encoding::kUtf32}) {
      if (name.str() == name_of(encoding)) return encoding;
    }
  }
  return Encoding::kUtf16;
}

LineIndex::LineIndex(std::string_view text, Encoding encoding, std::size_t origin)
    : text_(text), encoding_(encoding), origin_(origin), line_starts_{0} {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && !text.substr(at).starts_with("\r\n"))) line_starts_.push_back(at + 1);
  }
}

std::string_view LineIndex::line(std::size_t number) const {
  const std::size_t start = line_starts_[number];
  if (number + 1 == line_starts_.size()) return text_.substr(start);
  const std::string_view whole = text_.substr(start, line_starts_[number + 1] - start);
  return whole.substr(0, whole.size() - (whole.ends_with("\r\n") ? 2 : 1));
}

std::size_t LineIndex::units_of(char32_t character, std::size_t bytes) const {
  constexpr char32_t kLastOfOneUnit = 0xFFFF;
  if (encoding_ == Encoding::kUtf8) return bytes;
  return encoding_ == Encoding::kUtf16 && character > kLastOfOneUnit ? 2 : 1;
}

std::size_t LineIndex::offset_of(const doc::Value& position) const {
  if (position["line"].as_int(-1) < 0 || position["character"].as_int(-1) < 0)
    throw RpcError(RpcError::kInvalidParams, "a position needs a `line` and a `character`, both from 0");
  const auto number = static_cast<std::size_t>(position["line"].as_int());
  if (number >= line_starts_.size()) return text_.size() - origin_;
  const std::string_view text = line(number);
  auto left = static_cast<std::size_t>(position["character"].as_int());
  std::size_t at = 0;
  for (std::size_t next = 0; at < text.size(); at = next) {
    const char32_t character = next_code_point(text, next);
    const std::size_t units = units_of(character, next - at);
    if (units > left) break;
    left -= units;
  }
  return std::max(line_starts_[number] + at, origin_) - origin_;
}

doc::Value LineIndex::position_of(std::size_t offset) const {
  const std::size_t place = std::min(offset + origin_, text_.size());
  const std::size_t number =
      std::upper_bound(line_starts_.begin(), line_starts_.end(), place) - line_starts_.begin() - 1;
  const std::string_view text = line(number);
  const std::size_t end = std::min(place - line_starts_[number], text.size());
  std::size_t units = 0;
  for (std::size_t at = 0, next = 0; at < end; at = next) {
    const char32_t character = next_code_point(text, next);
    units += units_of(character, next - at);
  }
  return doc::Value::map({{"line", number}, {"character", units}});
}

doc::Value LineIndex::range_of(std::size_t begin, std::size_t end) const {
  return doc::Value::map({{"start", position_of(begin)}, {"end", position_of(end)}});
}

}  // namespace crosscheck::lsp
