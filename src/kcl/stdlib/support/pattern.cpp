// RE2 does the work when it can, in linear time. PCRE2 takes over for what RE2 lacks: look-around, back-references,
// `(?x)`, large counts, and `\w`, `\d`, `\s` and `\b` beyond ASCII.

#include "kcl/stdlib/support/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/core.h>
#include <pcre2.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <exception>
#include <utility>

#include "base/regex_cost.h"
#include "base/text.h"
#include "base/unicode.h"
#include "kcl/eval/runtime_error.h"
#include "kcl/stdlib/support/pattern_dialect.h"

namespace crosscheck::kcl::stdlib {

class Pattern::Engine {
 public:
  using Groups = std::vector<std::optional<std::string_view>>;

  virtual ~Engine() = default;
  virtual bool find(std::string_view text, std::size_t position, Groups& groups) = 0;
  /// Negative when there is none.
  virtual int group_number(const std::string& name) const = 0;
};

namespace {

constexpr std::size_t kStepsPerSearch = 8;

class LinearEngine : public Pattern::Engine {
 public:
  LinearEngine(Runtime& runtime, const std::string& pattern, std::string_view text)
      : runtime_(runtime), code_(pattern, RE2::Quiet), rereading_(code_, text) {}

  const RE2& code() const { return code_; }

  bool find(std::string_view text, std::size_t position, Groups& groups) override {
    const int count = code_.NumberOfCapturingGroups() + 1;
    std::vector<re2::StringPiece> found(static_cast<std::size_t>(count));
    if (!code_.Match({text.data(), text.size()}, position, text.size(), RE2::UNANCHORED, found.data(), count))
      return false;
    runtime_.spend(rereading_.steps_after(position, found[0].data() + found[0].size() - text.data()));
    groups.clear();
    for (const re2::StringPiece& group : found) {
      groups.push_back(group.data() != nullptr ? std::optional(std::string_view(group.data(), group.size()))
                                               : std::nullopt);
    }
    return true;
  }

  int group_number(const std::string& name) const override {
    const auto found = code_.NamedCapturingGroups().find(name);
    return found != code_.NamedCapturingGroups().end() ? found->second : -1;
  }

 private:
  Runtime& runtime_;
  RE2 code_;
  Rereading<RE2, re2::StringPiece> rereading_;
};

class BacktrackingEngine : public Pattern::Engine {
 public:
  BacktrackingEngine(Runtime& runtime, const std::string& pattern) : runtime_(runtime) {
    constexpr std::uint32_t kMaxMemoryKib = 64 * 1024;
    int error = 0;
    PCRE2_SIZE offset = 0;
    code_.reset(pcre2_compile(bytes(pattern), pattern.size(),
                              PCRE2_UTF | PCRE2_UCP | PCRE2_DOLLAR_ENDONLY | PCRE2_ALT_CIRCUMFLEX | PCRE2_AUTO_CALLOUT,
                              &error, &offset, nullptr));
    if (code_ == nullptr) fail(message(error));
    match_.reset(pcre2_match_data_create_from_pattern(code_.get(), nullptr));
    limits_.reset(pcre2_match_context_create(nullptr));
    pcre2_set_match_limit(limits_.get(), kMaxBacktracking);
    pcre2_set_callout(limits_.get(), count_move, this);
    pcre2_set_heap_limit(limits_.get(), kMaxMemoryKib);
  }

  bool find(std::string_view text, std::size_t position, Groups& groups) override {
    const int count =
        pcre2_match(code_.get(), bytes(text), text.size(), position, options_, match_.get(), limits_.get());
    if (out_of_steps_) std::rethrow_exception(out_of_steps_);
    if (count == PCRE2_ERROR_NOMATCH) return false;
    if (count < 0) throw LimitError("a regular expression could not be matched: " + message(count));
    options_ = PCRE2_NO_UTF_CHECK;
    const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(match_.get());
    groups.assign(pcre2_get_ovector_count(match_.get()), std::nullopt);
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
      if (bounds[2 * i] != PCRE2_UNSET) groups[i] = text.substr(bounds[2 * i], bounds[2 * i + 1] - bounds[2 * i]);
    }
    return true;
  }

