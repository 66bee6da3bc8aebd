#include <array>

#include "base/regex_replacement.h"
#include "base/text.h"
#include "kcl/output/plan.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/support/pattern.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

/// `match` does not anchor at the start either.
Value regex_search(Call& call) {
  Pattern pattern(call.runtime, text_argument(call, 1, "pattern"), text_argument(call, 0, "string"));
  return Value::boolean(pattern.find(0));
}

Value regex_compile(Call& call) {
  return Value::boolean(Pattern::is_valid(call.runtime, text_argument(call, 0, "pattern")));
}

Value regex_replace(Call& call) {
  const std::string_view text = text_argument(call, 0, "string");
  Pattern pattern(call.runtime, text_argument(call, 1, "pattern"), text);
  const std::string_view replacement = text_argument(call, 2, "replace");
  const std::int64_t limit = int_argument(call, 3, "count", 0);
  std::string out;
  std::size_t copied = 0;
  for (std::int64_t count = 0; (limit <= 0 || count < limit) && pattern.next(); ++count) {
    out += text.substr(copied, pattern.start() - copied);
    call.runtime.spend(replacement.size() / kBytesDecodedPerStep);
    expand_replacement(
        replacement, [&](std::string_view name) { return pattern.named_group(name); },
        [&](std::string_view piece) { check_output_size((out += piece).size()); });
    copied = pattern.end();
  }
  return call.string(out.append(text, copied));
}

/// With one group the whole match is returned, not the group.
Value regex_findall(Call& call) {
  Pattern pattern(call.runtime, text_argument(call, 1, "pattern"), text_argument(call, 0, "string"));
  ListBuilder matches(call);
  while (pattern.next()) {
    if (pattern.groups().size() < 3) {
      matches.add_borrowed(*pattern.groups().front());
      continue;
    }
    ListBuilder groups(call);
    for (const std::optional<std::string_view>& group : std::span(pattern.groups()).subspan(1)) {
      if (!group) fail("regex.findall() cannot return a group that took no part in the match");
      groups.add_borrowed(*group);
    }
    matches.add(groups.value());
  }
  return matches.value();
}

/// What follows the last allowed cut is dropped.
Value regex_split(Call& call) {
  const std::string_view text = text_argument(call, 0, "string");
  Pattern pattern(call.runtime, text_argument(call, 1, "pattern"), text);
  const std::int64_t limit = int_argument(call, 2, "maxsplit", 0);
  ListBuilder fields(call);
  std::size_t position = 0;
  while (pattern.find(position)) {
    if (pattern.end() == position && limit <= 0)
      fail("regex.split() never ends when the pattern matches an empty text");
    fields.add_borrowed(text.substr(position, pattern.start() - position));
    if (std::ssize(fields) == limit) return fields.value();
    position = pattern.end();
  }
  fields.add_borrowed(text.substr(position));
  return fields.value();
}

constexpr auto kRegexModule = std::to_array<LibraryEntry>({
    {{"match", regex_search}, "(string: str, pattern: str) -> bool"},
    {{"search", regex_search}, "(string: str, pattern: str) -> bool"},
    {{"compile", regex_compile}, "(pattern: str) -> bool"},
    {{"replace", regex_replace}, "(string: str, pattern: str, replace: str, count?: int) -> str"},
    {{"findall", regex_findall}, "(string: str, pattern: str) -> [str]"},
    {{"split", regex_split}, "(string: str, pattern: str, maxsplit?: int) -> [str]"},
});

}  // namespace

Table regex_module() { return kRegexModule; }

}  // namespace crosscheck::kcl::stdlib
