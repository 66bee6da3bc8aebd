#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

/// The base protocol: each message has a header that gives its length.
namespace crosscheck::lsp {

inline constexpr std::size_t kMaxMessageBytes = std::size_t{64} << 20;
inline constexpr std::size_t kMaxHeaderBytes = 8192;

struct Frame {
  std::string body;
  /// If not empty, why there is no body.
  std::string fault;

  friend bool operator==(const Frame&, const Frame&) = default;
};

/// Cuts a stream into messages, however its bytes arrive. After a fault it goes on at the next header.
class FrameReader {
 public:
  void add(std::string_view bytes);
  /// Nothing until more bytes have come.
  std::optional<Frame> next();

 private:
  std::string_view unread() const { return std::string_view(bytes_).substr(read_); }
  std::optional<Frame> read_header(std::string_view header);

  std::string bytes_;
  std::size_t read_ = 0;
  std::optional<std::size_t> body_length_;
  /// What is left of a message that is too long to keep.
  std::size_t to_skip_ = 0;
  /// A header that never ends is one fault, however long it is.
  bool is_lost_ = false;
};

std::string framed(std::string_view body);

}  // namespace crosscheck::lsp
