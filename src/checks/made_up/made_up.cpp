#include "checks/made_up/made_up.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/file_system.h"
#include "base/footprint.h"
#include "base/paths.h"
#include "checks/facts.h"
#include "checks/made_up/certainty.h"
#include "checks/made_up/surroundings.h"
#include "checks/made_up/xr_maker.h"
#include "checks/snapshots.h"
#include "doc/json.h"
#include "doc/object.h"
#include "doc/yaml.h"

namespace crosscheck::checks {
namespace {

using analysis::Detail;
using analysis::RenderTree;
using doc::Value;
using report::CriterionId;

const report::Rule kNoExampleRule(
    {.id = "render/no-example",
     .criterion = CriterionId::kRender,
     .meaning = "No example renders the composition, and no XR that was made up gets it to compose anything.",
     .fix = "Add an example XR."});

const report::Rule kSavedExampleRule(
    {.id = "render/saved-example",
     .criterion = CriterionId::kNone,
     .meaning = "`--save-examples` wrote the XR that was made up for a composition, or left a file that was there.",
     .fix = "Replace its values with real ones, and commit it."});

bool has_failed(const RenderTree& tree) {
  if (tree.problem) return report::is_failure(*tree.problem);
  return tree.life.first().status == compose::RenderStatus::kFailed ||
         std::any_of(tree.nested.begin(), tree.nested.end(), has_failed);
}

bool has_findings(const CheckedRender& checked) {
  const auto has_any = [](const Work& work) {
    return std::any_of(work.outcomes.begin(), work.outcomes.end(),
                       [](const Outcome& outcome) { return !outcome.findings.empty(); });
  };
  return has_any(checked.renders) || has_any(checked.reads);
}

bool has_data(const doc::List& supplied) {
  return std::any_of(supplied.begin(), supplied.end(), [](const Value& object) {
    return doc::kind_of(object) != "EnvironmentConfig" || !object["data"].empty();
  });
}

bool reads_surroundings(const ReadIndex& reads, const workspace::Document& composition) {
  const std::vector<StepReads>& steps = reads.of(composition);
  return std::any_of(steps.begin(), steps.end(), [&](const StepReads& step) {
    const auto is_of_context = [](const Read& read) {
      return read.of == GivenField::Of::kEnvironment || read.of == GivenField::Of::kContext;
    };
    return std::any_of(step.reads.begin(), step.reads.end(), is_of_context);
  });
}

std::string output_of(const RenderTree& tree) {
  std::string output;
  for (const compose::ComposedResource& resource : tree.life.settled().resources)
    output += doc::to_json(resource.object);
  return output;
}

void absorb(Work& whole, Work part) {
  std::move(part.outcomes.begin(), part.outcomes.end(), std::back_inserter(whole.outcomes));
  whole.kcl_versions.merge(part.kcl_versions);
  whole.shows.merge(part.shows);
  whole.branches.insert(whole.branches.end(), part.branches.begin(), part.branches.end());
  whole.without_schema.insert(whole.without_schema.end(), part.without_schema.begin(), part.without_schema.end());
  whole.with_schema += part.with_schema;
  for (const auto& [composition, is_rendered] : part.compositions) whole.compositions[composition] |= is_rendered;
}

class MadeUpChecker {
 public:
  MadeUpChecker(const analysis::Analysis& analysis, const ReadIndex& reads, const workspace::Document& composition)
      : analysis_(analysis), reads_(reads), composition_(composition), mark_(analysis.sources()) {}

  MadeUpCheck check() && {
    const std::vector<StepReads>* steps = readable_steps();
    if (steps == nullptr) {
      give_up({});
    } else if (const std::optional<Value> least = maker_.emplace(analysis_, composition_, *steps).least()) {
      check_from(*least);
    } else {
      give_up({no_example()});
    }
    Work& work = result_.work;
    work.unless = composition_has_example(analysis_.workspace(), composition_);
    work.target->example.clear();
    work.target->extra.erase("object");
    for (Outcome& outcome : work.outcomes) {
      for (report::Finding& finding : outcome.findings) finding.examples.clear();
    }
    return std::move(result_);
  }

 private:
  struct Made {
    CheckedRender checked;
    doc::List supplied;
    report::Findings missing_inputs;
  };

