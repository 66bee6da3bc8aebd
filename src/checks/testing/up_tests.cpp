#include "checks/testing/up_tests.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/file_system.h"
#include "base/text.h"
#include "checks/testing/bindings.h"
#include "checks/testing/inputs.h"
#include "checks/testing/matching.h"
#include "compose/print.h"
#include "doc/expect.h"
#include "doc/load.h"
#include "doc/merge.h"
#include "doc/object.h"
#include "kcl/engine.h"
#include "workspace/binding.h"
#include "workspace/near_misses.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

// A test does not say which `up` it is for. The older ones render as Crossplane's CLI did before it ran the real
// reconciler: an observed resource needs no name, and nothing gets a uid.
constexpr compose::Release kReleasesOfUp[] = {{2, 2, 0}, compose::kLatestCrossplane};

bool is_up_test(const Value& object) { return doc::is_kind(object, "meta.dev.upbound.io", kUpTestKind); }

class UpTest {
 public:
  UpTest(const analysis::Analysis& analysis, const TestInputs& inputs, const Value& test, const TestOptions& options)
      : analysis_(analysis),
        inputs_(inputs),
        spec_(test["spec"]),
        options_(options),
        result_{.name = doc::name_of(test), .origin = test["metadata"]["name"].place()} {
    if (!result_.origin) result_.origin = test.place();
  }

  TestResult run(compose::Release crossplane) && {
    try {
      require_known_keys();
      compose::RenderInput input = render_input();
      input.crossplane = crossplane;
      const compose::RenderResult rendered = analysis_.renderer().render(input);
      if (result_.take(rendered)) check(compose::printed_documents(rendered, input.crossplane, {.full_xr = true}));
    } catch (const Error& error) {
      result_.invalidate(error);
    }
    return std::move(result_);
  }

 private:
  // A newer `up` may have more keys.
  void require_known_keys() {
    const std::vector<std::string> known = {"assertResources",
                                            "composition",
                                            "compositionPath",
                                            "context",
                                            "extraResources",
                                            "functionCredentialsPath",
                                            "observedResources",
                                            "timeoutSeconds",
                                            "validate",
                                            "xr",
                                            "xrPath",
                                            "xrd",
                                            "xrdPath"};
    doc::expect_kind(spec_["assertResources"], "`assertResources`", doc::Kind::kList);
    for (const auto& [key, value] : spec_.entries()) {
      if (value.is_null() || std::find(known.begin(), known.end(), key) != known.end()) continue;
      const std::string problem = fmt::format("`{}` is not a known key of a CompositionTest", key);
      if (closest_match(key, known)) throw Error(problem, value.place(), did_you_mean(key, known));
      result_.leave_unchecked(problem, value.place(), "run it with `up test`");
    }
  }

  // Each input is written out under its name, or named under that and `Path`.
  const Value& given(const std::string& name) const { return spec_[name].empty() ? spec_[name + "Path"] : spec_[name]; }

  workspace::Document required(const std::string& name, std::string_view kind) const {
    if (given(name).is_null())
      throw Error(fmt::format("a CompositionTest needs `{0}` or `{0}Path`", name), spec_.place());
    return inputs_.one(given(name), fmt::format("`{}`", name), kind);
  }

  compose::RenderInput render_input() {
    const workspace::Document composition = required("composition", "Composition");
    result_.composition = doc::name_of(composition.value);
    report::Findings notes;
    compose::RenderInput input = analysis_.render_input_for(required("xr", {}), composition, notes);
    input.xrd = given("xrd").is_null() ? Value() : required("xrd", "CompositeResourceDefinition").value;
    input.required_resources = inputs_.all(spec_["extraResources"], "`extraResources`");
    input.observed_resources = inputs_.all(spec_["observedResources"], "`observedResources`");
    input.credentials = inputs_.all(spec_["functionCredentialsPath"], "`functionCredentialsPath`");
    if (spec_["context"].is_map()) input.context = spec_["context"];
    for (const Value& part : spec_["context"].items()) doc::deep_merge(input.context, part);
    input.imitate_cli = true;
    input.record_coverage = options_.record_coverage;
    return input;
  }

