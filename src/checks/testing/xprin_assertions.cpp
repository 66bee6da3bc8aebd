#include "checks/testing/xprin_assertions.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "base/file_system.h"
#include "base/paths.h"
#include "base/text.h"
#include "checks/testing/matching.h"
#include "doc/expect.h"
#include "doc/json.h"
#include "doc/merge.h"
#include "doc/yaml.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

std::string_view xprin_type_of(const Value& value) {
  if (value.is_number()) return "number";
  if (value.is_list()) return "array";
  return value.is_map() ? "object" : doc::kind_name(value.kind());
}

doc::List matching(const Value& assertion, const XprinOutput& output) {
  std::string pattern(trim(doc::required_string(assertion, "this assertion", "resource")));
  if (!has_substring(pattern, "/")) pattern += "/*";
  doc::List found;
  for (const auto& [name, object] : output.by_name) {
    if (fnmatch(pattern.c_str(), name.c_str(), FNM_PATHNAME) == 0) found.push_back(object);
  }
  return found;
}

void check_field(const Value& assertion, const Value& object, TestResult& test) {
  const std::string& type = assertion["type"].str();
  const std::string& field = doc::required_string(assertion, "this assertion", "field");
  doc::Path path;
  for (const std::string_view key : split(field, '.')) path.emplace_back(key);
  const Value* found = doc::find_at(object, path);
  const Value* parent = doc::find_at(object, {path.begin(), path.end() - 1});
  const auto fail = [&](std::string_view how) {
    report::Finding& finding =
        test.fail(fmt::format("`{}` of {} {}", field, label_of(object), how), assertion["field"].place());
    finding.related.push_back(
        {doc::nearest_at(object, path).place(), found == nullptr ? "it would belong here" : "it is set here"});
  };
  if (type == "FieldNotExists") {
    if (found != nullptr) fail("is set, but should not be");
    if (parent == nullptr || !parent->is_map()) fail("has no parent, which xprin takes for a failure");
    return;
  }
  if (found == nullptr) return fail("is not set");
  if (type == "FieldExists") return;
  const Value& wanted = assertion["value"];
  if (wanted.is_null()) throw Error("this assertion needs a `value`", assertion.place());
  if (type == "FieldType") {
    if (xprin_type_of(*found) != wanted.str())
      fail(fmt::format("is of type {}, but should be {}", xprin_type_of(*found), wanted.str()));
    return;
  }
  if (assertion["operator"] != "==" && assertion["operator"] != "is")
    throw Error("`operator` is `==` or `is`", assertion.place());
  // xprin compares the printed forms.
  if (*found != wanted && doc::to_text(*found) != doc::to_text(wanted))
    report_mismatch(test, object, {path, &wanted, found});
}

void check_assertion(const Value& assertion, const XprinOutput& output, TestResult& test) {
  const std::string& type = assertion["type"].str();
  const std::string& resource = assertion["resource"].str();
  if (type == "Count") {
    const std::size_t count = resource.empty() ? output.by_name.size() : matching(assertion, output).size();
    if (assertion["value"] != count)
      test.fail(fmt::format("the count of {} is {}, but should be {}", resource.empty() ? "objects" : resource, count,
                            doc::to_json(assertion["value"])),
                assertion["value"].place());
    return;
  }
  const std::vector<std::string> types = {"Exists",      "NotExists",      "FieldType",
                                          "FieldExists", "FieldNotExists", "FieldValue"};
  if (std::find(types.begin(), types.end(), type) == types.end())
    throw Error(fmt::format("xprin has no assertion of type `{}`", type), assertion.place(), did_you_mean(type, types));
  const doc::List found = matching(assertion, output);
  if (found.empty() && type != "NotExists")
    test.fail(fmt::format("no {} is composed", resource), assertion["resource"].place());
  for (const Value& object : found) {
    if (type == "NotExists") {
      test.fail(fmt::format("{} is composed, but should not be", label_of(object)), assertion["resource"].place())
          .related.push_back({object["kind"].place(), "it is composed here"});
    } else if (type != "Exists") {
      check_field(assertion, object, test);
    }
  }
}

void check_golden(const analysis::Analysis& analysis, const Value& assertion, bool by_bytes, const XprinOutput& output,
                  const fs::path& folder, TestResult& test) {
  const Value& name = assertion["expected"];
  const std::string& resource = assertion["resource"].str();
  if (!resource.empty() && !output.by_name.contains(resource)) {
    test.fail(fmt::format("no {} is composed", resource), assertion["resource"].place());
    return;
  }
  const doc::List rendered = resource.empty() ? output.documents : doc::List{output.by_name.at(resource)};
  // A hook may have written it since the run began.
  const fs::path file = normal_path(folder / doc::required_string(assertion, "this assertion", "expected"));
  const std::string text = analysis.files().read_text(file);
  const doc::List golden = doc::parse_yaml(text, analysis.sources().add(display_path(file), text));
  if (golden.size() != rendered.size()) {
    test.fail(fmt::format("the render has {}, and the golden {}", count_of(rendered.size(), "object"), golden.size()),
              name.place());
    return;
  }
  for (std::size_t i = 0; i < golden.size(); ++i) {
    const std::vector<doc::Change> changes = doc::changes_between(golden[i], rendered[i]);
    if (changes.empty()) continue;
    const doc::Change& change = changes.front();
    const Value unset;
    report_mismatch(test, rendered[i],
                    {change.path, change.before != nullptr ? change.before : &unset,
                     &doc::nearest_at(rendered[i], change.path), change.after == nullptr});
    return;
  }
  if (by_bytes &&
      with_unix_line_ends(text) != (resource.empty() ? doc::to_yaml_stream(rendered) : doc::to_yaml(rendered.front())))
    test.fail("the golden has the same values as the render, but not the same text", name.place()).fix =
        "list it under `dyff`, or write it again";
}

}  // namespace

void check_xprin_assertions(const analysis::Analysis& analysis, const Value& assertions, const XprinOutput& output,
                            const fs::path& folder, TestResult& test) {
  for (const auto& [engine, list] : assertions.entries()) {
    for (const Value& assertion : doc::expect_kind(list, engine, doc::Kind::kList).items()) {
      try {
        if (engine == "xprin") {
          check_assertion(assertion, output, test);
        } else {
          check_golden(analysis, assertion, engine == "diff", output, folder, test);
        }
      } catch (const Error& error) {
        test.invalidate(Error(error.what(), error.origin ? error.origin : assertion.place(), error.fix));
      }
    }
  }
}

}  // namespace crosscheck::checks
