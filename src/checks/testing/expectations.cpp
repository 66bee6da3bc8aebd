#include "checks/testing/expectations.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file_system.h"
#include "base/paths.h"
#include "base/text.h"
#include "cel/cel.h"
#include "cel/document.h"
#include "checks/snapshots.h"
#include "checks/testing/matching.h"
#include "checks/testing/slips.h"
#include "doc/expect.h"
#include "doc/load.h"
#include "doc/object.h"
#include "schema/violation.h"

namespace crosscheck::checks {
namespace {

using doc::Kind;
using doc::Value;

void require_objects(const Value& list, std::string_view what) {
  for (const Value& object : doc::expect_kind(list, what, Kind::kList).items()) {
    if (doc::expect_kind(object, "a resource", Kind::kMap).empty())
      throw Error("this describes no resource, so any would fit", object.place());
    doc::expect_kind(object["kind"], "`kind`", Kind::kString);
  }
}

class Expecter {
 public:
  Expecter(const analysis::Analysis& analysis, const fs::path& folder, const Rehearsal& rehearsal, TestResult& test)
      : rehearsal_(rehearsal),
        test_(test),
        resources_(rehearsal.resources()),
        xr_(rehearsal.xr()),
        slips_(analysis, folder, test) {}

  void expect_resource(const Value& expected) {
    const Nearest nearest = nearest_to(expected, resources_, Lists::kContain);
    if (nearest.fits()) return slips_.check_nulls(expected, *nearest.object);
    if (nearest.object == nullptr || !slips_.fail_unknown_fields(expected, resources_))
      report_nearest(test_, expected, nearest, resources_);
  }

  void expect_absence(const Value& expected) {
    const Nearest nearest = nearest_to(expected, resources_, Lists::kContain);
    if (!nearest.fits()) return slips_.check_absent(expected, resources_);
    report::Finding& finding =
        test_.fail(fmt::format("{} is composed, but should not be", label_of(*nearest.object)), expected.place());
    finding.object = report::ObjectRef::of(*nearest.object);
    finding.related.push_back({(*nearest.object)["kind"].place(), "it is composed here"});
    test_.suggest_why(finding, subject_of(*nearest.object));
  }

  /// Of every kind if `kind` is empty.
  void expect_count(std::string_view kind, const Value& wanted) {
    if (wanted == 0) slips_.check_kind(kind, wanted.place(), resources_);
    doc::List counted = resources_;
    std::erase_if(counted, [&](const Value& object) { return !kind.empty() && doc::kind_of(object) != kind; });
    if (wanted == counted.size()) return;
    report::Finding& finding =
        test_.fail(fmt::format("the count of {} is {}, but should be {}", kind.empty() ? "resources" : kind,
                               counted.size(), wanted.as_int()),
                   wanted.place());
    for (const Value& object : counted) finding.related.push_back({object["kind"].place(), label_of(object)});
    test_.suggest_why(finding, kind);
  }

  void expect_status(const Value& status) {
    const Value expected = Value::map({{"kind", xr_["kind"]}, {"status", status}});
    const std::vector<Mismatch> found = mismatches(expected, xr_, Lists::kContain);
    if (found.empty()) return slips_.check_nulls(expected, xr_);
    if (slips_.fail_unknown_fields(expected, {xr_})) return;
    for (const Mismatch& mismatch : found) report_mismatch(test_, xr_, mismatch);
  }

  void expect_readiness(const Value& wanted) {
    if ((doc::condition_of(xr_, "Ready")["status"] == "True") == wanted.as_bool()) return;
    report::Finding& finding =
        test_.fail(wanted.as_bool() ? "the XR is not Ready, but should be" : "the XR is Ready, but should not be yet",
                   wanted.place());
    for (const compose::ComposedResource& resource : rehearsal_.result().resources) {
      const bool is_ready = resource.ready == compose::Ready::kTrue;
      if (is_ready == wanted.as_bool()) continue;
      finding.related.push_back(
          {resource.ready_origin ? resource.ready_origin : resource.object.origin(),
           fmt::format("`{}` is {}", resource.key, is_ready ? "marked ready here" : "not ready")});
    }
    test_.suggest_why(finding, subject_of(xr_));
  }

  void expect_true(const Value& expression) {
    Value by_key = Value::map();
    for (const auto& [key, resource] : rehearsal_.composed().resources) by_key.set(key, resource.settled);
    const Value list = Value::list(resources_);
    const Value& context = rehearsal_.result().context;
    std::optional<cel::Program> program;
    try {
      program = cel::Program::compile(doc::expect_kind(expression, "`cel`", Kind::kString).str(),
                                      {.variables = {{"xr"}, {"resources"}, {"byKey"}, {"context"}}});
    } catch (const Error& error) {
      throw Error(error.what(), expression.place(), error.fix);
    }
    const cel::Result result = program->evaluate(
        {cel::from_document(xr_), cel::from_document(list), cel::from_document(by_key), cel::from_document(context)});
    if (result.outcome == cel::Outcome::kUnsupported)
      return test_.leave_unchecked(result.message, expression.place(), "write it another way");
    if (result.outcome == cel::Outcome::kValue && result.value.is_true()) return;
    test_.fail(result.outcome == cel::Outcome::kValue ? "this expression is not true"
                                                      : "this expression fails: " + result.message,
               expression.place());
  }

  void expect_kept(const Value& wanted) {
    const report::Findings losses = rehearsal_.losses();
    if (!wanted.as_bool()) {
      if (losses.empty()) test_.fail("nothing is deleted or replaced, but something should be", wanted.place());
      return;
    }
    for (const report::Finding& loss : losses) {
      report::Finding& finding = test_.fail(loss.message, wanted.place());
      finding.object = loss.object;
      finding.related.push_back({loss.origin, "it is composed here"});
    }
  }

