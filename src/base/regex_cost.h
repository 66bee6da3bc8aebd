#pragma once

// What RE2's work counts towards a language's limit on steps. RE2 is linear in the text, but the factor is the size
// of the compiled pattern, which a short text such as `.{999}` makes large.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace crosscheck {

/// `pattern` is an RE2. It is a parameter so that this layer need not link RE2.
template <typename Pattern>
std::size_t steps_to_compile(const Pattern& pattern) {
  constexpr std::size_t kStepsPerPattern = 200;
  constexpr std::size_t kStepsPerPart = 8;
  constexpr std::size_t kInstructionsBeforeGivingUp = 500'000;
  const std::size_t instructions = pattern.error_code() == Pattern::ErrorPatternTooLarge
                                       ? kInstructionsBeforeGivingUp
                                       : static_cast<std::size_t>(std::max(pattern.ProgramSize(), 0));
  return kStepsPerPattern + (pattern.pattern().size() + instructions) * kStepsPerPart;
}

/// For one pass over a text.
template <typename Pattern>
std::size_t steps_to_search(const Pattern& pattern, std::size_t text_size) {
  constexpr std::size_t kTransitionsPerStep = 8;
  const auto instructions = static_cast<std::size_t>(std::max(pattern.ProgramSize(), 0));
  return text_size * std::min(instructions, text_size) / kTransitionsPerStep;
}

/// An RE2 pattern that also matches wherever a search for `pattern` is still undecided at the end of the text.
/// Nothing if that cannot be written.
std::optional<std::string> pattern_or_its_start(std::string_view pattern);

/// Counts what a search for all matches reads twice. To know that `a*b|a` matches one `a`, RE2 reads on to the last,
/// and does so again for each match. It does not tell how far it read, so a second pattern finds that out. `Piece` is
/// RE2's view of a text.
template <typename Pattern, typename Piece>
class Rereading {
 public:
  /// Both must outlive this.
  Rereading(const Pattern& pattern, std::string_view text)
      : pattern_(pattern), text_(text), allowance_(text.size() * kFreePasses) {}

  /// For the search that began at `position`, and whose match ended at `end`.
  std::size_t steps_after(std::size_t position, std::size_t end) {
    const std::size_t rest = text_.size() - end;
    if (rest <= kFreeBytes) return 0;
    if (rest <= allowance_) {
      allowance_ -= rest;
      return 0;
    }
    const std::size_t setup = probe_ ? 0 : steps_to_compile(make_probe());
    std::size_t reach = kFreeBytes;
    while (reach < rest && is_undecided(position, end + reach)) reach *= 2;
    return setup + (reach == kFreeBytes ? 0 : steps_to_search(pattern_, std::min(reach, rest)));
  }

 private:
  /// This much is too little to be worth measuring: for the whole text, and for each match.
  static constexpr std::size_t kFreePasses = 16;
  static constexpr std::size_t kFreeBytes = 64;

  const Pattern& make_probe() {
    return probe_.emplace(pattern_or_its_start(pattern_.pattern()).value_or("(?s).*"), Pattern::Quiet);
  }

  bool is_undecided(std::size_t position, std::size_t cut) const {
    while (cut < text_.size() && (text_[cut] & 0xC0) == 0x80) ++cut;
    Piece found;
    return !probe_->ok() || !probe_->Match({text_.data(), cut}, position, cut, Pattern::UNANCHORED, &found, 1) ||
           found.data() + found.size() == text_.data() + cut;
  }

  const Pattern& pattern_;
  std::string_view text_;
  std::size_t allowance_;
  std::optional<Pattern> probe_;
};

}  // namespace crosscheck
