#include "schema/engine/validator.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "doc/json.h"
#include "schema/engine/compile.h"
#include "schema/engine/scalars.h"

namespace crosscheck::schema {
namespace {

class Validator {
 public:
  explicit Validator(const Validation& validation) : validation_(validation) {}

  void visit(const doc::Value& value, const Node& node, const Trail& at, Collector& out) {
    if (++steps_ > kMaxValidationSteps) throw Error("validation takes too many steps", node.origin);
    if (++depth_ > kMaxSchemaDepth) throw Error("the schema's references nest too deeply, or loop", node.origin);
    const Subject subject{value, node, at, validation_.dialect};
    if (node.forbidden) {
      out.invalid(Fault::kCombination, at, value, "is not allowed").rule_origin = node.origin;
    } else if (!(value.is_null() && subject.dialect == Dialect::kBuiltin) && check_type(subject, out)) {
      apply_keywords(subject, out);
    }
    --depth_;
  }

 private:
  void apply_keywords(const Subject& subject, Collector& out) {
    const doc::Value& value = subject.value;
    if (!validation_.decode_only) check_choices(subject, out);
    if (value.is_null() && subject.dialect != Dialect::kJsonSchema) return;
    if (value.is_string()) check_string(subject, out);
    if (value.is_number()) check_number(subject, out);
    if (value.is_list()) list(subject, out);
    if (value.is_map()) map(subject, out);
    combinations(subject, out);
    if (subject.node.general) general(subject, *subject.node.general, out);
  }

  Violations trial(const doc::Value& value, const Node& node, const Trail& at, const Collector& like) {
    Collector scratch(like.conceals());
    visit(value, node, at, scratch);
    return std::move(scratch.violations);
  }

  void list(const Subject& subject, Collector& out) {
    const auto& [value, node, at, dialect] = subject;
    check_count(subject, out);
    const size_t prefix = node.general ? node.general->prefix_items.size() : 0;
    for (size_t i = 0; i < value.size(); ++i) {
      const Node* item = i < prefix ? node.general->prefix_items[i] : node.items;
      if (item != nullptr) visit(value.at(i), *item, at / i, out);
    }
    const bool unique = node.list_kind != cel::ListKind::kOrdered || (node.general && node.general->unique_items);
    if (!unique || value.size() < 2) return;
    std::unordered_set<std::string> seen;
    for (size_t i = 0; i < value.size(); ++i) {
      const std::string identity = item_identity(value.at(i), node);
      if (seen.insert(identity).second) continue;
      const std::string shown = out.conceals() ? out.show(value) : identity;
      out.add(Fault::kDuplicate, at / i, value.at(i), "repeats an earlier item: " + shown, "Duplicate value: " + shown)
          .rule_origin = node.origin;
    }
  }

  void map(const Subject& subject, Collector& out) {
    const auto& [value, node, at, dialect] = subject;
    check_count(subject, out);
    for (const doc::Entry& entry : value.entries()) map_entry(subject, entry, out);
    for (const std::string& name : node.required) {
      const bool absent = dialect == Dialect::kBuiltin ? value[name].is_null() : !value.has(name);
      if (!absent || validation_.decode_only) continue;
      const Node* property = node.property(name);
      out.missing(at, value, name).rule_origin =
          property != nullptr && property->origin ? property->origin : node.origin;
    }
    if (node.embedded_resource && validation_.on_embedded_resource) validation_.on_embedded_resource(value, at);
  }

  void map_entry(const Subject& subject, const doc::Entry& entry, Collector& out) {
    const Node& node = subject.node;
    const Trail at = subject.at / entry.key;
    const Node* property = node.property(entry.key);
    bool covered = property != nullptr;
    if (covered) visit(entry.value, *property, at, out);
    if (node.general) {
      if (node.general->property_names != nullptr) visit(entry.key, *node.general->property_names, at, out);
      for (const auto& [pattern, schema] : node.general->pattern_properties) {
        if (!pattern->search(entry.key)) continue;
        covered = true;
        visit(entry.value, *schema, at, out);
      }
    }
    if (covered || node.additional == nullptr) return;
    if (node.additional->forbidden) return out.unknown_field(subject.at, entry, node.property_names());
    visit(entry.value, *node.additional, at, out);
  }

