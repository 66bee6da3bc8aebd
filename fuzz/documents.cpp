// libFuzzer's mutator for inputs that are one YAML document.

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "doc/path.h"
#include "doc/yaml.h"
#include "fuzz/files.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace crosscheck::fuzz {
namespace {

using doc::Value;

std::string mutated_text(std::string text) {
  constexpr std::size_t kRoomToGrow = 32;
  const std::size_t size = text.size();
  text.resize(size + kRoomToGrow);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
  return text;
}

void collect_values(Value& parent, std::vector<Value*>& values) {
  for (std::size_t i = 0; i < parent.size(); ++i) {
    Value& child = parent.is_list() ? parent.mutable_items()[i] : parent.mutable_value_at(i);
    values.push_back(&child);
    collect_values(child, values);
  }
}

class ValueMutator {
 public:
  ValueMutator(const Value& document, unsigned seed) : random_(seed) {
    doc::for_each_value(document, [&](const doc::Path& path, const Value& value) {
      if (!path.empty()) parts_.push_back({path.back().key, value});
    });
  }

  std::size_t below(std::size_t count) { return random_() % count; }

  Value changed(Value value) {
    static const Value kOddities = document_in(
        "[null, true, false, 0, 1, -1, 33, 129, 65537, 2147483648, 9223372036854775807, -9223372036854775808, 0.5, "
        "1.0e+300, '', '*', '.', '..', é, [], [null], [[]], [{}], [''], {}, {'': null}]");
    const doc::Entry& other = parts_[below(parts_.size())];
    if (below(4) == 0) return below(2) == 0 ? kOddities.at(below(kOddities.size())) : other.value;
    if (value.is_string()) return mutated_text(value.str());
    if (value.empty()) return kOddities.at(below(kOddities.size()));
    const std::size_t index = below(value.size());
    if (value.is_list()) {
      doc::List& items = value.mutable_items();
      if (below(2) == 0) {
        items.push_back(Value(items[index]));
      } else {
        items.erase(items.begin() + static_cast<std::ptrdiff_t>(index));
      }
      return value;
    }
    const doc::Entry entry = value.entries()[index];
    if (below(2) == 0) value.erase(entry.key);
    if (below(2) == 0) value.set(mutated_text(entry.key), entry.value);
    if (below(3) == 0) value.set(other.key, other.value);
    return value;
  }

 private:
  std::minstd_rand random_;
  std::vector<doc::Entry> parts_;
};

std::string mutated_document(std::string_view input, unsigned seed) try {
  const Value original = document_in(input);
  if (original.empty()) return {};
  ValueMutator mutator(original, seed);
  Value document = original;
  std::vector<Value*> values;
  collect_values(document, values);
  Value& chosen = *values[mutator.below(values.size())];
  chosen = mutator.changed(chosen);
  return doc::to_yaml(document, {.sort_keys = false, .fold_long_lines = false});
} catch (const Error&) {
  return {};
}

}  // namespace
}  // namespace crosscheck::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  const std::string text = crosscheck::fuzz::mutated_document({reinterpret_cast<const char*>(data), size}, seed);
  if (text.empty() || text.size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  std::copy(text.begin(), text.end(), data);
  return text.size();
}
