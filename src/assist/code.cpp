#include "assist/code.h"

#include <algorithm>
#include <utility>

#include "base/ascii.h"
#include "base/file_system.h"

namespace crosscheck::assist {

std::size_t start_of_line(std::string_view text, std::size_t offset) {
  return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
}

std::size_t end_of_line(std::string_view text, std::size_t offset) {
  const std::size_t end = std::min(text.find('\n', offset), text.size());
  return end > offset && text[end - 1] == '\r' ? end - 1 : end;
}

Span word_around(std::string_view text, std::size_t offset) {
  const auto is_in_word = [&](std::size_t at) {
    return is_alphanumeric(text[at]) || text[at] == '_' || (text[at] & 0x80) != 0;
  };
  Span word{offset, offset};
  while (word.begin > 0 && is_in_word(word.begin - 1)) --word.begin;
  while (word.end < text.size() && is_in_word(word.end)) ++word.end;
  return word;
}

Code::Code(const Sources& sources, FileId file) : text_(sources.text(file)), pieces_{{{0, text_.size()}, {file, 0}}} {}

void Code::append(const Code& from, Span part, bool with_cursor) {
  const auto moved = [&](std::size_t offset) { return offset - part.begin + text_.size(); };
  auto piece = std::partition_point(from.pieces_.begin(), from.pieces_.end(),
                                    [&](const Piece& one) { return one.span.end < part.begin; });
  for (; piece != from.pieces_.end() && piece->span.begin <= part.end; ++piece) {
    const Span shared{std::max(piece->span.begin, part.begin), std::min(piece->span.end, part.end)};
    const auto skipped = static_cast<std::uint32_t>(shared.begin - piece->span.begin);
    pieces_.push_back({{moved(shared.begin), moved(shared.end)}, {piece->origin.file, piece->origin.offset + skipped}});
  }
  if (with_cursor && touches(part, from.cursor_)) cursor_ = moved(from.cursor_);
  text_ += from.text(part);
}

Code Code::with(std::size_t offset, std::string_view added) const {
  Code result = up_to(offset);
  result.append(added);
  result.append(*this, {offset, text_.size()}, cursor_ > offset);
  return result;
}

Code Code::up_to(std::size_t offset) const {
  Code result;
  result.append(*this, {0, offset});
  return result;
}

Code Code::rewritten(std::string text) const {
  Code result = *this;
  result.text_ = std::move(text);
  return result;
}

Origin Code::origin(std::size_t offset) const {
  const auto after =
      std::partition_point(pieces_.begin(), pieces_.end(), [&](const Piece& one) { return one.span.begin <= offset; });
  if (after == pieces_.begin()) return {};
  const auto& [span, start] = after[-1];
  return {start.file, static_cast<std::uint32_t>(start.offset + std::min(offset, span.end) - span.begin)};
}

Span Code::in_file(Span span) const {
  const Origin begin = origin(span.begin);
  const Origin end = origin(span.end);
  return {begin.offset, end.file == begin.file ? std::max(begin.offset, end.offset) : begin.offset};
}

Place Code::place(const Sources& sources, Span span) const {
  return {sources.path(origin(span.begin).file), in_file(span)};
}

void add_place(std::vector<Place>& places, const Sources& sources, Origin origin, std::string_view name) {
  origin = sources.outermost(origin);
  if (!origin || !sources.files().is_file(sources.path(origin.file))) return;
  const std::string_view text = sources.text(origin.file);
  const std::size_t start = std::min<std::size_t>(origin.offset, text.size());
  const std::size_t found = text.substr(0, end_of_line(text, start)).find(name, start);
  places.push_back({sources.path(origin.file),
                    found == std::string_view::npos ? Span{start, start} : Span{found, found + name.size()}});
}

}  // namespace crosscheck::assist