  void combinations(const Subject& subject, Collector& out) {
    const auto& [value, node, at, dialect] = subject;
    for (const Node* branch : node.all_of) visit(value, *branch, at, out);
    if (!node.any_of.empty()) alternatives(subject, node.any_of, false, out);
    if (!node.one_of.empty()) alternatives(subject, node.one_of, true, out);
    if (node.negated != nullptr && trial(value, *node.negated, at, out).empty()) {
      out.add(Fault::kCombination, at, value, "has a form that the schema forbids",
              fmt::format(R"(Invalid value: "": "{}" must not validate the schema (not))", at.text()))
          .rule_origin = node.negated->origin;
    }
  }

  void alternatives(const Subject& subject, const std::vector<const Node*>& branches, bool exactly_one,
                    Collector& out) {
    std::vector<std::string> reasons;
    size_t passed = 0;
    for (const Node* branch : branches) {
      const Violations faults = trial(subject.value, *branch, subject.at, out);
      if (faults.empty() && !exactly_one) return;
      if (faults.empty()) {
        ++passed;
      } else {
        const std::string what = faults[0].fault == Fault::kCombination ? "has no allowed form" : faults[0].message;
        reasons.push_back(fmt::format("`{}` {}", doc::to_string(faults[0].path), what));
      }
    }
    if (passed == 1) return;
    const std::string message = passed == 0
                                    ? "fits none of its allowed forms: " + join(reasons, "; or ")
                                    : fmt::format("must fit exactly one of its allowed forms, but fits {}", passed);
    out.add(Fault::kCombination, subject.at, subject.value, message,
            fmt::format(R"(Invalid value: "": "{}" must validate {})", subject.at.text(),
                        exactly_one ? "one and only one schema (oneOf)" : "at least one schema (anyOf)"))
        .rule_origin = subject.node.origin;
  }

  void general(const Subject& subject, const GeneralKeywords& keywords, Collector& out) {
    const auto& [value, node, at, dialect] = subject;
    if (keywords.reference != nullptr) visit(value, *keywords.reference, at, out);
    if (keywords.condition != nullptr) {
      const Node* branch =
          trial(value, *keywords.condition, at, out).empty() ? keywords.then_branch : keywords.else_branch;
      if (branch != nullptr) visit(value, *branch, at, out);
    }
    for (const Property& dependency : keywords.dependencies) {
      if (value.has(dependency.name)) visit(value, *dependency.node, at, out);
    }
    if (keywords.contains != nullptr && value.is_list()) {
      int64_t count = 0;
      for (size_t i = 0; i < value.size(); ++i)
        count += trial(value.at(i), *keywords.contains, at / i, out).empty() ? 1 : 0;
      if (count < keywords.contains_count.min || count > keywords.contains_count.max) {
        out.invalid(Fault::kCombination, at, value,
                    fmt::format("has too {} items of the required form",
                                count < keywords.contains_count.min ? "few" : "many"))
            .rule_origin = keywords.contains->origin;
      }
    }
    for (const KeywordCheck& check : keywords.custom) {
      if (const std::optional<std::string> fault = check(value))
        out.invalid(Fault::kInvalid, at, value, *fault).rule_origin = node.origin;
    }
  }

  const Validation& validation_;
  uint64_t steps_ = 0;
  int depth_ = 0;
};

}  // namespace

std::string item_identity(const doc::Value& item, const Node& list) {
  if (list.list_kind != cel::ListKind::kKeyed) return doc::to_json(item, {.sort_keys = true});
  doc::Value key = doc::Value::map();
  for (const std::string& field : list.list_keys) {
    if (item.has(field)) key.set(field, item[field]);
  }
  return doc::to_json(key);
}

void validate_value(const doc::Value& value, const Node& node, const Trail& at, const Validation& validation,
                    Collector& out) {
  Validator(validation).visit(value, node, at, out);
}

}  // namespace crosscheck::schema
