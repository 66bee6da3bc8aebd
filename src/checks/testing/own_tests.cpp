#include "checks/testing/own_tests.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/file_system.h"
#include "base/moment.h"
#include "base/parallel.h"
#include "base/paths.h"
#include "base/text.h"
#include "checks/testing/expectations.h"
#include "checks/testing/inputs.h"
#include "checks/xr_changes.h"
#include "doc/expect.h"
#include "doc/load.h"
#include "doc/merge.h"
#include "doc/object.h"
#include "workspace/layout.h"

namespace crosscheck::checks {
namespace {

using doc::Kind;
using doc::Value;

void require_step(const Value& step) {
  doc::expect_kind(step["set"], "`set`", Kind::kMap);
  doc::expect_kind(step["context"], "`context`", Kind::kMap);
  doc::expect_kind(step["environment"], "`environment`", Kind::kMap);
  if (const Value& until = step["until"]; !until.is_null() && until != "created" && until != "settled")
    throw Error("`until` is `created` or `settled`", until.place());
}

void require_test(const Value& test) {
  std::vector<std::string> keys = {"name", "set", "environment", "required", "context", "observed", "until", "expect"};
  for (const Value& step : doc::expect_kind(test["steps"], "`steps`", Kind::kList).items()) {
    doc::expect_keys(step, "a step", keys);
    require_step(step);
    if (step.has("expect") || &step == &test["steps"].items().back())
      require_expectations(step["expect"], step.place());
  }
  keys.insert(keys.end(), {"xr", "composition", "steps"});
  doc::expect_keys(test, "a test", keys);
  doc::required_string(test, "a test", "name");
  if (!test.has("xr")) throw Error("a test needs an `xr`", test.place(), "give the path of an example, or the object");
  require_step(test);
  if (test.has("expect") || test["steps"].empty()) require_expectations(test["expect"], test.place());
  const Value& first = test.has("expect") ? test : test["steps"].at(0);
  if (first["expect"].has("kept") && !first.has("observed") && !test.has("observed"))
    throw Error("nothing exists yet that could be kept", first["expect"]["kept"].place(),
                "expect this in a later step");
}

class OwnTest {
 public:
  OwnTest(const analysis::Analysis& analysis, const TestInputs& inputs, const Value& test, const TestOptions& options,
          const NestedRenders& nested)
      : analysis_(analysis),
        inputs_(inputs),
        test_(test),
        options_(options),
        result_{.name = test["name"].str(),
                .origin = test.place(),
                .own = TestResult::Address{display_path(inputs.file()), test["name"].str()}},
        changes_(analysis),
        rehearsal_(analysis, result_, options.record_coverage, nested) {
    if (options.check_schemas) rehearsal_.watch_schemas();
  }

  TestResult run() && {
    play_all();
    return std::move(result_);
  }

  /// Of the step at which it ends: the first that fails, or else the last.
  PlayedTest trace() && {
    const Moment now;
    play_all();
    if (!refusals_.empty()) return {.obstacles = std::move(refusals_), .has_failed = result_.has_failed()};
    const auto is_invalid = [](const report::Finding& finding) { return finding.is(kInvalidTestRule); };
    report::Findings& findings = result_.outcome.findings;
    if (std::any_of(findings.begin(), findings.end(), is_invalid))
      return {.obstacles = std::move(findings), .has_failed = true};
    analysis::RenderTree tree = rehearsal_.tree();
    tree.reads_clock_or_chance = !now.calls().empty();
    return {.tree = std::move(tree), .has_failed = result_.has_failed()};
  }

