#include "workspace/examples.h"

#include <algorithm>

#include "base/paths.h"
#include "base/text.h"
#include "doc/object.h"

#include <fmt/core.h>
#include "compose/objects/metadata.h"

namespace crosscheck::workspace {
namespace {

// Backstage's `${{ x }}`, or Chainsaw's `($x)`. A plain `{{ x }}` inside a string may be meant for the workload.
bool has_placeholder(const doc::Value& value) {
  const std::string& text = value.str();
  if (text.starts_with("${{") ||
      (text.starts_with('(') && text.ends_with(')') && has_substring(text, "$") && !has_substring(text, "\n"))) {
    return text.find("secrets.") == std::string::npos;  // that one is GitHub's, in a workflow that the XR carries
  }
  return std::any_of(value.items().begin(), value.items().end(), has_placeholder) ||
         std::any_of(value.entries().begin(), value.entries().end(), [](const doc::Entry& entry) {
           return entry.key.starts_with('(') || has_placeholder(entry.value);
         });
}

// `{{ .Name }}`, `<name>`, or envsubst's `$NAME`. Flux's `${name}` is filled in later, so it is none.
bool is_placeholder_name(std::string_view name) {
  return has_substring(name, "{{") || has_substring(name, "<") || has_substring(replace_all(name, "${", ""), "$");
}

// `-one-two-`, so that a word is found whole.
std::string words_of(const fs::path& name) {
  return '-' + replace_all(replace_all(to_lower_ascii(name.native()), "_", "-"), ".", "-") + '-';
}

bool has_any_word(const std::string& words, std::initializer_list<std::string_view> wanted) {
  return std::any_of(wanted.begin(), wanted.end(),
                     [&](std::string_view word) { return has_substring(words, fmt::format("-{}-", word)); });
}

bool is_test_folder(const fs::path& name) {
  const std::string word = replace_all(to_lower_ascii(name.native()), "_", "-");
  return is_any_of(word, {"test", "tests", "testdata", "e2e", "e2e-tests", "fixtures", "kuttl", "chainsaw"}) ||
         word.ends_with("-tests");
}

}  // namespace

// Only words that no API would be named after: `golden-image.yaml` and `db-snapshot.yaml` are examples.
bool is_named_as_test_output(const std::filesystem::path& path) {
  for (const fs::path& folder : path.parent_path()) {
    if (is_any_of(to_lower_ascii(folder.native()),
                  {"golden", "goldens", "expected", "observed", "asserts", "__snapshots__"}))
      return true;
  }
  const std::string words = words_of(path.stem());
  return has_any_word(words, {"assert", "observed", "expected"}) ||
         (step_number_of(path) && has_any_word(words, {"error", "errors"}));
}

bool is_named_as_invalid(const std::filesystem::path& path) {
  const std::initializer_list<std::string_view> marks = {"invalid",     "bad",           "wrong",       "negative",
                                                         "malformed",   "broken",        "rejected",    "unsupported",
                                                         "not-allowed", "not-supported", "should-fail", "must-fail"};
  bool is_in_tests = false;
  std::string parent;
  for (const fs::path& folder : path.parent_path()) {
    const std::string name = to_lower_ascii(folder.native());
    if (is_in_tests && (is_any_of(name, marks) || has_any_word(words_of(folder), {"invalid"}))) return true;
    // An environment may be called `test`.
    is_in_tests |= is_test_folder(folder) &&
                   !is_any_of(parent, {"clusters", "cluster", "envs", "env", "environments", "overlays", "stages"});
    parent = name;
  }
  const std::string words = words_of(path.stem());
  return is_in_tests ? has_any_word(words, marks) : has_any_word(words, {"invalid"}) && is_sample_path(path);
}

std::optional<std::int64_t> step_number_of(const std::filesystem::path& path) {
  if (std::none_of(path.begin(), path.end(), is_test_folder)) return std::nullopt;
  const std::string name = path.filename().string();
  return parse_int(split(name, '-')[0]);
}

std::string_view why_not_an_example(const doc::Value& object, const std::filesystem::path& path) {
  const doc::Value& spec = object["spec"];
  if (doc::annotations_of(object).has(compose::kResourceNameAnnotation)) return "it is a composed resource";
  if (object["status"].has("conditions") || spec.has("resourceRefs") || spec["crossplane"].has("resourceRefs") ||
      (object.has("status") && !object.has("spec"))) {
    return "it is the output of a render or a cluster";
  }
  if (object.has("$patch")) return "it is a patch";
  if (is_placeholder_name(doc::name_of(object)) || has_placeholder(object["metadata"]) || has_placeholder(spec))
    return "it is a template";
  if (is_named_as_invalid(path)) return "its path marks it as invalid on purpose";
  return is_named_as_test_output(path) ? "its path marks it as a test's expected or observed state" : "";
}

bool is_applied_whole(const doc::Value& object, const std::filesystem::path& path) {
  const bool is_composed = doc::annotations_of(object).has(compose::kResourceNameAnnotation);
  return !is_composed && !object["status"].has("conditions") && !object.has("$patch") &&
         !has_placeholder(object["metadata"]) && !is_named_as_test_output(path) && !is_named_as_invalid(path);
}

bool is_sample_path(const std::filesystem::path& path) {
  return std::any_of(path.begin(), path.end(), [](const fs::path& part) {
    return is_any_of(to_lower_ascii(part.native()), {"example", "examples", "test", "tests", "testdata"});
  });
}

bool is_templated(std::string_view text, std::string_view failing_line) {
  const std::vector<std::string_view> lines = split_lines(text);
  const auto is_directive = [](std::string_view line) {
    return line.starts_with("{{") || line.starts_with("{%") || line.starts_with("#@");
  };
  return has_substring(failing_line, "{{") || has_substring(failing_line, "${") ||
         std::any_of(lines.begin(), lines.end(), is_directive);
}

bool holds_required_resources(const std::filesystem::path& path) {
  const auto is_mark = [](const fs::path& name) {
    const std::string word = replace_all(replace_all(to_lower_ascii(name.native()), "-", ""), "_", "");
    return word == "required" || has_substring(word, "extraresource") || has_substring(word, "requiredresource");
  };
  const fs::path folder = path.parent_path().filename();
  // A folder named after the feature is an example of it, and holds the XR too.
  return is_mark(path.stem()) ||
         (is_mark(folder) && path.parent_path().parent_path().filename().native().starts_with("test"));
}

}  // namespace crosscheck::workspace
