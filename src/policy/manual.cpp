#include "policy/manual.h"

#include "base/text.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

std::string describe_target(const Rule& rule) {
  const Target& target = rule.target;
  std::string text;
  if (target.part == Part::kObject) {
    text = join(kind_names(rule.kinds()), ", ");
  } else if (target.part == Part::kPodSpec) {
    text = "pods";
  } else {
    text = target.ephemeral_containers ? "all containers"
           : target.init_containers    ? "containers, init containers"
                                       : "containers";
  }
  return target.excluded == 0 ? text : text + ", except in " + join(kind_names(target.excluded), " and ");
}

std::string describe_specifics(const Rule& rule) {
  if (rule.parameters.empty() || rule.parameters == "{}") return std::string(rule.note);
  return fmt::format("Template `{}` with `{}`.", rule.template_name, rule.parameters);
}

std::string_view describe_frame(Frame frame) {
  constexpr std::string_view kPlaces[] = {"", "a Deployment's spec", "a pod spec", "a container"};
  return kPlaces[static_cast<std::size_t>(frame)];
}

}  // namespace

std::vector<ManualPage> manual_pages() {
  const RuleTable& table = built_in_rules();
  std::vector<ManualPage> pages;
  for (const RuleTable::Topic& topic : table.topics()) {
    for (const Concern* concern : topic.concerns) {
      ManualPage& page = pages.emplace_back(ManualPage{topic.title, concern->summary, concern->why, concern->fix,
                                                       describe_frame(concern->frame), concern->bad, concern->good});
      for (const Rule& rule : table.rules()) {
        if (rule.concern != concern) continue;
        page.rules.push_back({rule.id, std::string(report::severity_name(rule.severity)), rule.on_by_default,
                              describe_target(rule), describe_specifics(rule)});
      }
    }
  }
  return pages;
}

}  // namespace crosscheck::policy
