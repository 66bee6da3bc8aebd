#include "checks/testing/cluster_tests.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/file_system.h"
#include "base/paths.h"
#include "base/text.h"
#include "checks/testing/bindings.h"
#include "checks/testing/inputs.h"
#include "checks/testing/played_cluster.h"
#include "doc/load.h"
#include "doc/object.h"
#include "doc/yaml.h"
#include "workspace/examples.h"
#include "workspace/file_roles.h"
#include "workspace/near_misses.h"

namespace crosscheck::checks {
namespace {

using doc::Value;

/// Whether the error lies in a file that neither tool could read. They take repeated keys, and a script may fill in a
/// template first.
bool is_in_broken_file(const Sources& sources, const Error& error) {
  if (!error.origin) return false;
  const std::string_view text = sources.text(error.origin.file);
  if (workspace::is_templated(text, sources.locate(error.origin).line_text)) return false;
  try {
    doc::parse_yaml(text, 0, {.allow_duplicate_keys = true});
    return false;
  } catch (const Error&) {
    return true;
  }
}

/// Plays the steps of one test, in either tool's form.
class StepPlayer {
 public:
  StepPlayer(const analysis::Analysis& analysis, const fs::path& file, TestResult& test, const TestOptions& options)
      : analysis_(analysis),
        inputs_(analysis, file, file.parent_path()),
        file_(file),
        test_(test),
        cluster_(analysis, test, options) {}

  PlayedCluster& cluster() { return cluster_; }

  /// The step at `place` could not be played.
  void give_up(const Error& error, Origin place) {
    if (is_in_broken_file(analysis_.sources(), error)) test_.invalidate(error);
    cluster_.lose_track(place);
  }

  /// Whether the test is worth reporting. A broken file may hide its XR.
  bool finish() { return cluster_.finish() || test_.has_failed(); }

  void play_chainsaw_step(const Value& step, Bindings bindings, int depth = 0) {
    constexpr int kDeepestTemplate = 8;
    bindings.add(step["bindings"]);
    if (const Value& used = step["use"]; used["template"].is_string() && depth < kDeepestTemplate) {
      Value shared = inputs_.one(used["template"], "`template`", "StepTemplate").value["spec"];
      bindings.add(shared["bindings"]);
      bindings.add(used["with"]["bindings"]);
      shared.erase("bindings");
      return play_chainsaw_step(shared, bindings, depth + 1);
    }
    for (const Value& operation : step["try"].items()) {
      for (const auto& [verb, details] : operation.entries()) play_chainsaw_operation(verb, details, bindings);
    }
  }

  void play_numbered_file(const fs::path& file) {
    const std::string name = file.stem().string();
    const std::string_view role = std::string_view(name).substr(name.find('-') + 1);
    for (const Value& object : doc::load_manifests(analysis_.sources(), file)) {
      if (doc::group_of(doc::api_version_of(object)) == "kuttl.dev") {
        if (const std::optional<Error> error = workspace::misspelt_kind(object)) test_.invalidate(*error);
        play_kuttl_object(object, role.starts_with("assert"));
      } else if (role.starts_with("assert")) {
        cluster_.expect(object);
      } else if (role.starts_with("error")) {
        cluster_.expect_absence(object);
      } else {
        cluster_.apply({object, file});
      }
    }
  }

 private:
  // What cannot be read may be a URL, or be made by a script.
  doc::List objects_at(const Value& path) {
    doc::List objects;
    try {
      const fs::path pattern = normal_path(inputs_.folder() / path.str());
      if (!has_substring(path.str(), "*")) return inputs_.all(path, "`file`");
      for (const fs::path& file : analysis_.files().files_in(pattern.parent_path(), is_yaml_path)) {
        if (!matches_wildcard(pattern.filename().native(), file.filename().native())) continue;
        for (Value& object : inputs_.all(file.string(), "`file`")) objects.push_back(std::move(object));
      }
    } catch (const Error& error) {
      give_up(error, path.place());
    }
    return objects;
  }

  void play_chainsaw_operation(std::string_view verb, const Value& details, Bindings bindings) {
    if (verb == "script" || verb == "command") {
      std::string command = details["content"].str() + details["entrypoint"].str();
      for (const std::string& argument : details["args"].strings()) command += ' ' + argument;
      return play_command(command, details);
    }
    if (verb == "wait") return cluster_.skip(details.place());
    if (!is_any_of(verb, {"apply", "create", "update", "patch", "assert", "error", "delete"})) return;
    if (verb == "delete") return cluster_.lose_track(details.place());
    if (workspace::expects_error(details) || details["dryRun"] == true) return cluster_.skip(details.place());
    bindings.add(details["bindings"]);
    for (const Value& written : details.has("resource") ? doc::List{details["resource"]}
                                                        : objects_at(bindings.filled(details["file"]).value)) {
      const Bindings::Filled object = bindings.filled(written);
      if (verb == "assert") {
        cluster_.expect(object.value, object.is_whole);
      } else if (!object.is_whole) {
        verb == "error" ? cluster_.skip(written.place()) : cluster_.lose_track(written.place());
      } else if (verb == "error") {
        cluster_.expect_absence(object.value);
      } else {
        cluster_.apply({object.value, file_});
      }
    }
  }

