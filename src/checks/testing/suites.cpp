#include "checks/testing/suites.h"

#include <algorithm>
#include <set>

#include "base/file_system.h"
#include "base/paths.h"
#include "base/text.h"
#include "checks/testing/cluster_tests.h"
#include "checks/testing/own_tests.h"
#include "checks/testing/up_tests.h"
#include "checks/testing/xprin.h"
#include "doc/object.h"
#include "workspace/examples.h"
#include "workspace/near_misses.h"

namespace crosscheck::checks {
namespace {

using Format = TestSuite::Format;

std::optional<TestSuite> suite_of(const workspace::Outline& outline, const fs::path& root) {
  const std::string_view text = outline.chunk.text;
  const std::string_view group = doc::group_of(outline.api_version);
  const std::string name = outline.path.filename().string();
  if (name == "xprin.yaml" || name.ends_with("_xprin.yaml")) return {{Format::kXprin, outline.path}};
  if (outline.may_be_in_group(kTestGroup) || (outline.kind == "Tests" && has_substring(text, "crosscheck")) ||
      workspace::is_one_slip_from(group, kTestGroup))
    return {{Format::kOwn, outline.path}};
  const std::string_view meant = workspace::kind_meant_by(group, outline.kind);
  if ((outline.may_be_in_group("meta.dev.upbound.io") && has_substring(text, kUpTestKind)) || meant == kUpTestKind)
    return {{Format::kUp, outline.path}};
  if ((outline.may_be_in_group("chainsaw.kyverno.io") && is_any_of(outline.kind, {"Test", ""})) || meant == "Test")
    return {{Format::kChainsaw, outline.path}};
  if (has_substring(name, "-assert") && workspace::step_number_of(outline.path.lexically_relative(root)))
    return {{Format::kNumberedSteps, outline.path.parent_path()}};
  return std::nullopt;
}

bool mentions_up_test(const analysis::Analysis& analysis, const fs::path& file) {
  try {
    const std::string_view text = analysis.sources().text(analysis.sources().load(file));
    if (has_substring(text, kUpTestKind)) return true;
    if (!has_substring(text, "meta.dev.upbound.io")) return false;
    const std::vector<std::string_view> pieces = split(text, '"');
    return std::any_of(pieces.begin(), pieces.end(), [](std::string_view piece) {
      return workspace::kind_meant_by("meta.dev.upbound.io", piece) == kUpTestKind;
    });
  } catch (const Error&) {
    return false;
  }
}

void add_project_suites(const analysis::Analysis& analysis, std::set<TestSuite>& suites) {
  const workspace::Workspace& workspace = analysis.workspace();
  const FileSystem& files = analysis.files();
  for (const fs::path& file : workspace.kcl_files) {
    const bool may_be_test =
        file.filename() == "main.k" &&
        (workspace::is_sample_path(file.lexically_relative(workspace.root)) || !workspace.packages.empty());
    if (may_be_test && mentions_up_test(analysis, file)) suites.insert({Format::kUp, file.parent_path()});
  }
  for (const fs::path& project : workspace.packages) {
    if (!files.is_folder(project / "tests")) continue;
    for (const FolderEntry& entry : files.list(project / "tests")) {
      const fs::path code = project / "tests" / entry.name / "main.py";
      if (entry.kind == FileKind::kFolder && files.is_file(code) && mentions_up_test(analysis, code))
        suites.insert({Format::kUpInPython, code});
    }
  }
}

bool lies_in(const TestSuite& suite, const workspace::Scope& scope) {
  return scope.name.empty() && (is_under(suite.place, scope.path) || is_under(scope.path, suite.place));
}

TestResults run_whole(const analysis::Analysis& analysis, const TestSuite& suite, const TestOptions& options) {
  TestResult whole{.name = display_path(suite.place)};
  try {
    if (!analysis.files().is_folder(suite.place)) whole.origin = {analysis.sources().load(suite.place), 0};
    switch (suite.format) {
      case Format::kOwn:
        return run_own_tests(analysis, suite.place, options);
      case Format::kUp:
        return run_up_tests(analysis, suite.place, options);
      case Format::kXprin:
        return run_xprin_suite(analysis, suite.place, options);
      case Format::kChainsaw:
        return run_chainsaw_tests(analysis, suite.place, options);
      case Format::kNumberedSteps:
        return run_numbered_steps(analysis, suite.place, options);
      case Format::kUpInPython:
        whole.skip("it is written in Python, which only `up test` runs", whole.origin);
    }
  } catch (const Error& error) {
    whole.invalidate(error);
  }
  return {whole};
}

}  // namespace

std::vector<TestSuite> find_test_suites(const analysis::Analysis& analysis, const workspace::Scope& scope) {
  std::set<TestSuite> found;
  std::set<fs::path> chainsaw_folders;
  for (const workspace::Outline& outline : analysis.workspace().outlines) {
    const std::optional<TestSuite> suite = suite_of(outline, analysis.workspace().root);
    if (suite) found.insert(*suite);
    if (suite && suite->format == Format::kChainsaw) chainsaw_folders.insert(outline.path.parent_path());
  }
  add_project_suites(analysis, found);
  std::vector<TestSuite> suites(found.begin(), found.end());
  std::erase_if(suites, [&](const TestSuite& suite) {
    return suite.format == Format::kNumberedSteps && chainsaw_folders.contains(suite.place);
  });
  // A path with tests and no composition asks for those tests alone.
  const auto is_outside = [&](const TestSuite& suite) { return !lies_in(suite, scope); };
  const auto is_asked_for = [&](const workspace::Document* composition) {
    return is_under(composition->path, scope.path);
  };
  if (!std::all_of(suites.begin(), suites.end(), is_outside) &&
      std::none_of(scope.compositions.begin(), scope.compositions.end(), is_asked_for))
    std::erase_if(suites, is_outside);
  std::stable_sort(suites.begin(), suites.end(),
                   [](const TestSuite& a, const TestSuite& b) { return a.place < b.place; });
  return suites;
}

TestResults run_test_suite(const analysis::Analysis& analysis, const workspace::Scope& scope, const TestSuite& suite,
                           const TestOptions& options) {
  if (lies_in(suite, scope)) return run_whole(analysis, suite, options);
  if (scope.compositions.empty()) return {};
  // Nothing outside what was asked for is written or started.
  TestResults results = run_whole(analysis, suite,
                                  {.record_coverage = options.record_coverage,
                                   .check_schemas = options.check_schemas,
                                   .in_parallel = options.in_parallel});
  const auto is_foreign = [&](const TestResult& result) {
    // One that broke before it named its composition may be of any.
    if (result.composition.empty() && (result.has_failed() || !result.outcome.checked)) return false;
    return std::none_of(
        scope.compositions.begin(), scope.compositions.end(),
        [&](const workspace::Document* composition) { return doc::name_of(composition->value) == result.composition; });
  };
  const auto may_be_foreign = [&](const TestResult& result) {
    return result.composition.empty() || is_foreign(result);
  };
  if ((options.update || options.allow_hooks) && std::none_of(results.begin(), results.end(), may_be_foreign))
    return run_whole(analysis, suite, options);
  std::erase_if(results, is_foreign);
  return results;
}

}  // namespace crosscheck::checks
