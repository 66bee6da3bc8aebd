#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "doc/value.h"

namespace crosscheck::lsp {

/// What the `character` of a position counts.
enum class Encoding : std::uint8_t { kUtf16, kUtf8, kUtf32 };

std::string_view name_of(Encoding encoding);
/// The client's first choice of those that it offers; UTF-16 if it offers none.
Encoding choose_encoding(const doc::Value& offered);

/// Turns the byte offsets of a text into the protocol's positions, and back. A line ends at LF, CRLF or CR.
class LineIndex {
 public:
  /// The text must outlive it. Offsets count from the byte `origin`, which is how a byte-order mark is passed over.
  LineIndex(std::string_view text, Encoding encoding, std::size_t origin = 0);

  /// A position past the end of its line or of the text means that end. Throws `RpcError` if it is no position.
  std::size_t offset_of(const doc::Value& position) const;

  doc::Value position_of(std::size_t offset) const;
  doc::Value range_of(std::size_t begin, std::size_t end) const;

 private:
  std::string_view line(std::size_t number) const;
  std::size_t units_of(char32_t character, std::size_t bytes) const;

  std::string_view text_;
  Encoding encoding_;
  std::size_t origin_;
  std::vector<std::size_t> line_starts_;
};

}  // namespace crosscheck::lsp
