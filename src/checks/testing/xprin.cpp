#include "checks/testing/xprin.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/subprocess.h"
#include "base/text.h"
#include "checks/snapshots.h"
#include "checks/testing/xprin_assertions.h"
#include "checks/testing/xprin_files.h"
#include "compose/print.h"
#include "doc/expect.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "schema/xrd.h"
#include "workspace/render_objects.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

/// The key of an input, and what templates call it.
constexpr std::pair<const char*, const char*> kInputs[] = {{"xr", "XR"},
                                                           {"claim", "Claim"},
                                                           {"composition", "Composition"},
                                                           {"functions", "Functions"},
                                                           {"crds", "CRDs"},
                                                           {"context-files", "ContextFiles"},
                                                           {"context-values", "ContextValues"},
                                                           {"observed-resources", "ObservedResources"},
                                                           {"extra-resources", "ExtraResources"},
                                                           {"function-credentials", "FunctionCredentials"}};

// What a test gives under a key replaces what is common.
Value with_common(Value test, const Value& common) {
  for (const auto& [section, entries] : common.entries()) {
    for (const auto& [key, value] : entries.entries()) {
      const Value& own = test[section][key];
      if (own.is_null() || ((own.is_list() || own.is_map()) && own.empty())) test.edit(section).set(key, value);
    }
  }
  return test;
}

void require_keys(const Value& test) {
  doc::expect_keys(test, "a test", {"name", "id", "inputs", "patches", "hooks", "assertions"});
  std::vector<std::string> inputs;
  for (const auto& [key, variable] : kInputs) inputs.emplace_back(key);
  doc::expect_keys(test["inputs"], "`inputs`", inputs);
  doc::expect_keys(test["patches"], "`patches`",
                   {"xrd", "connection-secret", "connection-secret-name", "connection-secret-namespace"});
  doc::expect_keys(test["hooks"], "`hooks`", {"pre-test", "post-test"});
  doc::expect_keys(test["assertions"], "`assertions`", {"xprin", "diff", "dyff"});
  if (test["inputs"].has("xr") == test["inputs"].has("claim"))
    throw Error("a test needs either `xr` or `claim`", test.place());
  doc::required_string(test["inputs"], "`inputs`", "composition");
}

// xprin goes by the convention, and not by an XRD.
Value xr_for(const Value& claim) {
  Value xrd;
  xrd.edit("spec").set("group", doc::group_of(doc::api_version_of(claim)));
  xrd.edit("spec").edit("names").set("kind", 'X' + doc::kind_of(claim));
  xrd.edit("spec").edit("claimNames").set("kind", doc::kind_of(claim));
  return compose::xr_from_claim(claim, xrd);
}

class XprinSuite {
 public:
  XprinSuite(const analysis::Analysis& analysis, const fs::path& file, const TestOptions& options)
      : analysis_(analysis),
        folder_(file.parent_path()),
        options_(options),
        text_(analysis.sources(), file),
        files_(analysis, file, options.allow_hooks) {
    const workspace::Workspace& workspace = analysis.workspace();
    Value& repositories = variables_.edit("Repositories");
    repositories.set(workspace.root.filename().string(), workspace.root.string());
    for (const auto& [name, folder] : workspace.config.sources) repositories.set(name, folder.string());
  }

  TestResults run() && {
    const Value& suite = text_.suite();
    doc::expect_keys(suite, "an xprin suite", {"common", "tests"});
    if (suite["tests"].items().empty()) throw Error("this suite has no tests", suite.place());
    TestResults results;
    for (const Value& test : suite["tests"].items()) {
      TestResult& result = results.emplace_back(TestResult{.name = test["name"].str(), .origin = test.place()});
      prefix_ = std::to_string(results.size());
      variables_.erase("Outputs");
      try {
        run_test(with_common(test, suite["common"]), result);
      } catch (const Error& error) {
        result.invalidate(error);
      }
      if (!test["id"].is_string()) continue;
      if (variables_.has("Outputs")) {
        variables_.edit("Tests").edit(test["id"].str()).set("Outputs", Value(variables_["Outputs"]));
      } else if (!result.outcome.checked) {
        unchecked_ids_.push_back(test["id"].str());
      }
    }
    return results;
  }

