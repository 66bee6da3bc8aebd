#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "assist/assist.h"
#include "base/source.h"

namespace crosscheck::assist {

/// The cursor is also on a word when it is just after it.
inline bool touches(Span span, std::size_t offset) { return span.begin <= offset && offset <= span.end; }

std::size_t start_of_line(std::string_view text, std::size_t offset);
/// Before the `\n` or `\r\n`.
std::size_t end_of_line(std::string_view text, std::size_t offset);

/// The letters, digits, underscores and characters beyond ASCII around `offset`.
Span word_around(std::string_view text, std::size_t offset);

/// A text put together from pieces of files and from what we add to make it parse. It knows where each byte is from.
class Code {
 public:
  Code() = default;
  Code(const Sources& sources, FileId file);

  const std::string& text() const { return text_; }
  std::string_view text(Span span) const { return std::string_view(text_).substr(span.begin, span.end - span.begin); }
  /// Zero if it has none.
  std::size_t cursor() const { return cursor_; }
  void set_cursor(std::size_t offset) { cursor_ = offset; }

  /// The cursor comes along, if it is in that part and `with_cursor` is set.
  void append(const Code& from, Span part, bool with_cursor = true);
  void append(std::string_view added) { text_ += added; }
  /// Added text stands at the place where it was added.
  Code with(std::size_t offset, std::string_view added) const;
  Code up_to(std::size_t offset) const;
  /// The same places, with other bytes. `text` must be as long as ours.
  Code rewritten(std::string text) const;

  Origin origin(std::size_t offset) const;
  /// In the file that holds its start.
  Span in_file(Span span) const;
  Place place(const Sources& sources, Span span) const;

 private:
  struct Piece {
    Span span;
    Origin origin;
  };

  std::string text_;
  std::vector<Piece> pieces_;
  std::size_t cursor_ = 0;
};

/// Adds the name that is written at `origin`, or next after it on its line, unless that is in no file.
void add_place(std::vector<Place>& places, const Sources& sources, Origin origin, std::string_view name);

}  // namespace crosscheck::assist