 private:
  const Rehearsal& rehearsal_;
  TestResult& test_;
  doc::List resources_;
  Value xr_;
  SlipFinder slips_;
};

// The repository names the file, so `--update` must not let it name any other of its files.
fs::path golden_file(const analysis::Analysis& analysis, const fs::path& folder, const Value& name) {
  fs::path file = normal_path(folder / name.str());
  const FileSystem& files = analysis.files();
  if (!is_under(file, analysis.workspace().root) || !is_yaml_path(file) ||
      has_substring("/" + file.lexically_relative(analysis.workspace().root).string(), "/."))
    throw Error("a golden is a YAML file in the repository, outside its hidden folders", name.place());
  if (!files.exists(file)) return file;
  const FileId text = analysis.sources().load(file);
  const doc::List held = doc::load_manifests(analysis.sources(), file);
  const bool is_golden = held.size() == 1 && held[0].size() == 1 && held[0]["resources"].is_map();
  if (!is_golden && !trim(analysis.sources().text(text)).empty())
    throw Error(fmt::format("{} is not a golden", display_path(file)), name.place(), "name a new file");
  return file;
}

}  // namespace

void require_expectations(const Value& expect, Origin owner) {
  doc::expect_keys(expect, "`expect`",
                   {"resources", "absent", "count", "status", "ready", "cel", "kept", "valid", "golden", "refused"});
  require_objects(expect["resources"], "`resources`");
  require_objects(expect["absent"], "`absent`");
  doc::expect_kind(expect["status"], "`status`", Kind::kMap);
  doc::expect_kind(expect["golden"], "`golden`", Kind::kString);
  for (const char* key : {"ready", "kept"}) doc::expect_kind(expect[key], fmt::format("`{}`", key), Kind::kBool);
  if (!expect["count"].is_map()) doc::expect_kind(expect["count"], "`count`", Kind::kInt);
  for (const auto& [kind, count] : expect["count"].entries()) {
    if (!count.is_int()) throw Error(fmt::format("the count of {} must be a whole number", kind), count.place());
  }
  if (expect.has("valid") && expect["valid"] != true)
    throw Error("`valid` can only be true", expect["valid"].place(), "use `refused` for an XR that must fail");
  if (expect["refused"] != true) doc::expect_kind(expect["refused"], "`refused`", Kind::kString);
  if (expect.has("refused") && expect.size() > 1)
    throw Error("a refused XR composes nothing, so `refused` must stand alone", expect["refused"].place());
  for (const auto& [key, value] : expect.entries()) {
    const bool says_nothing = value.is_null() || ((value.is_list() || value.is_map()) && value.empty()) ||
                              (value.is_string() && value.str().empty());
    if (says_nothing)
      throw Error(fmt::format("this `{}` expects nothing", key), value.place(),
                  key == "resources" ? "for no resources at all, write `count: 0`" : "");
  }
  if (expect.empty())
    throw Error("this test expects nothing", owner, "add `expect`, with `resources`, `count` or `refused`");
}

void check_expectations(const analysis::Analysis& analysis, const Value& expect, const Rehearsal& rehearsal,
                        const fs::path& folder, const TestOptions& options, TestResult& test) {
  Expecter expecter(analysis, folder, rehearsal, test);
  for (const Value& expected : expect["resources"].items()) expecter.expect_resource(expected);
  for (const Value& expected : expect["absent"].items()) expecter.expect_absence(expected);
  if (expect["count"].is_int()) expecter.expect_count({}, expect["count"]);
  for (const auto& [kind, count] : expect["count"].entries()) expecter.expect_count(kind, count);
  if (expect.has("status")) expecter.expect_status(expect["status"]);
  if (expect.has("ready")) expecter.expect_readiness(expect["ready"]);
  if (expect.has("kept")) expecter.expect_kept(expect["kept"]);
  if (expect.has("cel") && !expect["cel"].is_list()) expecter.expect_true(expect["cel"]);
  for (const Value& expression : expect["cel"].items()) expecter.expect_true(expression);
  for (report::Finding& fault : expect.has("valid") ? rehearsal.faults() : report::Findings()) {
    fault.message = fault.message_with_rules();
    test.fail_with(std::move(fault));
  }
  if (!expect.has("golden")) return;
  const fs::path file = golden_file(analysis, folder, expect["golden"]);
  for (report::Finding& difference : check_snapshot(analysis, rehearsal.composed(), file, options.update)) {
    difference.message = replace_all(difference.message, "snapshot", "golden");
    difference.fix = "if that is meant, run `crosscheck test --update`";
    test.fail_with(std::move(difference));
  }
}

void check_refusal(const Value& wanted, const report::Findings& refusals, TestResult& test) {
  if (refusals.empty()) {
    test.fail("the XR renders, but should be refused", wanted.place());
  } else if (std::none_of(refusals.begin(), refusals.end(), [&](const report::Finding& refusal) {
               // An unknown field is more often a slip in the test than what it is about.
               return has_substring(refusal.message, wanted.str()) &&
                      (!refusal.is(schema::kUnknownFieldRule) || has_substring(wanted.str(), "known field"));
             })) {
    report::Finding& finding =
        test.fail("the XR is refused for another reason: " + refusals[0].message, wanted.place());
    finding.input = refusals[0].input;
    finding.fix = refusals[0].fix;
    finding.repairs = refusals[0].repairs;
    finding.related.push_back({refusals[0].origin, "it is refused here"});
  }
}

}  // namespace crosscheck::checks
