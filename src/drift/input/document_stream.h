#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

namespace crosscheck::drift {

/// The most text that is held for one object.
inline constexpr std::size_t kMaxPieceBytes = std::size_t{64} << 20;

/// Text that parses on its own, to an object or a list of objects.
struct Piece {
  std::string text;
  /// Where it starts, from 1.
  std::size_t line = 1;
  bool is_json = false;
};

/// Fills the buffer with more input and returns how much; 0 at the end.
using ReadMore = std::function<std::size_t(std::span<char> buffer)>;

/// Cuts a stream of YAML and JSON into pieces without parsing it, so that memory does not grow with the input:
/// a piece for each document, and for each item of a `List` or a JSON array. Throws `Error` at the size limit.
void split_stream(const ReadMore& read, const std::function<void(Piece)>& take,
                  std::size_t max_piece_bytes = kMaxPieceBytes);

}  // namespace crosscheck::drift