  int group_number(const std::string& name) const override {
    return pcre2_substring_number_from_name(code_.get(), bytes(name));
  }

 private:
  /// PCRE2's own limit starts again at each position of the text, and does not see how far a repeat runs.
  static int count_move(pcre2_callout_block* block, void* engine) {
    constexpr std::size_t kBytesRepeatedPerStep = 4;
    auto& self = *static_cast<BacktrackingEngine*>(engine);
    const std::size_t last = std::exchange(self.position_, block->current_position);
    try {
      self.runtime_.spend(1 + (self.position_ - std::min(self.position_, last)) / kBytesRepeatedPerStep);
    } catch (const LimitError&) {
      self.out_of_steps_ = std::current_exception();
      return PCRE2_ERROR_CALLOUT;
    }
    return 0;
  }

  static PCRE2_SPTR bytes(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

  static std::string message(int error) {
    std::array<PCRE2_UCHAR, 256> buffer{};
    pcre2_get_error_message(error, buffer.data(), buffer.size());
    return reinterpret_cast<const char*>(buffer.data());
  }

  template <typename T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  Runtime& runtime_;
  std::size_t position_ = 0;
  std::exception_ptr out_of_steps_;
  Owned<pcre2_code> code_{nullptr, pcre2_code_free};
  Owned<pcre2_match_data> match_{nullptr, pcre2_match_data_free};
  Owned<pcre2_match_context> limits_{nullptr, pcre2_match_context_free};
  std::uint32_t options_ = 0;
};

std::unique_ptr<Pattern::Engine> engine_for(Runtime& runtime, std::string_view pattern, std::string_view text) {
  runtime.spend(pattern.size());
  try {
    const PortablePattern portable = to_portable_pattern(pattern);
    if (!portable.has_unicode_classes || count_code_points(text) == text.size()) {
      auto linear = std::make_unique<LinearEngine>(runtime, portable.text, text);
      runtime.spend(steps_to_compile(linear->code()) + steps_to_search(linear->code(), text.size()));
      if (linear->code().ok()) return linear;
    }
    runtime.spend(portable.text.size() * kStepsPerSearch);
    return std::make_unique<BacktrackingEngine>(runtime, portable.text);
  } catch (const RuntimeError& error) {
    fail(fmt::format("invalid regular expression '{}': {}", pattern, error.what()));
  }
}

}  // namespace

Pattern::Pattern(Runtime& runtime, std::string_view pattern, std::string_view text)
    : runtime_(runtime), text_(text.empty() ? "" : text), engine_(engine_for(runtime, pattern, text)) {}

Pattern::~Pattern() = default;

bool Pattern::is_valid(Runtime& runtime, std::string_view pattern) {
  try {
    engine_for(runtime, pattern, "");
  } catch (const RuntimeError&) {
    return false;
  }
  return true;
}

bool Pattern::find(std::size_t position) {
  runtime_.spend(kStepsPerSearch + groups_.size());
  return engine_->find(text_, position, groups_);
}

bool Pattern::next() {
  if (groups_.empty()) return find(0);
  const std::size_t last_end = end();
  if (!groups_[0]->empty()) {
    if (!find(last_end)) return false;
    if (end() > last_end) return true;
  }
  if (last_end == text_.size()) return false;
  std::size_t position = last_end;
  next_code_point(text_, position);
  return find(position);
}

std::string_view Pattern::named_group(std::string_view name) const {
  const std::int64_t number = parse_int(name).value_or(engine_->group_number(std::string(name)));
  return number >= 0 && number < std::ssize(groups_) ? groups_[static_cast<std::size_t>(number)].value_or("") : "";
}

}  // namespace crosscheck::kcl::stdlib
