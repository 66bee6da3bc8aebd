#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/engine/context.h"
#include "policy/engine/parameters.h"
#include "report/finding.h"

namespace crosscheck::policy {

/// Looks at one object, pod spec or container, and calls `Context::fail` for each fault.
using Check = std::function<void(Context&, const Node&)>;

enum class Part : std::uint8_t { kObject, kPodSpec, kContainer };

/// What a check is called with.
struct Target {
  Part part = Part::kObject;
  Kinds kinds = 0;  ///< 0 for whatever the tool takes to have pods.
  Kinds excluded = 0;
  bool regular_containers = true;
  bool init_containers = false;
  bool ephemeral_containers = false;
  /// Datree: also the `spec` of a map whose `kind` is not that of a standard workload.
  bool any_spec = false;
  /// Datree: `containers` that is not a list is no fault.
  bool lax = false;

  constexpr Target except(Kinds some) const {
    Target target = *this;
    target.excluded = some;
    return target;
  }
  constexpr Target anywhere() const {
    Target target = *this;
    target.any_spec = true;
    return target;
  }
  constexpr Target if_listed() const {
    Target target = *this;
    target.lax = true;
    return target;
  }
};

constexpr Target objects(Kinds kinds) { return {.kinds = kinds}; }
inline constexpr Target kPods{.part = Part::kPodSpec};
inline constexpr Target kContainers{.part = Part::kContainer};
inline constexpr Target kContainersAndInit{.part = Part::kContainer, .init_containers = true};
inline constexpr Target kAllContainers{.part = Part::kContainer, .init_containers = true, .ephemeral_containers = true};

/// What an example is a piece of.
enum class Frame : std::uint8_t { kDocuments, kDeploymentSpec, kPodSpec, kContainer };

/// One kind of fault, with its manual page. The rules that object to it share it.
struct Concern {
  std::string_view key;
  std::string_view summary;  ///< What should hold.
  std::string_view why;
  std::string_view fix;
  Frame frame = Frame::kDocuments;
  std::string bad;   ///< Fails each of the rules.
  std::string good;  ///< Passes each of the rules.

  /// Whether the line of such a fault is likely to hold a secret.
  bool is_sensitive() const { return key.starts_with("secret-"); }
};

struct Rule {
  std::string id;
  Tool tool = Tool::kCustom;
  report::Severity severity = report::Severity::kError;
  bool on_by_default = false;
  Target target;
  Check check;
  /// What sets it apart from the others of its concern.
  std::string_view note;
  const Concern* concern = nullptr;
  /// For a rule without a concern.
  std::string fix;
  /// The user's own words, put before each message.
  std::string preface;
  /// Why it cannot be run; thrown if it is turned on.
  std::optional<Error> refusal;

  /// kube-linter: the template that it is made from. With `parameters` (YAML) that gives its check.
  std::string_view template_name;
  std::string_view parameters;

  /// The id without its tool.
  std::string_view name() const { return std::string_view(id).substr(tool_name(tool).size() + 1); }
  Kinds kinds() const;

  /// Gives its check the name by which custom checks know it, if that is not the rule's own.
  Rule as_template(std::string_view name) &&;
};

/// What a kube-linter check is made from.
struct Template {
  std::string_view name;
  Target target;
  std::function<Check(Parameters&)> make;
};

enum Default : std::uint8_t { kOff, kOn };
inline constexpr report::Severity kDanger = report::Severity::kError;
inline constexpr report::Severity kWarning = report::Severity::kWarning;

/// A rule with no check yet, on by default.
Rule make_rule(Tool tool, std::string_view name);

Rule polaris(std::string_view name, report::Severity severity, Target target, Check check, std::string_view note = {});
Rule datree(std::string_view name, Default state, Target target, Check check, std::string_view note = {});
Rule kube_linter(std::string_view name, Default state, Target target, Check check, std::string_view note = {});
/// `kinds` narrows the template's.
Rule kube_linter_from(std::string_view name, Default state, std::string_view template_name, std::string_view parameters,
                      Kinds kinds = 0);

/// The built-in rules, by topic and concern.
class RuleTable {
 public:
  struct Topic {
    std::string_view title;
    std::vector<const Concern*> concerns;
  };

  void start_topic(std::string_view title) { topics_.push_back({title}); }
  /// A template comes before the rules that are made from it.
  void add_template(std::string_view name, Target target, std::function<Check(Parameters&)> make);
  void add(Concern concern, std::vector<Rule> rules);

  const std::vector<Topic>& topics() const { return topics_; }
  const std::vector<Rule>& rules() const { return rules_; }
  const std::vector<Template>& templates() const { return templates_; }

  /// Each is null if there is none.
  const Concern* find_concern(std::string_view key) const;
  const Template* find_template(std::string_view name) const;

 private:
  std::vector<Topic> topics_;
  std::deque<Concern> concerns_;
  std::vector<Rule> rules_;
  std::vector<Template> templates_;
};

/// Throws `Error` if the parameters do not suit the template.
Check instantiate(const Template& source, Parameters parameters);

}  // namespace crosscheck::policy
