#include "flux/helm/template_places.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "doc/path.h"

namespace crosscheck::flux {
namespace {

struct PrintedLine {
  /// Of its first character that is not a space, in the rendered text and in the template.
  std::uint32_t start = 0;
  std::uint32_t source = 0;
  /// How many characters from there on the template has too.
  std::size_t shared = 0;
  bool is_literal = false;
};

// Each line takes the next one of the template that starts alike. A loop goes back, so the search wraps around.
std::vector<PrintedLine> align_lines(std::string_view rendered, std::string_view source) {
  std::vector<std::string_view> written;
  for (const std::string_view line : split_lines(source)) {
    if (!trim(line).empty()) written.push_back(trim(line));
  }
  std::vector<PrintedLine> lines;
  std::size_t last = 0;
  for (const std::string_view whole : split_lines(rendered)) {
    const std::string_view line = trim(whole);
    if (line.empty()) continue;
    PrintedLine& printed = lines.emplace_back(PrintedLine{static_cast<std::uint32_t>(line.data() - rendered.data())});
    if (written.empty()) continue;
    for (std::size_t step = 1; step <= written.size() && printed.shared == 0; ++step) {
      const std::size_t index = (last + step - (lines.size() == 1 ? 1 : 0)) % written.size();
      const std::string_view literal = written[index].substr(0, written[index].find("{{"));
      printed.is_literal = written[index] == line;
      if (!printed.is_literal && (literal.size() < 3 || literal == written[index] || !line.starts_with(literal)))
        continue;
      printed.shared = literal.size();
      last = index;
    }
    // What no line starts like comes from an action, which is probably the next line.
    const bool is_from_next =
        printed.shared == 0 && last + 1 < written.size() && has_substring(written[last + 1], "{{");
    printed.source = static_cast<std::uint32_t>(written[last + (is_from_next ? 1 : 0)].data() - source.data());
  }
  return lines;
}

class Placer {
 public:
  Placer(std::vector<PrintedLine> lines, FileId file, const doc::Value& values, Origin fallback)
      : lines_(std::move(lines)), file_(file), fallback_(fallback) {
    doc::for_each_value(values, [&](const doc::Path& path, const doc::Value& value) {
      if (!path.empty() && value.place() && !value.is_map() && !value.is_list())
        given_.push_back({path.back().key, value});
    });
  }

  void place(doc::Value& value, const std::string& key) const {
    for (std::size_t i = 0; i < value.entries().size(); ++i)
      place(value.mutable_value_at(i), std::string(value.entries()[i].key));
    for (std::size_t i = 0; i < value.items().size(); ++i) place(value.mutable_items()[i], "");
    const PrintedLine* line = line_at(value.origin());
    const doc::Value* given = line != nullptr && line->is_literal ? nullptr : given_as(value, key);
    value.set_slot(given != nullptr ? given->slot() : moved(value.slot()));
    value.set_origin(given != nullptr ? given->origin() : moved(value.origin()));
  }

 private:
  const PrintedLine* line_at(Origin origin) const {
    const auto next =
        std::upper_bound(lines_.begin(), lines_.end(), origin.offset,
                         [](std::uint32_t offset, const PrintedLine& line) { return offset < line.start; });
    return next == lines_.begin() ? nullptr : &*std::prev(next);
  }

  Origin moved(Origin origin) const {
    const PrintedLine* line = line_at(origin);
    if (!origin) return origin;
    if (line == nullptr) return fallback_;
    return {file_, line->source +
                       static_cast<std::uint32_t>(std::min<std::size_t>(origin.offset - line->start, line->shared))};
  }

  // Under the same key, or else the only one with a text that is no accident.
  const doc::Value* given_as(const doc::Value& value, const std::string& key) const {
    if (!value.empty()) return nullptr;
    const doc::Value* only = nullptr;
    int count = 0;
    for (const doc::Entry& given : given_) {
      if (given.value != value) continue;
      if (given.key == key) return &given.value;
      only = &given.value;
      ++count;
    }
    return count == 1 && (value.str().size() > 2 || value.as_int() > 9) ? only : nullptr;
  }

  std::vector<PrintedLine> lines_;
  FileId file_;
  Origin fallback_;
  std::vector<doc::Entry> given_;
};

}  // namespace

void place_in_template(doc::Value& object, std::string_view rendered, const Sources& sources, FileId template_file,
                       const doc::Value& values, Origin fallback) {
  std::vector<PrintedLine> lines;
  if (template_file != 0) lines = align_lines(rendered, sources.text(template_file));
  Placer(std::move(lines), template_file, values, fallback).place(object, "");
}

}  // namespace crosscheck::flux
