#include "workspace/file_roles.h"

#include <algorithm>

#include "base/paths.h"
#include "base/text.h"
#include "doc/object.h"
#include "workspace/examples.h"

namespace crosscheck::workspace {
namespace {

constexpr std::string_view kKustomizeGroup = "kustomize.config.k8s.io";
constexpr std::string_view kChainsawGroup = "chainsaw.kyverno.io";

}  // namespace

bool may_be_xprin_suite(const std::filesystem::path& file) {
  return to_lower_ascii(file.stem().native()).ends_with("xprin");
}

bool expects_error(const doc::Value& operation) {
  const doc::List& expectations = operation["expect"].items();
  return std::any_of(expectations.begin(), expectations.end(), [](const doc::Value& expectation) {
    const auto& checks = expectation["check"].entries();
    return std::any_of(checks.begin(), checks.end(), [](const doc::Entry& check) {
      const bool wants_none = has_substring(check.key, "==") ? check.value == true : check.value == false;
      return has_substring(check.key, "$error") && !wants_none && !check.value.is_null();
    });
  });
}

doc::Value merge_patched(doc::Value base, const doc::Value& patch) {
  if (!base.is_map() || !patch.is_map()) return patch;
  for (const auto& [key, value] : patch.entries()) {
    if (value.is_null()) {
      base.erase(key);
    } else {
      base.set(key, merge_patched(base[key], value));
    }
  }
  base.set_origin(patch.origin());
  base.set_slot(patch.slot());
  return base;
}

std::string file_applied_by(std::string_view command) {
  std::vector<std::string_view> words = split(trim(command), ' ');
  std::erase(words, "");
  const bool is_plain = words.size() == 4 && words[0] == "kubectl" && words[1] == "apply" && words[2] == "-f";
  return is_plain ? std::string(words[3]) : "";
}

bool FileRoles::may_be_given_by(std::string_view api_version, std::string_view kind, std::string_view text) {
  const std::string_view group = doc::group_of(api_version);
  // A kustomization need not have an apiVersion.
  return ((group == kKustomizeGroup || api_version.empty()) && has_substring(text, "patches")) ||
         (group == kChainsawGroup && kind != "Configuration") || (group == "kuttl.dev" && kind == "TestStep");
}

void FileRoles::learn_from_steps(const doc::Value& node, const fs::path& folder, std::vector<fs::path>& applied) {
  for (const doc::Value& item : node.items()) learn_from_steps(item, folder, applied);
  for (const auto& [key, operation] : node.entries()) {
    if (key == "steps" || key == "try" || key == "catch" || key == "finally" || key == "cleanup")
      learn_from_steps(operation, folder, applied);
    if (!operation["file"].is_string()) continue;
    const fs::path file = (folder / operation["file"].str()).lexically_normal();
    if (key == "assert" || key == "error" || key == "patch") partial_.insert(file);
    if (key != "apply" && key != "create" && key != "update") continue;
    (expects_error(operation) ? refused_ : applied_).insert(file);
    if (key != "update") applied.push_back(file);
  }
}

void FileRoles::learn_from(const Document& document) {
  const doc::Value& object = document.value;
  const std::string_view group = doc::group_of(doc::api_version_of(object));
  const fs::path folder = document.path.parent_path();
  if (group == kKustomizeGroup || (group.empty() && document.path.stem() == "kustomization")) {
    std::vector<std::string> names = object["patchesStrategicMerge"].strings();
    for (const doc::Value& patch : object["patches"].items()) names.push_back(patch["path"].str());
    for (const std::string& name : names) partial_.insert((folder / name).lexically_normal());
  } else if (group == kChainsawGroup) {
    learn_from_steps(object["spec"], folder, sequences_.emplace_back());
  } else if (group == "kuttl.dev") {
    std::vector<std::string> names = object["apply"].strings();
    for (const doc::Value& command : object["commands"].items())
      names.push_back(file_applied_by(command["command"].str()));
    for (const std::string& name : names) named_by_steps_.emplace(document.path, (folder / name).lexically_normal());
  }
}

bool FileRoles::is_partial(const fs::path& file) const { return partial_.contains(file) && !applied_.contains(file); }

std::vector<Document> FileRoles::complete_updates(std::vector<Document>& examples,
                                                  const std::vector<Document>& templates, const fs::path& root) const {
  std::map<fs::path, std::vector<Document*>> by_file;
  std::map<fs::path, std::multimap<std::int64_t, fs::path>> numbered;
  for (const auto& [step, file] : named_by_steps_) {
    if (const auto number = step_number_of(step.lexically_relative(root)))
      numbered[step.parent_path()].emplace(*number, file);
  }
  for (Document& example : examples) {
    std::vector<Document*>& in_file = by_file[example.path];
    const std::optional<std::int64_t> number = step_number_of(example.path.lexically_relative(root));
    if (number && in_file.empty() && !applied_.contains(example.path))
      numbered[example.path.parent_path()].emplace(*number, example.path);
    in_file.push_back(&example);
  }
  // kuttl, and Chainsaw with no test file, take the numbered files of a folder in order.
  std::vector<std::vector<fs::path>> sequences = sequences_;
  for (const auto& [folder, steps] : numbered) {
    std::vector<fs::path>& sequence = sequences.emplace_back();
    for (const auto& [number, file] : steps) sequence.push_back(file);
  }
  std::set<const Document*> completed;
  std::set<const Document*> incomplete;
  for (const std::vector<fs::path>& sequence : sequences) {
    std::map<std::string, doc::Value> cluster;
    std::set<std::string> templated_kinds;
    for (const fs::path& file : sequence) {
      for (const Document& one : templates) {
        if (one.path == file) templated_kinds.insert(doc::kind_of(one.value));
      }
      for (Document* example : by_file[file]) {
        const doc::Value& object = example->value;
        doc::Value& held = cluster[join({doc::kind_of(object), doc::namespace_of(object), doc::name_of(object)}, "/")];
        if (held.is_null() && templated_kinds.contains(doc::kind_of(object)) && !completed.contains(example)) {
          incomplete.insert(example);
          continue;
        }
        // One that a test begins with is whole, even where a later step goes back to it.
        if (completed.insert(example).second) example->value = merge_patched(held, object);
        held = merge_patched(held, example->value);
      }
    }
  }
  std::vector<Document> whole;
  std::vector<Document> taken_out;
  for (Document& example : examples)
    (incomplete.contains(&example) && !completed.contains(&example) ? taken_out : whole).push_back(std::move(example));
  examples = std::move(whole);
  return taken_out;
}

}  // namespace crosscheck::workspace
