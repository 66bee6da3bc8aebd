#include "gotemplate/cost.h"

#include <algorithm>
#include <unordered_set>

#include "base/text.h"

namespace crosscheck::gotemplate {
namespace {

constexpr std::size_t kStepsPerProcessingCall = 8;
constexpr std::size_t kStepsPerInterpretedByte = 4;
constexpr std::size_t kStepsPerInterpretingCall = 40;
constexpr std::size_t kStepsPerItemRead = 6;
constexpr std::size_t kBytesSpeltOutPerStep = 2;
constexpr std::size_t kItemsCopiedPerStep = 2;
constexpr std::size_t kStepsPerNewString = 3;

std::unordered_set<std::string_view> name_set(std::string_view names) {
  const std::vector<std::string_view> list = split(names, ' ');
  return {list.begin(), list.end()};
}

/// Functions that pass their arguments on, or look at a small part of them.
bool only_selects(std::string_view function) {
  static const auto names = name_set(
      "all any append coalesce concat default dict dig empty eq first ge get gt hasKey hasPrefix hasSuffix include "
      "index "
      "kindIs last le len list lt ne not prepend push set slice ternary tuple unset");
  return names.contains(function);
}

/// Functions that copy a string whole, but spell out a list or map part by part.
bool copies_strings(std::string_view function) {
  static const auto names = name_set("add add1 cat div int mod mul print printf println sub toString");
  return names.contains(function);
}

/// Functions that look up or draw each character.
bool works_by_character(std::string_view function) {
  static const auto names = name_set(
      "camelcase html initials js kebabcase lower nospace quote shuffle snakecase swapcase title trimAll trimall "
      "untitle upper");
  return names.contains(function);
}

/// Functions that look at every item of a list, whatever they return.
bool reads_items(std::string_view function) {
  static const auto names = name_set("compact join mustCompact sortAlpha toStrings");
  return names.contains(function);
}

/// Functions whose first argument is a little program: a layout of time, a version or a constraint.
bool interprets_text(std::string_view function) {
  static const auto names = name_set("Format date dateInZone date_in_zone mustToDate semver semverCompare toDate");
  return names.contains(function);
}

}  // namespace

CallCost::CallCost(std::string_view function, std::span<const Value> arguments) {
  const auto is_collection = [](const Value& value) { return value.is_list() || value.is_map(); };
  const bool has_collection = std::any_of(arguments.begin(), arguments.end(), is_collection);
  if (!only_selects(function) && (has_collection || !copies_strings(function))) {
    bytes_per_step_ = has_collection || works_by_character(function) ? kBytesSpeltOutPerStep : kBytesProcessedPerStep;
    of_arguments_ = kStepsPerProcessingCall;
    if (!arguments.empty() && interprets_text(function))
      of_arguments_ += kStepsPerInterpretingCall + arguments[0].str().size() * kStepsPerInterpretedByte;
  }
  for (const Value& argument : arguments) {
    of_arguments_ += argument.str().size() / bytes_per_step_;
    if (argument.is_list() && reads_items(function)) of_arguments_ += argument.size() * kStepsPerItemRead;
  }
}

std::size_t CallCost::of_result(const Value& result) const {
  if (!result.is_list()) return result.str().size() / bytes_per_step_;
  const bool has_new_items = result.element() != Element::kAny && bytes_per_step_ != kBytesCopiedPerStep;
  if (!has_new_items) return result.size() / kItemsCopiedPerStep;
  if (result.element() != Element::kString) return result.size();
  std::size_t steps = 0;
  for (const Value& item : result.items()) steps += kStepsPerNewString + item.str().size() / kBytesCopiedPerStep;
  return steps;
}

}  // namespace crosscheck::gotemplate
