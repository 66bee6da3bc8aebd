#include "validate/shards/places.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/error.h"
#include "base/unicode.h"

namespace crosscheck::validate::shards {
namespace {

struct KnownLine {
  std::int64_t last_column = 1;
  std::string text;
};

using KnownLines = std::map<std::int64_t, KnownLine>;

[[noreturn]] void fail_on_place() { throw Error("a shard's report names a place that cannot exist"); }

// Returns the offset of each line. `room` is how many more bytes may be made up.
std::vector<std::uint32_t> lay_out(const KnownLines& lines, std::string& text, std::int64_t& room) {
  std::vector<std::uint32_t> offsets;
  std::int64_t current = 1;
  for (const auto& [number, line] : lines) {
    if (number < 1 || number - current > room || line.last_column > room) fail_on_place();
    const std::int64_t padding =
        std::max<std::int64_t>(0, line.last_column - 1 - static_cast<std::int64_t>(count_code_points(line.text)));
    room -= number - current + padding;
    text.append(number - current, '\n');
    offsets.push_back(static_cast<std::uint32_t>(text.size()));
    // A place past the end of a known line is its line ending, which no report quotes.
    text.append(line.text).append(padding, line.text.empty() ? ' ' : '\r');
    current = number;
  }
  return offsets;
}

}  // namespace

doc::Value PlaceWriter::write(Origin origin, bool may_quote) {
  if (!origin) return {};
  const Location place = sources_.locate(origin);
  Line& line = lines_[{place.path, place.line}];
  line.last_column = std::max(line.last_column, place.column);
  // A line need not be UTF-8, which JSON must be.
  if (may_quote && line.text.is_null()) line.text = base64_encode(place.line_text);
  return doc::Value::list({place.path, place.line, place.column});
}

doc::Value PlaceWriter::lines() const {
  doc::Value rows = doc::Value::list();
  for (const auto& [place, line] : lines_)
    rows.push_back(doc::Value::list({place.first, place.second, line.last_column, line.text}));
  return rows;
}

PlaceReader::PlaceReader(const std::vector<doc::Value>& lines, Sources& sources) : sources_(sources) {
  std::map<std::string, KnownLines> files;
  for (const doc::Value& row : lines) {
    KnownLine& line = files[row.at(0).str()][row.at(1).as_int()];
    line.last_column = std::max(line.last_column, row.at(2).as_int());
    if (row.at(3).is_string()) line.text = base64_decode(row.at(3).str()).value_or("");
  }
  auto room = static_cast<std::int64_t>(kMaxMadeUpBytes);
  for (const auto& [name, known] : files) {
    std::string text;
    const std::vector<std::uint32_t> offsets = lay_out(known, text, room);
    const FileId file = sources.add(name, std::move(text));
    auto offset = offsets.begin();
    for (const auto& line : known) line_starts_[{name, line.first}] = {file, *offset++};
  }
}

Origin PlaceReader::read(const doc::Value& place) const {
  if (place.is_null()) return {};
  const auto start = line_starts_.find({place.at(0).str(), place.at(1).as_int()});
  if (start == line_starts_.end()) fail_on_place();
  Origin origin = start->second;
  const std::string_view text = sources_.text(origin.file);
  for (std::int64_t column = 1; column < place.at(2).as_int(); ++column) {
    if (origin.offset >= text.size()) fail_on_place();
    ++origin.offset;
    while (origin.offset < text.size() && count_code_points(text.substr(origin.offset, 1)) == 0) ++origin.offset;
  }
  return origin;
}

}  // namespace crosscheck::validate::shards