 private:
  void play_all() {
    try {
      require_test(test_);
      xr_ = inputs_.one(test_["xr"], "`xr`");
      composition_ = named_composition();
      // Without an `expect`, the test's own keys are only the setting of its steps.
      if (!test_.has("expect")) change(test_);
      bool goes_on = !test_.has("expect") || play(test_);
      for (const Value& step : test_["steps"].items()) {
        result_.name =
            fmt::format("{}, {}", test_["name"].str(),
                        step["name"].is_string() ? step["name"].str()
                                                 : fmt::format("step {}", &step - test_["steps"].items().data() + 1));
        goes_on = goes_on && play(step);
      }
      result_.name = test_["name"].str();
      fail_for_schemas();
    } catch (const Error& error) {
      result_.invalidate(error);
    }
    // A message may quote any secret of the XR.
    for (report::Finding& finding : result_.outcome.findings) {
      if (!finding.input) finding.input = xr_.value.origin();
    }
  }

  const workspace::Document* named_composition() const {
    const Value& name = doc::expect_kind(test_["composition"], "`composition`", Kind::kString);
    if (name.is_null()) return nullptr;
    const workspace::Document* nearest = nullptr;
    std::vector<std::string> names;
    for (const workspace::Document& composition : analysis_.workspace().compositions) {
      names.push_back(doc::name_of(composition.value));
      if (names.back() != name.str() && composition.path != normal_path(inputs_.folder() / name.str())) continue;
      if (nearest == nullptr ||
          workspace::distance(xr_.path, composition.path) < workspace::distance(xr_.path, nearest->path))
        nearest = &composition;
    }
    if (nearest == nullptr)
      throw Error(fmt::format("no composition is named `{}`, or is in that file", name.str()), name.place(),
                  did_you_mean(name.str(), names));
    return nearest;
  }

  void change(const Value& step) {
    changes_.apply(step["set"], xr_);
    if (step["environment"].is_map()) doc::deep_merge(scenery_.environment, step["environment"]);
    if (step["context"].is_map()) doc::deep_merge(scenery_.context, step["context"]);
    for (Value& object : inputs_.all(step["required"], "`required`")) {
      std::erase_if(scenery_.required,
                    [&](const Value& old) { return report::ObjectRef::of(old) == report::ObjectRef::of(object); });
      scenery_.required.push_back(std::move(object));
    }
    for (Value& object : inputs_.all(step["observed"], "`observed`")) observed_.push_back(std::move(object));
    gives_observed_ |= step.has("observed");
  }

  // Returns whether the next step can follow.
  bool play(const Value& step) {
    const Value before = xr_.value;
    change(step);
    const Value& expect = step["expect"];
    const bool expects_refusal = expect.has("refused");
    refusals_ = rehearsal_.apply(xr_, composition_, scenery_);
    if (!refusals_.empty()) {
      changes_.blame(refusals_, xr_);
      xr_.value = before;
      if (expects_refusal) check_refusal(expect["refused"], refusals_, result_);
      if (!expects_refusal) result_.fail_with(refusals_.front());
      return !result_.has_failed();
    }
    rehearsal_.observe(std::exchange(observed_, {}));
    const bool is_one_reconcile =
        std::exchange(gives_observed_, false) ? step["until"] != "settled" : step["until"] == "created";
    if (is_one_reconcile) {
      rehearsal_.reconcile();
    } else {
      rehearsal_.settle();
    }
    const compose::RenderResult& rendered = rehearsal_.result();
    if (expects_refusal && rehearsal_.is_refused()) {
      TestResult refused;
      refused.take(rendered);
      result_.coverage.insert(result_.coverage.end(), refused.coverage.begin(), refused.coverage.end());
      check_refusal(expect["refused"], errors_of(rendered), result_);
      return !result_.has_failed();
    }
    if (!result_.take(rendered) || result_.has_failed() || !result_.outcome.checked) return false;
    if (expects_refusal) check_refusal(expect["refused"], {}, result_);
    check_expectations(analysis_, expect, rehearsal_, inputs_.folder(), options_, result_);
    if (options_.check_schemas && !expect.has("valid")) report::append(schema_errors_, rehearsal_.schema_errors());
    return !result_.has_failed();
  }

