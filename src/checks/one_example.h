#pragma once

#include <string>
#include <vector>

#include "analysis/render_tree.h"
#include "workspace/scope.h"

/// For the commands that look closely at one XR.
namespace crosscheck::checks {

/// Settles what the request leaves open. Empty names fit any.
struct ExampleChoice {
  std::string xr_name;
  std::string composition_name;
  /// `PATH=VALUE`, as `--set` gives them.
  std::vector<std::string> assignments;
};

/// The example that a request stands for, as `assignments` change it.
class ChosenExample {
 public:
  /// Throws `Error` unless that leaves one example, with one composition.
  ChosenExample(const analysis::Analysis& analysis, const workspace::Request& request, const ExampleChoice& choice);
  ChosenExample(const ChosenExample&) = delete;
  ChosenExample& operator=(const ChosenExample&) = delete;

  const workspace::Target& target() const { return target_; }
  /// What the API server would refuse in the XR, if its XRD is at hand. A render goes on regardless, and ignores a
  /// misspelt field.
  const report::Findings& warnings() const { return warnings_; }
  /// It knows the secrets of the XR, of what was set in it, and of the objects that a step may ask for.
  const report::Masker& masker() const { return masker_; }

 private:
  workspace::Target target_;
  workspace::Document xr_;
  report::Findings warnings_;
  report::Masker masker_;
};

/// As `validate` renders it: an object that a step fails without is made up, and the tree's `notes` say so.
analysis::RenderTree render_example(const analysis::Analysis& analysis, const workspace::Target& target);

/// As `ChosenExample::warnings`, for a render without discovery.
report::Findings warnings_about(const compose::RenderInput& input, const workspace::Config& config, Sources& sources);

/// The files of tests in our own format that the request stands for. Unless `by_name`, that is only a file of tests
/// which has no example. Throws `Error` for tests that `why` cannot play.
std::vector<std::filesystem::path> own_test_files(const analysis::Analysis& analysis, const workspace::Request& request,
                                                  bool by_name);

/// Whether a value of such a render was made up.
bool is_made_up(const Sources& sources, Origin origin);

/// The reconcile with this number, from 1, or with 0 the settled one. Throws `Error` if there were fewer.
std::size_t reconcile_index(const compose::ReadinessReport& life, std::int64_t number);

}  // namespace crosscheck::checks
