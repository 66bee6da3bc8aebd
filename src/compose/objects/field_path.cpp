#include "compose/objects/field_path.h"

#include <fmt/core.h>

#include <cstdint>
#include <limits>

#include "base/text.h"
#include "doc/yaml.h"

namespace crosscheck::compose {
namespace {

using doc::Path;
using doc::Value;

doc::PathSegment field_segment(std::string_view text) {
  const std::size_t first = text.find_first_not_of("'\"");
  if (first == std::string_view::npos) return std::string_view{};
  return text.substr(first, text.find_last_not_of("'\"") - first + 1);
}

doc::PathSegment bracket_segment(std::string_view text) {
  const auto index = text.starts_with('-') ? std::nullopt : parse_int(text);
  if (index && *index <= std::numeric_limits<std::uint32_t>::max()) return static_cast<std::size_t>(*index);
  return field_segment(text);
}

/// The first `count` segments, as Crossplane prints them.
std::string path_prefix(const Path& path, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    const doc::PathSegment& segment = path[i];
    if (segment.index) {
      text += fmt::format("[{}]", *segment.index);
    } else if (segment.key == "*" || has_substring(segment.key, ".")) {
      text += "[" + segment.key + "]";
    } else {
      text += (i == 0 ? "" : ".") + segment.key;
    }
  }
  return text;
}

/// One step down, or null with the reason in `missing`.
const Value* step_into(const Value& parent, const Path& path, std::size_t i, std::string* missing) {
  const Value* child = nullptr;
  if (path[i].index) {
    if (!parent.is_list()) throw Error(path_prefix(path, i) + ": not an array");
    if (*path[i].index < parent.size()) child = &parent.at(*path[i].index);
  } else {
    if (!parent.is_map() && !parent.is_null()) throw Error(path_prefix(path, i) + ": not an object");
    child = parent.find(path[i].key);
  }
  if (child == nullptr && missing != nullptr) {
    *missing = parent.is_null() ? path_prefix(path, i) + ": expected map, got nil"
                                : path_prefix(path, i + 1) + (path[i].index ? ": no such element" : ": no such field");
  }
  return child;
}

const Value* walk_to(const Value& root, const Path& path, std::string* missing) {
  const Value* value = &root;
  for (std::size_t i = 0; i < path.size() && value != nullptr; ++i) value = step_into(*value, path, i, missing);
  return value;
}

void expand_from(const Value& value, const Path& pattern, Path& path, std::vector<Path>& found) {
  const std::size_t i = path.size();
  if (i == pattern.size()) {
    found.push_back(path);
    return;
  }
  const auto descend = [&](doc::PathSegment segment, const Value& child) {
    path.push_back(std::move(segment));
    expand_from(child, pattern, path, found);
    path.pop_back();
  };
  if (pattern[i].index || pattern[i].key != "*") {
    if (const Value* child = step_into(value, pattern, i, nullptr)) descend(pattern[i], *child);
  } else if (value.is_list()) {
    for (std::size_t index = 0; index < value.size(); ++index) descend(index, value.at(index));
  } else if (value.is_map()) {
    for (const doc::Entry& entry : value.entries()) descend(entry.key, entry.value);
  } else if (value.is_null()) {
    throw FieldNotFound(fmt::format("wildcard field \"{}\" is not found in the path", path_prefix(path, i)));
  } else {
    throw Error(fmt::format("\"{}\": unexpected wildcard usage", path_prefix(path, i)));
  }
}

}  // namespace

Path parse_field_path(std::string_view text) {
  const auto reject = [&](std::string_view what, std::size_t position) {
    return Error(fmt::format("cannot parse path \"{}\": {} '{}' at position {}", text, what, text[position], position));
  };
  Path path;
  std::size_t start = 0;
  while (start < text.size()) {
    const std::size_t stop = std::min(text.find_first_of(".[]", start), text.size());
    if (stop > start) path.push_back(field_segment(text.substr(start, stop - start)));
    if (stop == text.size()) break;
    start = stop + 1;
    if (text[stop] == ']') throw reject("unexpected", stop);
    if (text[stop] == '.') {
      if (stop == 0 || start == text.size()) throw reject("unexpected", stop);
      if (text[start] == '.' || text[start] == '[') throw reject("unexpected", start);
      continue;
    }
    if (text.find(']', start) == std::string_view::npos) throw reject("unterminated", stop);
    const std::size_t close = text.find_first_of("[]", start);
    if (close == start || text[close] == '[') throw reject("unexpected", close);
    path.push_back(bracket_segment(text.substr(start, close - start)));
    start = close + 1;
  }
  if (path.size() > doc::kMaxDocumentDepth) {
    throw Error(fmt::format("a field path may have at most {} segments", doc::kMaxDocumentDepth));
  }
  return path;
}

const Value& field_at(const Value& root, const Path& path) {
  std::string missing;
  const Value* value = walk_to(root, path, &missing);
  if (value == nullptr) throw FieldNotFound(missing);
  return *value;
}

const Value& field_at(const Value& root, std::string_view path) { return field_at(root, parse_field_path(path)); }

const Value* find_field(const Value& root, const Path& path) { return walk_to(root, path, nullptr); }

void set_field(Value& root, const Path& path, Value value) {
  if (path.empty()) return;
  Value* current = &root;
  bool vacant = false;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const doc::PathSegment& segment = path[i];
    if (vacant) {
      *current = segment.index ? Value::list() : Value::map();
      current->set_origin(value.place());
      current->set_slot(value.place());
    }
    if (segment.index) {
      if (*segment.index > kMaxFieldIndex) {
        throw Error(fmt::format("index {} is greater than max allowed index {}", *segment.index, kMaxFieldIndex));
      }
      if (!current->is_list()) throw Error(path_prefix(path, i) + " is not an array");
      doc::List& items = current->mutable_items();
      if (items.size() <= *segment.index) items.resize(*segment.index + 1);
      current = &items[*segment.index];
      vacant = current->is_null();
    } else {
      if (!current->is_map()) throw Error(path_prefix(path, i) + " is not an object");
      vacant = !current->has(segment.key);
      current = &current->edit(segment.key);
    }
  }
  *current = std::move(value);
}

std::vector<Path> expand_wildcards(const Value& root, const Path& path) {
  std::vector<Path> found;
  Path walked;
  expand_from(root, path, walked, found);
  return found;
}

}  // namespace crosscheck::compose
