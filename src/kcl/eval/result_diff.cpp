#include "kcl/eval/result_diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "kcl/eval/merge.h"

namespace crosscheck::kcl::eval {
namespace {

bool is_printed(const Value& value) { return !value.is_undefined() && !value.is_function(); }
bool is_printed(const Entry& entry) { return is_printed(entry.value) && !entry.key.text().starts_with('_'); }

std::uint64_t mixed(std::uint64_t hash) {
  hash = (hash ^ (hash >> 31U)) * 0x9E3779B97F4A7C15ULL;
  return hash ^ (hash >> 29U);
}

/// A hash of what would be printed. Results have been measured by now, so the recursion is bounded.
std::uint64_t fingerprint(const Value& value) {
  std::uint64_t hash = 0;
  if (value.is_list()) {
    for (const Slot& slot : value.as_list()) {
      if (is_printed(slot.value)) hash = mixed(hash + fingerprint(slot.value));
    }
  } else if (value.is_config()) {
    for (const Entry& entry : value.as_dict()) {
      if (is_printed(entry)) hash += mixed(entry.key.hash() ^ fingerprint(entry.value));
    }
  } else if (value.is_string()) {
    hash = std::hash<std::string_view>()(value.as_string());
  } else if (value.is_int() || value.is_bool()) {
    hash = static_cast<std::uint64_t>(value.as_int());
  } else if (value.is_float() || value.is_unit()) {
    hash = std::bit_cast<std::uint64_t>(value.is_float() ? value.as_float() : value.as_unit().value);
  }
  return mixed(mixed(hash) + static_cast<std::uint64_t>(std::min(value.kind(), Value::Kind::kDict)));
}

/// A resource by its kind and name, and anything else by its shape: values may be secrets.
std::string item_label(const Value& item) {
  if (!item.is_config()) return "an item";
  const std::string_view kind = item.as_dict().get("kind").string_or_empty();
  const Value metadata = item.as_dict().get("metadata");
  const std::string_view name = (metadata.is_config() ? metadata : item).as_dict().get("name").string_or_empty();
  if (name.empty()) return kind.empty() ? "an item" : fmt::format("a {}", kind);
  return fmt::format("{} \"{}\"", kind.empty() ? "the item" : kind, name);
}

std::string place_label(const std::string& path) { return path.empty() ? "the result" : fmt::format("`{}`", path); }

class Comparison {
 public:
  std::vector<Difference> found;

  void compare(const Value& actual, const Value& expected, const std::string& path, Origin origin) {
    if (fingerprint(actual) == fingerprint(expected)) return;
    if (actual.is_config() && expected.is_config()) {
      compare_entries(actual.as_dict(), expected.as_dict(), path);
    } else if (actual.is_list() && expected.is_list()) {
      compare_items(actual.as_list(), expected.as_list(), path, origin);
    } else {
      found.push_back({Difference::Kind::kChanged, fmt::format("{} has the wrong value", place_label(path)), origin});
    }
  }

 private:
  void compare_entries(const Dict& actual, const Dict& expected, const std::string& path) {
    const auto inside = [&](const Entry& entry) {
      return fmt::format("{}{}{}", path, path.empty() ? "" : ".", entry.key.text());
    };
    for (const Entry& entry : expected) {
      if (!is_printed(entry)) continue;
      const Value value = actual.get(entry.key);
      if (is_printed(value)) {
        compare(value, entry.value, inside(entry), entry.origin);
      } else {
        found.push_back({Difference::Kind::kLost, fmt::format("`{}` is lost", inside(entry)), entry.origin});
      }
    }
    for (const Entry& entry : actual) {
      if (is_printed(entry) && !is_printed(expected.get(entry.key))) {
        found.push_back(
            {Difference::Kind::kAdded, fmt::format("`{}` should not be there", inside(entry)), entry.origin});
      }
    }
  }

  void compare_items(const List& actual, const List& expected, const std::string& path, Origin origin) {
    std::unordered_map<std::uint64_t, std::size_t> unmatched;
    for (const Slot& slot : expected) ++unmatched[fingerprint(slot.value)];
    std::vector<const Slot*> extra;
    for (const Slot& slot : actual) {
      const auto match = unmatched.find(fingerprint(slot.value));
      if (match == unmatched.end()) {
        extra.push_back(&slot);
      } else if (match->second == 0) {
        report(Difference::Kind::kRepeated, "is repeated in", slot, path);
      } else {
        --match->second;
      }
    }
    std::size_t paired = 0;
    for (const Slot& slot : expected) {
      std::size_t& left = unmatched[fingerprint(slot.value)];
      if (left == 0 || !is_printed(slot.value)) continue;
      --left;
      if (paired < extra.size() && extra[paired]->origin == slot.origin) {
        const auto position = &slot - expected.begin();
        compare(extra[paired++]->value, slot.value, fmt::format("{}[{}]", path, position), slot.origin);
      } else {
        report(Difference::Kind::kLost, "is lost from", slot, path);
      }
    }
    for (; paired < extra.size(); ++paired) report(Difference::Kind::kAdded, "should not be in", *extra[paired], path);
    if (found.empty()) {
      found.push_back({Difference::Kind::kChanged, fmt::format("{} is in the wrong order", place_label(path)), origin});
    }
  }

  void report(Difference::Kind kind, std::string_view verb, const Slot& slot, const std::string& path) {
    found.push_back({kind, fmt::format("{} {} {}", item_label(slot.value), verb, place_label(path)), slot.origin});
  }
};

Value printed_value(const Evaluation& evaluation) {
  if (!evaluation.manifests_yaml) return evaluation.result;
  List* documents = List::make(*evaluation.heap, evaluation.manifests.size());
  for (const Value& document : evaluation.manifests) documents->push(*evaluation.heap, document);
  return Value::list(documents);
}

}  // namespace

std::vector<Difference> differences(const Evaluation& actual, const Evaluation& expected) {
  if (actual.error) return {{Difference::Kind::kFailure, "the program fails", actual.error->origin}};
  Comparison comparison;
  comparison.compare(printed_value(actual), printed_value(expected), "", {});
  return std::move(comparison.found);
}

}  // namespace crosscheck::kcl::eval