  // At the end, so that one which a baseline accepts stops no step. A failed test has most likely met the same fault.
  void fail_for_schemas() {
    if (schema_errors_.empty() || result_.has_failed()) return;
    for (report::Finding& error : report::merge_findings(std::exchange(schema_errors_, {}), analysis_.sources())) {
      error.message = error.message_with_rules();
      result_.fail_with(std::move(error));
    }
  }

  static report::Findings errors_of(const compose::RenderResult& rendered) {
    report::Findings errors = rendered.findings;
    std::erase_if(errors, [](const report::Finding& finding) {
      return !report::is_failure(finding) || finding.is(compose::kTagMismatchRule);
    });
    if (errors.empty()) errors.push_back({.message = rendered.failure});
    return errors;
  }

  const analysis::Analysis& analysis_;
  const TestInputs& inputs_;
  const Value& test_;
  const TestOptions& options_;
  TestResult result_;
  XrChanges changes_;
  Rehearsal rehearsal_;
  /// What the API server refused in the last step.
  report::Findings refusals_;
  report::Findings schema_errors_;
  workspace::Document xr_;
  const workspace::Document* composition_ = nullptr;
  Scenery scenery_;
  /// What the next reconcile is to find.
  doc::List observed_;
  bool gives_observed_ = false;
};

doc::List tests_in(const analysis::Analysis& analysis, const fs::path& file) {
  doc::List tests;
  for (const Value& document : doc::load_manifests(analysis.sources(), file)) {
    if (doc::group_of(doc::api_version_of(document)) != kTestGroup && doc::kind_of(document) != "Tests") continue;
    if (document["apiVersion"] != "test.crosscheck/v1" || document["kind"] != "Tests")
      throw Error("a test file begins with `apiVersion: test.crosscheck/v1` and `kind: Tests`", document.place());
    doc::expect_keys(document, "a test file", {"apiVersion", "kind", "metadata", "tests"});
    const doc::List& more = doc::expect_kind(document["tests"], "`tests`", Kind::kList).items();
    if (more.empty()) throw Error("this file has no tests", document.place());
    tests.insert(tests.end(), more.begin(), more.end());
  }
  return tests;
}

}  // namespace

TestResults run_own_tests(const analysis::Analysis& analysis, const fs::path& file, const TestOptions& options) {
  const TestInputs inputs(analysis, file, file.parent_path());
  const NestedRenders nested;
  const auto run = [&](const Value& test) { return OwnTest(analysis, inputs, test, options, nested).run(); };
  return parallel_map(tests_in(analysis, file), run, options.in_parallel && !options.update ? 0 : 1);
}

PlayedTest play_own_test(const analysis::Analysis& analysis, const std::vector<fs::path>& files,
                         const std::string& filter) {
  std::vector<std::pair<fs::path, Value>> all;
  for (const fs::path& file : files) {
    for (Value& test : tests_in(analysis, file)) all.emplace_back(file, std::move(test));
  }
  auto chosen = all;
  const auto has_the_name = [&](const auto& test) { return test.second["name"].str() == filter; };
  const bool is_whole_name = std::any_of(all.begin(), all.end(), has_the_name);
  std::erase_if(chosen, [&](const auto& test) {
    return is_whole_name ? !has_the_name(test) : !has_substring(test.second["name"].str(), filter);
  });
  if (chosen.empty() || (chosen.size() > 1 && !is_whole_name)) {
    Error error(chosen.empty() ? fmt::format("no test has `{}` in its name", filter) : "more than one test fits", {},
                "name one with --run");
    for (const auto& [file, test] : chosen.empty() ? all : chosen)
      error.related.push_back({test.place(), test["name"].str()});
    throw Error(error);
  }
  // Of several with one name, the one that fails is meant.
  PlayedTest played;
  const NestedRenders nested;
  const TestOptions options;
  for (auto test = chosen.begin(); test != chosen.end() && !played.has_failed; ++test) {
    const TestInputs inputs(analysis, test->first, test->first.parent_path());
    played = OwnTest(analysis, inputs, test->second, options, nested).trace();
  }
  return played;
}

}  // namespace crosscheck::checks
