#include "checks/rendered_reads.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "base/text.h"
#include "checks/reads/environment_reads.h"
#include "checks/reads/no_value.h"
#include "checks/reads/schema_reads.h"
#include "doc/json.h"

namespace crosscheck::checks {
namespace {

const report::Rule kUnknownResourceRule(
    {.id = "reads/unknown-resource",
     .criterion = report::CriterionId::kCode,
     .meaning = "The code looks up a composed resource by a key that nothing in the composition gives to one.",
     .fix = "Use the resource's composition key."});

std::size_t count_name(std::string_view text, std::string_view name) {
  const auto is_in_name = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '-');
  };
  std::size_t count = 0;
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if (!is_in_name(at - 1) && !is_in_name(at + name.size())) ++count;
  }
  return count;
}

/// Adds the composition keys that a template spells out. False if it may compute one.
bool add_spelt_keys(std::string_view text, std::set<std::string>& keys) {
  static const RE2 kNaming("setResourceNameAnnotation|composition-resource-name");
  static const RE2 kSpelt(R"re((?: +"([\w.-]+)" *[-})|]|["']?: +["']?([\w.-]+)["']? *(?:[,}#\r\n]|$)))re");
  re2::StringPiece rest(text.data(), text.size());
  while (RE2::FindAndConsume(&rest, kNaming)) {
    std::string argument;
    std::string annotation;
    if (!RE2::Consume(&rest, kSpelt, &argument, &annotation)) return false;
    keys.insert(argument + annotation);
  }
  return true;
}

/// Whether `value` has a field at the whole of `path`.
bool has_path(const doc::Value& value, std::span<const doc::ReadStep> path) {
  if (path.empty()) return true;
  const auto has_rest = [&](const doc::Value& child) { return has_path(child, path.subspan(1)); };
  if (!path[0].is_key()) return std::any_of(value.items().begin(), value.items().end(), has_rest);
  return value.has(path[0].name) && has_rest(value[path[0].name]);
}

class RenderedReads {
 public:
  RenderedReads(const analysis::Analysis& analysis, const ReadIndex& index, const analysis::RenderTree& tree)
      : analysis_(analysis), index_(index), tree_(tree), schemas_(analysis, *tree.composition) {
    for (const compose::Reconcile& reconcile : tree.life.reconciles) {
      for (const compose::ComposedResource& resource : reconcile.result.resources)
        resources_[resource.key] = resource.object;
    }
  }

  report::Findings check(std::set<std::string>& shown) && {
    report::Findings known;
    for (const compose::StepReport& ran : tree_.life.settled().steps) {
      const StepReads& step = index_.of(*tree_.composition, steps_.size(), ran);
      steps_.push_back(&step);
      report::append(findings_, unknown_environment_fields(analysis_, tree_, steps_));
      check_resource_fields(step);
      check_targets(step, shown);
      if (step.prints.empty()) continue;
      // The check of the code has these already, unless the templates came with the environment.
      report::Findings& own = ran.input["source"] == "Environment" ? findings_ : known;
      report::append(own, step.findings);
      report::append(own, schemas_.unknown_xr_fields(step));
    }
    if (tree_.has_rendered()) check_resource_keys();
    if (std::any_of(steps_.begin(), steps_.end(), [](const StepReads* step) { return !step->prints.empty(); })) {
      report::append(known, findings_);
      report::append(findings_, find_no_values(tree_.input, tree_.life.first(), tree_.life.settled(), steps_, known));
    }
    return std::move(findings_);
  }

 private:
  const doc::Value& resource_at(const GivenField& field) const {
    static const doc::Value kNone;
    const auto found = resources_.find(field.resource.name);
    return found == resources_.end() ? kNone : found->second;
  }

  void check_resource_fields(const StepReads& step) {
    const auto judge = [&](const Read& read) -> std::optional<report::Finding> {
      if (read.base.is_map()) return std::nullopt;
      std::optional<report::Finding> finding = schemas_.unknown_resource_field(read, resource_at(read));
      if (finding && may_have_other_kinds(read.resource.name)) finding->severity = report::Severity::kWarning;
      return finding;
    };
    report::append(findings_, judge_reads(step.reads, GivenField::Of::kResource, judge));
  }

  /// Whether code gives the key to a resource in more than one place, as for one cloud and for another.
  bool may_have_other_kinds(const std::string& key) const {
    std::size_t namings = 0;
    std::size_t quotations = 0;
    std::set<std::pair<FileId, std::uint32_t>> lookups;
    for (const StepReads* step : steps_) {
      for (const FileId file : step->files) {
        for (const std::string_view line : split_lines(analysis_.sources().text(file))) {
          if (has_substring(line, "composition-resource-name") || has_substring(line, "setResourceNameAnnotation"))
            namings += std::min<std::size_t>(count_name(line, key), 1);
          if (has_substring(line, '"' + key + '"')) ++quotations;
        }
      }
      for (const Read& read : step->reads) {
        if (read.resource.name == key) lookups.emplace(read.resource.origin.file, read.resource.origin.offset);
      }
    }
    // With no annotation in sight, a helper may be given the key.
    return namings > 1 || (namings == 0 && quotations > lookups.size() + 1);
  }

