#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "gotemplate/sprig/topics.h"
#include "gotemplate/template.h"

namespace crosscheck::gotemplate::sprig {
namespace {

/// Comparing and printing one count as a few steps, whatever its length.
constexpr std::size_t kMaxVersionBytes = 1024;

/// A semantic version, or the pattern in a constraint.
class SemanticVersion : public Object {
 public:
  SemanticVersion(const std::string& text, bool allow_wildcards) : original_(text) {
    if (text.size() > kMaxVersionBytes) {
      throw Error(fmt::format("a version is longer than the limit of {} bytes", kMaxVersionBytes));
    }
    static const RE2 shape(R"(v?(\d+|[xX*])(?:\.(\d+|[xX*]))?(?:\.(\d+|[xX*]))?)"
                           R"((?:-([0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*))?(?:\+([0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*))?)");
    std::array<std::string, 3> parts;
    bool valid = RE2::FullMatch(text, shape, parts.data(), &parts[1], &parts[2], &prerelease, &metadata_);
    for (; given < parts.size() && parse_int(parts.at(given)); ++given) numbers.at(given) = *parse_int(parts.at(given));
    if (given < parts.size() && !parts.at(given).empty())
      valid = valid && allow_wildcards && parts.at(given).size() == 1;
    if (!valid) throw Error(fmt::format("invalid semantic version \"{}\"", text));
  }

  int compare(const SemanticVersion& other) const {
    if (numbers != other.numbers) return numbers < other.numbers ? -1 : 1;
    if (prerelease == other.prerelease) return 0;
    if (prerelease.empty() || other.prerelease.empty()) return prerelease.empty() ? 1 : -1;
    const std::vector<std::string_view> mine = split(prerelease, '.');
    const std::vector<std::string_view> theirs = split(other.prerelease, '.');
    return std::lexicographical_compare(mine.begin(), mine.end(), theirs.begin(), theirs.end(), is_earlier) ? -1 : 1;
  }

  /// Whether the first `count` numbers are the same.
  bool shares(const SemanticVersion& other, std::size_t count) const {
    return std::equal(numbers.begin(), numbers.begin() + count, other.numbers.begin());
  }

  std::string type_name() const override { return "*semver.Version"; }
  doc::Value to_document() const override { return text(); }
  std::string text() const override {
    return fmt::format("{}.{}.{}{}{}{}{}", numbers[0], numbers[1], numbers[2], prerelease.empty() ? "" : "-",
                       prerelease, metadata_.empty() ? "" : "+", metadata_);
  }

  std::optional<Value> member(std::string_view name, std::span<const Value> arguments) const override {
    if (arguments.size() == 1) {
      const auto* other = dynamic_cast<const SemanticVersion*>(arguments[0].as_object());
      if (other == nullptr) return std::nullopt;
      if (name == "Compare") return Value::integer(compare(*other));
      if (name == "Equal") return compare(*other) == 0;
      if (name == "LessThan") return compare(*other) < 0;
      if (name == "GreaterThan") return compare(*other) > 0;
    }
    if (name == "Major" || name == "Minor" || name == "Patch") {
      return Value::int64(numbers.at(name == "Major" ? 0 : name == "Minor" ? 1 : 2));
    }
    if (name == "Prerelease") return prerelease;
    if (name == "Metadata") return metadata_;
    if (name == "Original") return original_;
    if (name == "String") return text();
    throw UnsupportedError(fmt::format("the method `{}` of a version is not built in", name));
  }

  std::array<std::int64_t, 3> numbers{};
  /// How many of the numbers were written.
  std::size_t given = 0;
  std::string prerelease;

 private:
  /// Numbers come before words.
  static bool is_earlier(std::string_view a, std::string_view b) {
    const std::optional<std::int64_t> x = parse_int(a);
    const std::optional<std::int64_t> y = parse_int(b);
    return x && y ? *x < *y : x || y ? x.has_value() : a < b;
  }

  std::string original_;
  std::string metadata_;
};

bool satisfies(const SemanticVersion& version, const std::string& op, const SemanticVersion& bound) {
  const int order = version.compare(bound);
  const bool partial = bound.given < 3;
  // `*` stands for 0.0.0 in a comparison.
  const bool within = partial && bound.given > 0 && version.shares(bound, bound.given);
  if (op == "!=") return order != 0 && !within;
  if (op == ">") return order > 0 && !within;
  if (op == "<") return order < 0;
  if (op == ">=" || op == "=>") return order >= 0;
  if (op == "<=" || op == "=<") return bound.given == 0 ? version.shares(bound, 2) : order <= 0 || within;
  if (op == "^") {
    const std::size_t fixed = bound.numbers[0] > 0 || bound.given == 1   ? 1
                              : bound.numbers[1] > 0 || bound.given == 2 ? 2
                                                                         : 3;
    return order >= 0 && version.shares(bound, fixed);
  }
  if (!op.starts_with('~') && !partial) return order == 0;
  const bool any = bound.given % 3 == 0 && bound.numbers == std::array<std::int64_t, 3>{};
  return order >= 0 && (any || version.shares(bound, bound.given == 1 ? 1 : 2));
}

/// Conditions that must all hold. A pre-release passes only if one of them names a pre-release.
bool satisfies_all(const SemanticVersion& version, std::string conditions) {
  static const RE2 range(R"(([^\s,]+)\s+-\s+([^\s,]+))");
  static const RE2 condition(R"(\s*(!=|>=|=>|<=|=<|~>|[=><~^]|)\s*([^\s,]+)\s*,?)");
  RE2::GlobalReplace(&conditions, range, R"(>=\1 <=\2)");
  re2::StringPiece rest(conditions);
  bool holds = true;
  bool names_prerelease = false;
  do {
    std::string op;
    std::string text;
    if (!RE2::Consume(&rest, condition, &op, &text)) throw Error(fmt::format("improper constraint: {}", conditions));
    const SemanticVersion bound(text, true);
    holds = holds && satisfies(version, op, bound);
    names_prerelease = names_prerelease || !bound.prerelease.empty();
  } while (!rest.empty());
  return holds && (version.prerelease.empty() || names_prerelease);
}

Value compare_versions(Call& call) {
  const SemanticVersion version(call.str(1), false);
  const std::string alternatives = replace_all(call.str(0), "||", "|");
  bool holds = false;
  for (const std::string_view conditions : split(alternatives, '|')) {
    holds = satisfies_all(version, std::string(conditions)) || holds;
  }
  return holds;
}

}  // namespace

void add_versions(Functions& functions) {
  const std::initializer_list<Definition> definitions = {
      {"semver", "s",
       [](Call& c) -> Value { return Value::object(std::make_shared<SemanticVersion>(c.str(0), false)); }},
      {"semverCompare", "ss", compare_versions},
  };
  add(functions, definitions);
}

}  // namespace crosscheck::gotemplate::sprig