  // Null if no XR can get through them, which the check of the code reports.
  const std::vector<StepReads>* readable_steps() const {
    try {
      const std::vector<StepReads>& steps = reads_.of(composition_);
      const auto is_refused = [](const StepReads& step) { return step.refusal && report::is_failure(*step.refusal); };
      return std::any_of(steps.begin(), steps.end(), is_refused) ? nullptr : &steps;
    } catch (const Error&) {
      return nullptr;
    }
  }

  report::Finding no_example() const {
    const Value& type = composition_.value["spec"]["compositeTypeRef"];
    return {.rules = {kNoExampleRule},
            .severity = report::Severity::kWarning,
            .message = fmt::format("the composition `{}` has no example, and its XRD accepts none that was made up",
                                   doc::name_of(composition_.value)),
            .origin = composition_.value["metadata"]["name"].place(),
            .fix = fmt::format("add a {} {} that selects it", doc::api_version_of(type), doc::kind_of(type))};
  }

  void give_up(report::Findings why) {
    Work& work = result_.work;
    const std::string& name = doc::name_of(composition_.value);
    work.target = {.composition = name};
    work.compositions[composition_ran(analysis_.workspace(), composition_)] = false;
    work.add_unchecked(CriterionId::kRender, std::move(why));
    for (const CriterionId skipped : {CriterionId::kDuplicates, CriterionId::kPolicy}) work.add_unchecked(skipped);
    for (Outcome& outcome : work.outcomes)
      outcome.unseen = {{.composition = name, .origin = composition_.value["metadata"]["name"].place()}};
  }

  RenderTree render(const Value& xr, Detail detail, Surroundings& surroundings) const {
    const workspace::Document example{maker_->marked(xr, mark_), composition_.path};
    return analysis::render_tree(analysis_, {&example, &composition_}, detail, surroundings.supplier());
  }

  RenderTree probe(const Value& xr) const {
    Surroundings surroundings(analysis_, reads_, Surroundings::Need::kAny, Variant::kFirst, mark_.free());
    return render(xr, Detail::kResources, surroundings);
  }

  Made check_xr(const Value& xr, Variant variant) const {
    Surroundings surroundings(analysis_, reads_, Surroundings::Need::kAny, variant, mark_.free());
    RenderTree tree = render(xr, Detail::kCoverageAndReplays, surroundings);
    return {check_render(analysis_, reads_, nullptr, std::move(tree)), surroundings.objects(), surroundings.warnings()};
  }

  void sift(const Value& xr, Made& made, const CheckedRender* other_shape, bool covers_all_shapes,
            std::string_view remark) const {
    if (has_findings(made.checked)) {
      keep_what_is_certain(analysis_, reads_, made.checked,
                           {.mark = mark_,
                            .varied = check_xr(maker_->varied(xr), Variant::kSecond).checked,
                            .other_shape = other_shape,
                            .covers_all_shapes = covers_all_shapes,
                            .has_guessed_types = maker_->is_guesswork() || has_data(made.supplied),
                            .may_lack_fields = maker_->is_guesswork() || maker_->has_open_fields() ||
                                               (!made.supplied.empty() && reads_surroundings(reads_, composition_)),
                            .remark = remark});
    }
  }

  void keep(const Value& xr, Made made, const CheckedRender* other_shape, bool covers_all_shapes,
            std::string_view remark) {
    sift(xr, made, other_shape, covers_all_shapes, remark);
    composes_ |= made.checked.tree.has_rendered() && !made.checked.tree.life.settled().resources.empty();
    Work& work = result_.work;
    if (!work.target) {
      work.target = made.checked.renders.target;
      work.ways_to_ready = made.checked.renders.ways_to_ready;
      work.target->is_made_up = true;
      work.add(CriterionId::kNone, std::move(made.missing_inputs));
      if (made.checked.tree.has_rendered()) result_.example = std::move(made.supplied);
      if (made.checked.tree.has_rendered()) result_.example.insert(result_.example.begin(), xr);
    }
    absorb(work, std::move(made.checked.renders));
    absorb(work, std::move(made.checked.reads));
  }