 private:
  // Returns false, and says why, if the input is out of our reach.
  bool can_expand(const Value& path, TestResult& result) const {
    const std::string written = text_.written(path);
    for (const std::string& id : unchecked_ids_) {
      if (!has_substring(written, fmt::format(".Tests.{}.", id))) continue;
      result.leave_unchecked(fmt::format("it builds on `{}`, which is unchecked", id), path.place(), {});
      return false;
    }
    constexpr std::string_view kRepositories = ".Repositories.";
    const std::size_t at = written.find(kRepositories);
    if (at == std::string::npos) return true;
    const std::string name =
        written.substr(at + kRepositories.size(), written.find_first_of(" }", at) - at - kRepositories.size());
    if (variables_["Repositories"].has(name)) return true;
    result.leave_unchecked(fmt::format("it reads the repository `{}`", name), path.place(),
                           "map that name to a folder under `sources` in crosscheck.yaml");
    return false;
  }

  // Every path in `given`, expanded and, if hooks are to see it, copied.
  Value prepared(Value given, const std::string& key, bool has_hooks, TestResult& result) {
    for (std::size_t i = 0; i < given.entries().size(); ++i)
      given.mutable_value_at(i) = prepared(given.entries()[i].value, key, has_hooks, result);
    for (std::size_t i = 0; i < given.items().size(); ++i)
      given.mutable_items()[i] = prepared(given.at(i), key, has_hooks, result);
    if (!given.is_string() || !result.outcome.checked || !can_expand(given, result)) return given;
    Value path = text_.expanded(given, variables_);
    if (has_hooks && key != "context-values") path = files_.copy(path, fmt::format("{}/inputs/{}", prefix_, key));
    path.set_origin(given.place());
    return path;
  }

  void run_hooks(const Value& hooks, TestResult& result) const {
    for (const Value& hook : hooks.items()) {
      const ProcessResult ran =
          run_process({.arguments = {"sh", "-c", text_.expanded(hook["run"], variables_).str()}, .directory = folder_});
      if (ran.status == 0) continue;
      result.fail(fmt::format("this hook exits with {}", ran.status), hook["run"].place()).detail = ran.out + ran.err;
      return;
    }
  }

  Value first_at(const Value& path, std::string_view kind = {}) const {
    return workspace::first_render_object(files_.objects_at(path), path.str(), kind);
  }

  compose::RenderInput render_input(const Value& inputs, const Value& patches) const {
    const Value composition = first_at(inputs["composition"], "Composition");
    Value xr = inputs.has("xr") ? first_at(inputs["xr"]) : xr_for(first_at(inputs["claim"]));
    if (patches.has("xrd")) schema::Xrd(first_at(patches["xrd"], "CompositeResourceDefinition")).apply_defaults(xr);
    if (patches["connection-secret"] == true) {
      xr.edit("spec").set(
          "writeConnectionSecretToRef",
          Value::map({{"name", doc::optional_string(patches, "connection-secret-name", "connection")},
                      {"namespace", doc::optional_string(patches, "connection-secret-namespace", "default")}}));
    }
    report::Findings notes;
    compose::RenderInput input =
        analysis_.render_input_for({xr, folder_ / "xprin.yaml"}, {composition, folder_ / "xprin.yaml"}, notes);
    if (inputs.has("functions")) input.functions = workspace::only_functions(files_.objects_at(inputs["functions"]));
    input.xrd = {};
    input.required_resources = files_.objects_at(inputs["extra-resources"]);
    input.observed_resources = files_.objects_at(inputs["observed-resources"]);
    input.credentials = files_.objects_at(inputs["function-credentials"]);
    for (const auto& [key, path] : inputs["context-files"].entries()) input.context.set(key, files_.document_at(path));
    for (const auto& [key, value] : inputs["context-values"].entries())
      input.context.set(key, value.is_string() ? doc::parse_yaml_document(value.str()) : value);
    input.imitate_cli = true;
    input.record_coverage = options_.record_coverage;
    return input;
  }

