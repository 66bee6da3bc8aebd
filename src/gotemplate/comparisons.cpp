#include "gotemplate/comparisons.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "gotemplate/tree.h"

namespace crosscheck::gotemplate {
namespace {

bool compares(const Operand& callee) {
  constexpr std::array<std::string_view, 13> kComparing = {"eq",        "ne",        "lt",       "le",     "gt",
                                                           "ge",        "has",       "mustHas",  "hasKey", "contains",
                                                           "hasPrefix", "hasSuffix", "deepEqual"};
  return callee.kind == Operand::Kind::kFunction &&
         std::find(kComparing.begin(), kComparing.end(), callee.text) != kComparing.end();
}

class ComparisonFinder {
 public:
  std::vector<Comparison> find(const Template::Parts& parts) && {
    for (const auto& named : parts.templates) visit(named.second, {});
    return std::move(found_);
  }

 private:
  /// What a value may be made of.
  struct Makings {
    std::set<std::string> fields;
    doc::List constants;

    void add(const Makings& other) {
      fields.insert(other.fields.begin(), other.fields.end());
      for (const doc::Value& constant : other.constants) {
        if (std::find(constants.begin(), constants.end(), constant) == constants.end()) constants.push_back(constant);
      }
    }
  };

  void visit(const Body& body, const Makings& dot) {
    for (const Node& node : body) {
      makings_of(node.pipeline, dot);
      for (const Branch& branch : node.branches) {
        const Makings value = makings_of(branch.condition, dot);
        visit(branch.body, node.kind == Node::Kind::kIf ? dot : value);
      }
      visit(node.otherwise, dot);
    }
  }

  Makings makings_of(const Pipeline& pipeline, const Makings& dot) {
    Makings value;
    for (const Command& command : pipeline.commands) {
      const std::string_view callee = command.front().text;
      const bool takes_keys = callee == "index" || callee == "get" || callee == "dig";
      for (const Operand& operand : command) {
        if (takes_keys && operand.constant.is_string()) {
          value.fields.insert(operand.constant.str());
        } else {
          value.add(makings_of(operand, dot));
        }
      }
      if (!compares(command.front())) continue;
      if (!value.constants.empty()) found_.push_back({{value.fields.begin(), value.fields.end()}, value.constants});
      value = {};
    }
    for (const std::string_view name : pipeline.variables) {
      if (!pipeline.assigns) variables_[name] = {};
      variables_[name].add(value);
    }
    return value;
  }

  Makings makings_of(const Operand& operand, const Makings& dot) {
    Makings value;
    if (operand.kind == Operand::Kind::kPipeline) value = makings_of(*operand.pipeline, dot);
    if (!operand.fields.empty()) return {.fields = {std::string(operand.fields.back())}};
    if (operand.kind == Operand::Kind::kConstant) value.constants.push_back(operand.constant.to_document());
    if (operand.kind == Operand::Kind::kVariable) return variables_[operand.text];
    return operand.kind == Operand::Kind::kDot ? dot : value;
  }

  std::map<std::string_view, Makings> variables_;
  std::vector<Comparison> found_;
};

}  // namespace

std::vector<Comparison> find_comparisons(const Template& parsed) { return ComparisonFinder().find(parsed.parts()); }

}  // namespace crosscheck::gotemplate
