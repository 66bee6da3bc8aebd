#include <re2/re2.h>

#include <algorithm>

#include "base/error.h"
#include "base/regex_cost.h"
#include "base/regex_replacement.h"
#include "base/text.h"
#include "base/unicode.h"
#include "gotemplate/cost.h"
#include "gotemplate/sprig/topics.h"

namespace crosscheck::gotemplate::sprig {
namespace {

constexpr std::size_t kStepsPerMatch = 4;

/// The matches of the call's first argument in its second.
class Matches {
 public:
  explicit Matches(Call& call)
      : execution_(call.execution), pattern_(replace_all(call.str(0), "(?<", "(?P<"), RE2::Quiet), text_(call.str(1)) {
    execution_.spend(steps_to_compile(pattern_) + steps_to_search(pattern_, text_.size()));
    groups_.resize(static_cast<std::size_t>(std::max(pattern_.NumberOfCapturingGroups(), 0)) + 1);
  }

  bool is_valid() const { return pattern_.ok(); }

  /// An empty match that touches the one before is skipped.
  bool next() {
    if (!is_valid()) throw Error("error parsing regexp: " + pattern_.error());
    while (position_ <= text_.size()) {
      execution_.spend(kStepsPerMatch + groups_.size());
      if (!pattern_.Match({text_.data(), text_.size()}, position_, text_.size(), RE2::UNANCHORED, groups_.data(),
                          static_cast<int>(groups_.size())))
        break;
      execution_.spend(rereading_.steps_after(position_, end()));
      const bool touches = groups_[0].empty() && start() == previous_end_;
      position_ = previous_end_ = end();
      if (groups_[0].empty() && position_ == text_.size()) {
        ++position_;
      } else if (groups_[0].empty()) {
        next_code_point(text_, position_);
      }
      if (!touches) return true;
    }
    return false;
  }

  std::size_t start() const { return static_cast<std::size_t>(groups_[0].data() - text_.data()); }
  std::size_t end() const { return start() + groups_[0].size(); }

  /// By name or by number; empty when there is no such group.
  std::string group(const std::string& name) const {
    const auto named = pattern_.NamedCapturingGroups().find(name);
    const auto index = static_cast<std::size_t>(
        named != pattern_.NamedCapturingGroups().end() ? named->second : parse_int(name).value_or(-1));
    return index < groups_.size() ? std::string(groups_[index]) : "";
  }

 private:
  Execution& execution_;
  RE2 pattern_;
  std::string_view text_;
  Rereading<RE2, re2::StringPiece> rereading_{pattern_, text_};
  std::vector<re2::StringPiece> groups_;
  std::size_t position_ = 0;
  std::size_t previous_end_ = std::string_view::npos;
};

Value replace_matches(Call& call, bool expands) {
  std::string out;
  std::size_t copied = 0;
  for (Matches match(call); match.next(); copied = match.end()) {
    out.append(call.str(1), copied, match.start() - copied);
    call.execution.spend(call.str(2).size() / kBytesProcessedPerStep);
    const auto group = [&](std::string_view name) { return match.group(std::string(name)); };
    const auto append = [&](std::string_view piece) { check_text_size((out += piece).size()); };
    if (expands) expand_replacement(call.str(2), group, append);
    if (!expands) append(call.str(2));
  }
  return out.append(call.str(1), copied);
}

Value matches_or_false(Call& call) {
  Matches match(call);
  return match.is_valid() && match.next();
}

Value first_match(Call& call) {
  Matches match(call);
  return match.next() ? match.group("0") : "";
}

Value all_matches(Call& call) {
  std::vector<std::string> found;
  for (Matches match(call); match.next() && std::ssize(found) != call.integer(2);) found.push_back(match.group("0"));
  return found.empty() ? Value::nil_list() : Value::strings(found);
}

Value split_at_matches(Call& call) {
  const std::string& text = call.str(1);
  if (call.integer(2) == 0) return Value::nil_list();
  if (text.empty() && !call.str(0).empty()) return Value::strings({""});
  std::vector<std::string> pieces;
  std::size_t begin = 0;
  std::size_t end = 0;
  for (Matches match(call); match.next() && std::ssize(pieces) + 1 != call.integer(2); begin = match.end()) {
    end = match.start();
    if (match.end() != 0) pieces.push_back(text.substr(begin, end - begin));
  }
  if (end != text.size()) pieces.push_back(text.substr(begin));
  return Value::strings(pieces);
}

Value quote_meta(Call& call) {
  std::string out;
  for (const char c : call.str(0)) {
    if (has_substring("\\.+*?()|[]{}^$", {&c, 1})) out += '\\';
    out += c;
  }
  return out;
}

}  // namespace

void add_regular_expressions(Functions& functions) {
  const std::initializer_list<Definition> definitions = {
      {"regexMatch", "ss", matches_or_false},
      {"mustRegexMatch", "ss", [](Call& c) -> Value { return Matches(c).next(); }},
      {"regexFind", "ss", first_match, "mustRegexFind"},
      {"regexFindAll", "ssi", all_matches, "mustRegexFindAll"},
      {"regexReplaceAll", "sss", [](Call& c) -> Value { return replace_matches(c, true); }, "mustRegexReplaceAll"},
      {"regexReplaceAllLiteral", "sss", [](Call& c) -> Value { return replace_matches(c, false); },
       "mustRegexReplaceAllLiteral"},
      {"regexSplit", "ssi", split_at_matches, "mustRegexSplit"},
      {"regexQuoteMeta", "s", quote_meta},
  };
  add(functions, definitions);
}

}  // namespace crosscheck::gotemplate::sprig
