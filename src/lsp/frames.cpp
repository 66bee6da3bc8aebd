#include "lsp/frames.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace crosscheck::lsp {
namespace {

// Just past the empty line, or npos. People who type messages by hand leave out the CR.
std::size_t end_of_header(std::string_view text) {
  for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    const std::string_view rest = text.substr(at + 1);
    if (rest.starts_with('\n')) return at + 2;
    if (rest.starts_with("\r\n")) return at + 3;
  }
  return std::string_view::npos;
}

}  // namespace

void FrameReader::add(std::string_view bytes) {
  bytes_.erase(0, std::exchange(read_, 0));
  bytes_.append(bytes);
}

std::optional<Frame> FrameReader::read_header(std::string_view header) {
  constexpr std::string_view kField = "content-length:";
  is_lost_ = false;
  // Anywhere in a line, since the rest of a message with too short a length may stand before it.
  const std::size_t field = to_lower_ascii(header).rfind(kField);
  if (field == std::string::npos) return Frame{.fault = "a header has no Content-Length"};
  const std::string_view rest = header.substr(field + kField.size());
  const std::int64_t length = parse_int(trim(rest.substr(0, rest.find('\n')))).value_or(-1);
  if (length < 0) return Frame{.fault = "Content-Length is not a number of bytes"};
  if (static_cast<std::size_t>(length) > kMaxMessageBytes) {
    to_skip_ = static_cast<std::size_t>(length);
    return Frame{.fault = fmt::format("a message is longer than the limit of {} MiB", kMaxMessageBytes >> 20)};
  }
  body_length_ = static_cast<std::size_t>(length);
  return std::nullopt;
}

std::optional<Frame> FrameReader::next() {
  const std::size_t skipped = std::min(to_skip_, unread().size());
  to_skip_ -= skipped;
  read_ += skipped;
  while (!body_length_) {
    const std::string_view head = unread().substr(0, kMaxHeaderBytes);
    if (const std::size_t end = end_of_header(head); end != std::string_view::npos) {
      read_ += end;
      if (std::optional<Frame> fault = read_header(head.substr(0, end))) return fault;
      continue;
    }
    if (head.size() < kMaxHeaderBytes) return std::nullopt;
    read_ += kMaxHeaderBytes / 2;
    if (!std::exchange(is_lost_, true)) return Frame{.fault = "a header does not end"};
  }
  if (unread().size() < *body_length_) return std::nullopt;
  Frame frame{std::string(unread().substr(0, *body_length_))};
  read_ += frame.body.size();
  body_length_.reset();
  return frame;
}

std::string framed(std::string_view body) { return fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body); }

}  // namespace crosscheck::lsp
