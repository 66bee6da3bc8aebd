#include <algorithm>

#include "base/text.h"
#include "doc/expect.h"
#include "doc/object.h"
#include "policy/config/languages.h"
#include "policy/config/readers.h"

namespace crosscheck::policy {
namespace {

/// The position of `rule[key]` among `words`; the first if it is absent.
std::size_t read_choice(const doc::Value& rule, std::string_view key, const std::vector<std::string>& words) {
  const auto found = std::find(words.begin(), words.end(), doc::optional_string(rule, key, words.front()));
  if (found == words.end()) {
    throw Error(fmt::format("`{}` must be one of: {}", key, join(words, ", ")), rule[key].place());
  }
  return static_cast<std::size_t>(found - words.begin());
}

doc::Path read_field_path(const doc::Value& rule) {
  const std::string text = doc::optional_string(rule, "path");
  try {
    return text.empty() ? doc::Path() : doc::parse_path(text);
  } catch (const Error& error) {
    throw Error(error.what(), rule["path"].place());
  }
}

class CelCheck {
 public:
  CelCheck(const doc::Value& rule, Part part)
      : kinds_(doc::optional_strings(rule, "kinds")),
        path_(read_field_path(rule)),
        message_(doc::optional_string(rule, "message")),
        part_(part),
        program_(compile(rule, part)) {
    if (message_.empty()) message_ = fmt::format("does not satisfy `{}`", trim(rule["expression"].str()));
  }

  void operator()(Context& c, const Node& part) const {
    const auto is_this_kind = [&](const std::string& kind) {
      return doc::version_of(kind) == c.object.kind &&
             (!has_substring(kind, "/") || doc::group_of(kind) == doc::group_of(c.object.api_version));
    };
    if (!kinds_.empty() && std::none_of(kinds_.begin(), kinds_.end(), is_this_kind)) return;
    std::vector<cel::Value> variables = {cel::from_document(c.root.value()), cel::from_document(c.inventory->values())};
    if (part_ != Part::kObject) variables.push_back(cel::from_document(c.pod.value()));
    if (part_ == Part::kContainer) variables.push_back(cel::from_document(c.container.value()));
    const cel::Result result = program_.evaluate(variables, kMaxCustomCheckCost);
    const Node field = part.deepest_along(path_);
    if (result.outcome != cel::Outcome::kValue) {
      report_failed_evaluation(c, field, result);
    } else if (!result.value.is(cel::Kind::kBool)) {
      c.fail(field, "makes the expression give something other than true or false");
    } else if (!result.value.is_true()) {
      c.fail(field, "{}", message_);
    }
  }

 private:
  static cel::Program compile(const doc::Value& rule, Part part) {
    const std::string& source = doc::required_string(rule, "a rule", "expression");
    const Origin where = rule["expression"].place();
    if (part == Part::kObject) return compile_expression(source, {"object", "objects"}, where);
    if (part == Part::kPodSpec) return compile_expression(source, {"object", "objects", "pod"}, where);
    return compile_expression(source, {"object", "objects", "pod", "container"}, where);
  }

  std::vector<std::string> kinds_;
  doc::Path path_;
  std::string message_;
  Part part_;
  cel::Program program_;
};

}  // namespace

void add_custom_rules(const doc::Value& section, RuleSet& rule_set) {
  constexpr Target kTargets[] = {objects(kAnyKind), kPods, kAllContainers};
  constexpr report::Severity kSeverities[] = {report::Severity::kError, report::Severity::kWarning,
                                              report::Severity::kNote};
  for (const doc::Value& entry : doc::expect_kind(section, "`rules`", doc::Kind::kList).items()) {
    doc::expect_keys(entry, "a rule", {"id", "expression", "message", "fix", "severity", "kinds", "each", "path"});
    const std::string& name = doc::required_string(entry, "a rule", "id");
    if (name.find_first_of("/*?, ") != std::string::npos) {
      throw Error("a rule's `id` cannot hold `/`, `*`, `?`, a comma or a space", entry["id"].place(),
                  "write just the name; reports put `custom/` before it");
    }
    if (find_rule(rule_set, Tool::kCustom, name) != nullptr) {
      throw Error(fmt::format("there is already a rule `{}`", name), entry["id"].place());
    }
    Rule rule = make_rule(Tool::kCustom, name);
    rule.target = kTargets[read_choice(entry, "each", {"object", "pod", "container"})];
    rule.severity = kSeverities[read_choice(entry, "severity", {"error", "warning", "note"})];
    rule.fix = doc::optional_string(entry, "fix");
    rule.check = CelCheck(entry, rule.target.part);
    rule_set.rules.push_back(std::move(rule));
  }
}

}  // namespace crosscheck::policy