  void check_targets(const StepReads& step, std::set<std::string>& shown) {
    const std::vector<compose::StepReport>& first = tree_.life.first().steps;
    for (const PatchTarget& target : step.targets) {
      if (target.of != GivenField::Of::kResource || steps_.size() > first.size()) continue;
      std::optional<report::Finding> finding = schemas_.unknown_target(target, resource_at(target));
      if (!finding) continue;
      const auto& desired = first[steps_.size() - 1].desired.resources;
      const auto patched = desired.find(target.resource.name);
      if (patched != desired.end() && has_path(patched->second.object, target.path)) {
        shown.insert(schemas_.patch_applied(target));
      } else if (!target.base.is_map()) {
        findings_.push_back(*std::move(finding));
      }
    }
  }

  /// How often the composition's code and inputs spell out a name.
  std::size_t mentions_of(std::string_view name) const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (steps_[i]->files.empty()) count += count_name(doc::to_json(tree_.life.settled().steps[i].input), name);
      for (const FileId file : steps_[i]->files) count += count_name(analysis_.sources().text(file), name);
    }
    return count;
  }

  /// Whether the steps spell out every key that they may give for any XR, and this is not one of them.
  bool is_never_given(const std::string& key) const {
    std::set<std::string> keys;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const compose::StepReport& ran = tree_.life.settled().steps[i];
      if (ran.builtin == nullptr || ran.builtin == &compose::kKcl || ran.input["source"] == "Environment") return false;
      for (const doc::Value& resource : ran.input["resources"].items()) keys.insert(resource["name"].str());
      for (const FileId file : steps_[i]->files) {
        if (!add_spelt_keys(analysis_.sources().text(file), keys)) return false;
      }
    }
    // A key of this render that was not found shows that there is another way to give one.
    return !keys.contains(key) && std::all_of(resources_.begin(), resources_.end(),
                                              [&](const auto& resource) { return keys.contains(resource.first); });
  }

  /// A key may belong to a resource that this XR does not get, so where keys may be computed only a slip that is
  /// written nowhere else counts.
  void check_resource_keys() {
    std::map<std::string, std::vector<Origin>> lookups;
    for (const StepReads* step : steps_) {
      for (const Read& read : step->reads) {
        if (read.of != GivenField::Of::kResource || step->files.empty() || resources_.contains(read.resource.name))
          continue;
        std::vector<Origin>& places = lookups[read.resource.name];
        if (std::find(places.begin(), places.end(), read.resource.origin) == places.end())
          places.push_back(read.resource.origin);
      }
    }
    for (const auto& lookup : lookups) {
      const std::string& key = lookup.first;
      const auto meant = std::find_if(resources_.begin(), resources_.end(),
                                      [&](const auto& resource) { return is_misspelling(key, resource.first); });
      const bool is_slip = meant != resources_.end() && mentions_of(key) <= lookup.second.size();
      if (!is_slip && !is_never_given(key)) continue;
      std::vector<std::string> keys;
      keys.reserve(resources_.size());
      for (const auto& resource : resources_) keys.push_back(resource.first);
      findings_.push_back({.rules = {kUnknownResourceRule},
                           .severity = report::Severity::kWarning,
                           .message = fmt::format("no composed resource has the key `{}`, so this finds nothing", key),
                           .origin = lookup.second.front(),
                           .fix = meant != resources_.end() ? fmt::format("did you mean `{}`?", meant->first)
                                  : keys.empty()            ? "compose a resource with that key"
                                                            : fmt::format("this render has `{}`", join(keys, "`, `"))});
    }
  }

  const analysis::Analysis& analysis_;
  const ReadIndex& index_;
  const analysis::RenderTree& tree_;
  SchemaJudge schemas_;
  std::map<std::string, doc::Value> resources_;
  std::vector<const StepReads*> steps_;  ///< Those that have been checked, and the one that is being checked.
  report::Findings findings_;
};

void check_tree_reads(const analysis::Analysis& analysis, const ReadIndex& index, const analysis::RenderTree& tree,
                      Work& work) {
  if (tree.composition == nullptr) return;
  try {
    index.of(*tree.composition);
  } catch (const Error&) {
    return;  // The check of the code reports what cannot be loaded.
  }
  report::Findings findings = RenderedReads(analysis, index, tree).check(work.shows);
  if (!findings.empty()) work.add(report::CriterionId::kCode, std::move(findings));
  for (const analysis::RenderTree& inner : tree.nested) check_tree_reads(analysis, index, inner, work);
}

}  // namespace

Work check_rendered_reads(const analysis::Analysis& analysis, const ReadIndex& index,
                          const analysis::RenderTree& tree) {
  Work work;
  check_tree_reads(analysis, index, tree, work);
  for (Outcome& outcome : work.outcomes) {
    for (report::Finding& finding : outcome.findings) {
      finding.input = tree.xr.value.origin();
      finding.examples = {display_path(tree.xr.path)};
    }
  }
  return work;
}

}  // namespace crosscheck::checks