  // As `crossplane resource validate --error-on-missing-schemas`, which knows only the definitions that it is given.
  void validate(const Value& crds, const doc::List& documents, TestResult& result) const {
    schema::Catalog given(analysis_.sources());
    bool names_packages = false;
    for (const Value& path : crds.items()) {
      for (const Value& object : files_.objects_at(path))
        names_packages |= !given.add(object) && has_substring(doc::api_version_of(object), "pkg.crossplane.io");
    }
    for (const Value& object : documents) {
      schema::Verdict verdict = given.check(object, {.composed = true});
      const bool is_a_providers = names_packages && analysis_.xrd_of(object, folder_ / "xprin.yaml") == nullptr;
      if (verdict.outcome == schema::Outcome::kNoSchema && is_a_providers)
        verdict = analysis_.catalog().check(object, {.composed = true});
      for (const report::Finding& finding : verdict.findings) {
        // That command looks at no metadata, and a render adds Crossplane's fields whatever the XRD's version.
        const bool is_beyond_it = finding.rule().text() == "schema/metadata" || finding.path == "spec.crossplane";
        if (report::is_failure(finding) && !is_beyond_it) result.fail_with(finding);
      }
      if (verdict.outcome != schema::Outcome::kNoSchema) continue;
      if (!is_a_providers) {
        result.fail(fmt::format("`crds` has no definition of {}", doc::kind_of(object)), crds.place());
      } else if (result.outcome.checked) {
        const schema::SchemaGap gap = analysis_.catalog().gap_for(doc::api_version_of(object), doc::kind_of(object));
        result.leave_unchecked(fmt::format("no schema for {}: {}", gap.source, gap.cause), crds.place(), gap.remedy);
      }
    }
  }

  void keep_outputs(const XprinOutput& output) {
    const auto keep = [&](const std::string& name, const doc::List& objects, const std::string& text) {
      return files_.keep(fmt::format("{}/outputs/{}", prefix_, as_file_name(name)), objects, text);
    };
    Value outputs =
        Value::map({{"Render", keep("rendered.yaml", output.documents, doc::to_yaml_stream(output.documents))},
                    {"XR", keep("xr.yaml", {output.documents.front()}, doc::to_yaml(output.documents.front()))},
                    {"Validate", keep("validate.txt", {}, {})},
                    {"Assertions", keep("assertions.txt", {}, {})},
                    {"RenderCount", output.documents.size()}});
    for (const auto& [name, object] : output.by_name)
      outputs.edit("Rendered")
          .set(name,
               keep(fmt::format("rendered-{}.yaml", replace_all(name, "/", "-")), {object}, doc::to_yaml(object)));
    variables_.set("Outputs", std::move(outputs));
  }

  void run_test(const Value& test, TestResult& result) {
    require_keys(test);
    const Value& before = test["hooks"]["pre-test"];
    const Value& after = test["hooks"]["post-test"];
    const auto lack_consent = [&](const Value& hooks) {
      result.leave_unchecked("it has shell hooks", hooks.place(), "pass --allow-hooks if you trust them");
    };
    if (!before.empty() && !options_.allow_hooks) return lack_consent(before);

    const bool has_hooks = options_.allow_hooks && !(before.empty() && after.empty());
    Value inputs;
    for (const auto& [key, variable] : kInputs) {
      const Value& given = test["inputs"][key];
      if (!given.is_null()) inputs.set(key, prepared(given, key, has_hooks, result));
      variables_.edit("Inputs").set(variable, given.is_null() ? Value("") : inputs[key]);
    }
    Value patches = test["patches"];
    if (patches.has("xrd")) patches.set("xrd", prepared(patches["xrd"], "xrd", has_hooks, result));
    if (!result.outcome.checked) return;
    run_hooks(before, result);
    if (result.has_failed()) return;

    const compose::RenderInput input = render_input(inputs, patches);
    result.composition = doc::name_of(input.composition);
    const compose::RenderResult rendered = analysis_.renderer().render(input);
    if (!result.take(rendered)) return;
    XprinOutput output{compose::printed_documents(rendered, input.crossplane, {.full_xr = true})};
    for (const Value& object : output.documents)
      output.by_name[doc::kind_of(object) + '/' + doc::name_of(object)] = object;
    keep_outputs(output);
    if (!inputs["crds"].empty()) validate(inputs["crds"], output.documents, result);
    check_xprin_assertions(analysis_, test["assertions"], output, folder_, result);
    if (options_.allow_hooks) {
      run_hooks(after, result);
    } else if (!after.empty()) {
      lack_consent(after);
    }
  }

  const analysis::Analysis& analysis_;
  fs::path folder_;
  const TestOptions& options_;
  XprinText text_;
  XprinFiles files_;
  Value variables_;
  std::string prefix_;  ///< The folder of the present test's files.
  std::vector<std::string> unchecked_ids_;
};

}  // namespace

TestResults run_xprin_suite(const analysis::Analysis& analysis, const fs::path& file, const TestOptions& options) {
  return XprinSuite(analysis, file, options).run();
}

}  // namespace crosscheck::checks