  // The XRD accepts an XR that the composition fails on. It is worth a warning unless our values are the cause, or the
  // code means to refuse it.
  void warn_of_failure(const Value& xr, std::string_view which) {
    const auto failure_with = [&](const Value& tried) -> std::optional<report::Finding> {
      const report::Findings findings = probe(tried).life.first().findings;
      const auto error = std::find_if(findings.begin(), findings.end(), report::is_failure);
      return error == findings.end() ? std::nullopt : std::optional(*error);
    };
    std::optional<report::Finding> failure = failure_with(xr);
    if (!failure || failure->is_assertion || mark_.is_on(failure->origin)) return;
    if (!warned_.emplace(failure->origin.file, failure->origin.offset).second) return;
    const std::optional<report::Finding> again = failure_with(maker_->varied(xr));
    if (!again || again->message != failure->message) return;
    failure->severity = report::Severity::kWarning;
    failure->message = fmt::format("with a made-up XR that has {}, the render fails: {}", which, failure->message);
    failure->input = failure->value_origin = {};
    std::erase_if(failure->related, [&](const Related& related) { return mark_.is_on(related.origin); });
    result_.work.add(CriterionId::kNone, {*std::move(failure)});
  }

  Value filled(const Value& base) {
    return maker_->filled(base, [&](const Value& xr) {
      const bool fails = has_failed(probe(xr));
      if (fails && !maker_->is_guesswork()) warn_of_failure(xr, "optional fields");
      return !fails;
    });
  }

  void check_from(const Value& least) {
    constexpr std::string_view kAny = "the XR was made up, as the composition has no example";
    constexpr std::string_view kLeast = "the XR was made up, with only the fields that the XRD requires";
    const auto renders = [this](const Value& xr) { return !has_failed(probe(xr)); };

    Made small = check_xr(least, Variant::kFirst);
    const RenderTree& tree = small.checked.tree;
    if (tree.life.first().status == compose::RenderStatus::kUnchecked || fails_whatever_the_input(analysis_, tree))
      return keep(least, std::move(small), nullptr, false, kAny);

    Value full;
    if (has_failed(tree)) {
      const doc::List others = maker_->alternatives_to(least);
      const auto suitable = std::find_if(others.begin(), others.end(), renders);
      if (suitable == others.end()) return keep(least, std::move(small), nullptr, false, kAny);
      full = filled(*suitable);
      keep(full, check_xr(full, Variant::kFirst), nullptr, false, kAny);
      if (!maker_->is_guesswork() && small.supplied.empty()) warn_of_failure(least, "only the required fields");
    } else if (full = filled(least); full == least) {
      keep(least, std::move(small), nullptr, true, kAny);
    } else {
      Made large = check_xr(full, Variant::kFirst);
      const CheckedRender as_found = large.checked;
      keep(full, std::move(large), &small.checked, true, kAny);
      // Without a schema nothing says that a field may be left out.
      if (!maker_->is_guesswork()) keep(least, std::move(small), &as_found, true, kLeast);
    }
    check_other_choices(full);
    if (composes_) return;
    const Origin name = composition_.value["metadata"]["name"].place();
    report::Finding finding = no_example();
    finding.message =
        fmt::format("the composition `{}` has no example, and composes nothing for the XRs that were made up",
                    doc::name_of(composition_.value));
    result_.work.add_unchecked(CriterionId::kSchema, {std::move(finding)});
    result_.work.outcomes.back().unseen = {{.composition = doc::name_of(composition_.value), .origin = name}};
  }

  // Of these only what is new is kept, so that the counts stay those of two XRs.
  void check_other_choices(const Value& full) {
    std::set<std::string> outputs = {output_of(probe(full))};
    for (const Value& xr : maker_->other_choices(full)) {
      const RenderTree tree = probe(xr);
      if (has_failed(tree)) {
        warn_of_failure(xr, "another enum value or switch");
        continue;
      }
      if (!outputs.insert(output_of(tree)).second) continue;
      composes_ |= !tree.life.settled().resources.empty();
      Made made = check_xr(xr, Variant::kFirst);
      sift(xr, made, nullptr, false, "the XR was made up, with another enum value or switch");
      Work& work = result_.work;
      work.branches.insert(work.branches.end(), made.checked.renders.branches.begin(),
                           made.checked.renders.branches.end());
      for (Work* part : {&made.checked.renders, &made.checked.reads}) {
        for (Outcome& outcome : part->outcomes) {
          // Advice on a workload is given once, for the usual XR.
          if (outcome.criterion != CriterionId::kPolicy) keep_if_new(std::move(outcome));
        }
      }
    }
  }