  void check(doc::List rendered) {
    // Older releases of `up` give a `generateName` to a resource that has a name too, and their tests expect it.
    for (Value& resource : std::span(rendered).subspan(1)) {
      if (!resource["metadata"].has("generateName"))
        resource.edit("metadata").set("generateName", doc::name_of(rendered.front()) + '-');
    }
    for (const Value& written : spec_["assertResources"].items()) {
      const Bindings::Filled filled = Bindings().filled(written);
      const Value& expected = filled.value;
      if (!filled.is_whole)
        result_.leave_unchecked("it asserts an expression", written.place(), "run it with `up test`");
      // `up` compares with the first object of this type and name that has these annotations, and with no other.
      const auto is_meant = [&](const Value& object) {
        return doc::api_version_of(object) == doc::api_version_of(expected) &&
               doc::kind_of(object) == doc::kind_of(expected) && doc::name_of(object) == doc::name_of(expected) &&
               (doc::annotations_of(expected).empty() ||
                mismatches(doc::annotations_of(expected), doc::annotations_of(object), Lists::kMatchInOrder).empty());
      };
      const auto meant = std::find_if(rendered.begin(), rendered.end(), is_meant);
      const Nearest nearest = meant == rendered.end()
                                  ? nearest_to(expected, rendered, Lists::kMatchInOrder)
                                  : Nearest{&*meant, mismatches(expected, *meant, Lists::kMatchInOrder)};
      if (!nearest.fits()) report_nearest(result_, expected, nearest, rendered);
    }
    if (spec_["validate"] != true) return;
    for (const Value& object : rendered) {
      const schema::Verdict verdict = analysis_.catalog().check(object, {.composed = true});
      for (const report::Finding& finding : verdict.findings) {
        if (report::is_failure(finding)) result_.fail_with(finding);
      }
      if (verdict.outcome == schema::Outcome::kNoSchema)
        result_.lack_schema(analysis_.catalog(), object, spec_["validate"].place());
    }
  }

  const analysis::Analysis& analysis_;
  const TestInputs& inputs_;
  const Value& spec_;
  const TestOptions& options_;
  TestResult result_;
};

TestResult best_result(const analysis::Analysis& analysis, const TestInputs& inputs, const Value& test,
                       const TestOptions& options) {
  TestResult older = UpTest(analysis, inputs, test, options).run(kReleasesOfUp[0]);
  if (!older.has_failed()) return older;
  TestResult newer = UpTest(analysis, inputs, test, options).run(kReleasesOfUp[1]);
  const auto is_a_mismatch = [](const report::Finding& finding) { return !finding.path.empty(); };
  const report::Findings& failures = newer.outcome.findings;
  const bool is_nearer =
      failures.size() < older.outcome.findings.size() && std::all_of(failures.begin(), failures.end(), is_a_mismatch);
  return !newer.has_failed() || is_nearer ? newer : older;
}

// Nothing, and a result that says why, if the module does not run.
doc::List yielded_by(const analysis::Analysis& analysis, const fs::path& folder, TestResults& results) {
  kcl::CompileRequest request = analysis.compile_request_for(folder);
  request.inputs = {folder};
  const kcl::CompileResult compiled = analysis.engine().compile(request);
  const kcl::RunResult ran =
      compiled.module ? compiled.module->run({}) : kcl::RunResult{.error = compiled.findings.at(0)};
  if (!ran.error) return ran.documents.empty() ? doc::List() : ran.documents.front()["items"].items();
  TestResult& result =
      results.emplace_back(TestResult{.name = folder.filename().string(), .origin = ran.error->origin});
  if (compiled.dependency_missing || !report::is_failure(*ran.error)) {
    result.leave_unchecked(ran.error->message, ran.error->origin, ran.error->fix);
  } else {
    // As the run of the module words it, so that the two are one finding.
    result.outcome.findings.push_back(*ran.error);
  }
  return {};
}

}  // namespace

TestResults run_up_tests(const analysis::Analysis& analysis, const fs::path& place, const TestOptions& options) {
  TestResults results;
  const bool is_module = analysis.files().is_folder(place);
  const fs::path project = workspace::package_of(analysis.workspace(), place);
  const TestInputs inputs(analysis, is_module ? place / "main.k" : place,
                          project.empty() ? analysis.workspace().root : project);
  for (const Value& document :
       is_module ? yielded_by(analysis, place, results) : doc::load_manifests(analysis.sources(), place)) {
    for (const Value& test : document["items"].is_list() ? document["items"].items() : doc::List{document}) {
      if (std::optional<Error> error = workspace::misspelt_kind(test))
        results.emplace_back(TestResult{.name = doc::name_of(test), .origin = test.place()}).invalidate(*error);
      if (is_up_test(test)) results.push_back(best_result(analysis, inputs, test, options));
    }
  }
  return results;
}

}  // namespace crosscheck::checks