  void play_kuttl_object(const Value& object, bool is_assertion) {
    for (const Value& path : object["apply"].items()) {
      for (const Value& applied : objects_at(path)) cluster_.apply({applied, file_});
    }
    for (const char* expressions : {"assertAll", "assertAny"}) {
      if (!object[expressions].empty()) cluster_.skip(object[expressions].place());
    }
    if (!object["delete"].empty()) cluster_.lose_track(object["delete"].place());
    for (const Value& command : object["commands"].items()) {
      if (is_assertion) {
        cluster_.skip(command.place());
      } else {
        play_command(command["command"].str() + command["script"].str(), command);
      }
    }
    for (const Value& path : object["assert"].items()) {
      for (const Value& expected : objects_at(path)) cluster_.expect(expected);
    }
    for (const Value& path : object["error"].items()) {
      for (const Value& expected : objects_at(path)) cluster_.expect_absence(expected);
    }
  }

  // Nothing is run. A plain `kubectl apply -f` is understood, and any other command may check or change anything.
  void play_command(std::string_view command, const Value& where) {
    const std::string_view line = trim(command);
    const auto begins = [&](std::string_view start) { return line.starts_with(start); };
    const bool only_looks = !has_substring(line, "\n") && (begins("sleep ") || begins("kubectl wait ") ||
                                                           begins("kubectl get ") || begins("kubectl describe "));
    if (Value path = workspace::file_applied_by(line); !path.str().empty()) {
      path.set_origin(where.place());
      for (const Value& object : objects_at(path)) cluster_.apply({object, normal_path(inputs_.folder() / path.str())});
    } else if (only_looks) {
      cluster_.skip(where.place());
    } else {
      cluster_.lose_track(where.place());
    }
  }

  const analysis::Analysis& analysis_;
  TestInputs inputs_;
  fs::path file_;
  TestResult& test_;
  PlayedCluster cluster_;
};

}  // namespace

TestResults run_chainsaw_tests(const analysis::Analysis& analysis, const fs::path& file, const TestOptions& options) {
  TestResults results;
  const doc::Documents documents = doc::read_manifests(analysis.sources(), analysis.sources().load(file));
  for (const Error& error : documents.errors) {
    TestResult& unread = results.emplace_back(TestResult{.name = display_path(file), .origin = error.origin});
    if (is_in_broken_file(analysis.sources(), error)) {
      unread.invalidate(error);
    } else {
      unread.skip(fmt::format("it cannot be read as it stands: {}", error.what()), error.origin);
    }
  }
  for (const Value& document : documents.values) {
    if (std::optional<Error> error = workspace::misspelt_kind(document))
      results.emplace_back(TestResult{.name = doc::name_of(document), .origin = document.place()}).invalidate(*error);
    if (!doc::is_kind(document, "chainsaw.kyverno.io", "Test") || document["spec"]["skip"] == true) continue;
    TestResult test{.name = doc::name_of(document), .origin = document["metadata"]["name"].place()};
    StepPlayer player(analysis, file, test, options);
    Bindings bindings;
    bindings.set("namespace", player.cluster().use_namespace(document["spec"]["namespace"].str()));
    bindings.add(document["spec"]["bindings"]);
    try {
      for (const Value& step : document["spec"]["steps"].items()) player.play_chainsaw_step(step, bindings);
    } catch (const Error& error) {
      player.give_up(error, error.origin);
    }
    if (player.finish()) results.push_back(std::move(test));
  }
  return results;
}

TestResults run_numbered_steps(const analysis::Analysis& analysis, const fs::path& folder, const TestOptions& options) {
  // Within one step, all is applied before anything is asserted.
  std::map<std::tuple<std::int64_t, bool, fs::path>, fs::path> files;
  for (const fs::path& file : analysis.files().files_in(folder, is_yaml_path)) {
    const std::string name = file.filename().string();
    if (const auto number = workspace::step_number_of(file.lexically_relative(analysis.workspace().root)))
      files[{*number, has_substring(name, "-assert") || has_substring(name, "-error"), file}] = file;
  }
  if (files.empty()) return {};
  const fs::path& first = files.begin()->second;
  TestResult test{.name = folder.filename().string(), .origin = {analysis.sources().load(first), 0}};
  StepPlayer player(analysis, first, test, options);
  for (const auto& [order, file] : files) {
    try {
      player.play_numbered_file(file);
    } catch (const Error& error) {
      player.give_up(error, error.origin);
    }
  }
  return player.finish() ? TestResults{test} : TestResults();
}

}  // namespace crosscheck::checks