  void keep_if_new(Outcome outcome) {
    Work& work = result_.work;
    std::erase_if(outcome.findings, [&](const report::Finding& finding) {
      return std::any_of(work.outcomes.begin(), work.outcomes.end(), [&](const Outcome& known) {
        return std::any_of(known.findings.begin(), known.findings.end(), [&](const report::Finding& other) {
          return other.origin == finding.origin && other.rules == finding.rules && other.severity >= finding.severity;
        });
      });
    });
    if (outcome.findings.empty()) return;
    if (const report::Finding& last = outcome.findings.back(); last.is(schema::kMissingSchemaRule) && last.object)
      work.without_schema.emplace_back(last.object->api_version, last.object->kind);
    work.outcomes.push_back(std::move(outcome));
  }

  const analysis::Analysis& analysis_;
  const ReadIndex& reads_;
  const workspace::Document& composition_;
  Mark mark_;
  std::optional<XrMaker> maker_;
  MadeUpCheck result_;
  bool composes_ = false;
  std::set<std::pair<FileId, std::uint32_t>> warned_;
};

}  // namespace

CheckedRender check_example(const analysis::Analysis& analysis, const ReadIndex& reads,
                            const workspace::Target& target) {
  const Mark mark(analysis.sources());
  const auto check_with = [&](Surroundings& surroundings) {
    return check_render(analysis, reads, target.example,
                        analysis::render_tree(analysis, target, Detail::kCoverageAndReplays, surroundings.supplier()));
  };
  Surroundings first(analysis, reads, Surroundings::Need::kMandatory, Variant::kFirst, mark.free());
  CheckedRender checked = check_with(first);
  if (first.objects().empty()) return checked;

  Surroundings second(analysis, reads, Surroundings::Need::kMandatory, Variant::kSecond, mark.free());
  keep_what_is_certain(
      analysis, reads, checked,
      {.mark = mark,
       .varied = check_with(second),
       .is_example = true,
       .has_guessed_types = has_data(first.objects()),
       .may_lack_fields = !checked.tree.nested.empty() || reads_surroundings(reads, *target.composition),
       .remark = "an object that a step asks for was made up"});
  report::Findings warnings = first.warnings();
  for (report::Finding& warning : warnings) warning.examples = {checked.renders.target->example};
  checked.renders.add(CriterionId::kNone, std::move(warnings));
  // A snapshot must hold nothing that was made up.
  checked.tree = analysis::render_tree(analysis, target, Detail::kResources);
  return checked;
}

MadeUpCheck check_without_example(const analysis::Analysis& analysis, const ReadIndex& reads,
                                  const workspace::Document& composition) {
  Recording::note(Access::Kind::kRead, composition.path);
  return MadeUpChecker(analysis, reads, composition).check();
}

report::Findings save_example(const analysis::Analysis& analysis, const fs::path& folder,
                              const workspace::Document& composition, const doc::List& example) {
  if (example.empty()) return {};
  const FileSystem& files = analysis.files();
  files.admit(folder);
  const std::string& name = doc::name_of(composition.value);
  const workspace::Index::Positions namesakes = analysis.workspace().index.compositions_named(name);
  const auto position = static_cast<std::size_t>(&composition - analysis.workspace().compositions.data());
  const auto nth = std::find(namesakes.begin(), namesakes.end(), position) - namesakes.begin();
  const fs::path file =
      normal_path(folder) / (as_file_name(name) + (nth == 0 ? "" : fmt::format("~{}", nth + 1)) + ".yaml");
  const bool exists = files.has_marker(file);
  if (!exists) {
    files.write(file, "# Made up by crosscheck. Replace the values with real ones.\n" +
                          doc::to_yaml_stream(example, {.fold_long_lines = false}));
  }
  return {{.rules = {kSavedExampleRule},
           .severity = report::Severity::kNote,
           .message = exists ? fmt::format("{} exists, so the made-up example was not saved", display_path(file))
                             : fmt::format("saved a made-up example as {}", display_path(file)),
           .origin = composition.value["metadata"]["name"].place()}};
}

}  // namespace crosscheck::checks
