#pragma once

#include <string>

#include "analysis/render_tree.h"
#include "workspace/scope.h"

/// For the commands that look closely at one XR.
namespace crosscheck::checks {

/// Settles what the request leaves open. Empty names fit any.
struct ExampleChoice {
  std::string xr_name;
  std::string composition_name;
};

/// Throws `Error` unless that leaves one example, with one composition.
workspace::Target choose_example(const analysis::Analysis& analysis, const workspace::Request& request,
                                 const ExampleChoice& choice);

/// As `validate` renders it: an object that a step fails without is made up, and the tree's `notes` say so.
analysis::RenderTree render_example(const analysis::Analysis& analysis, const workspace::Target& target);

/// Whether a value of such a render was made up.
bool is_made_up(const Sources& sources, Origin origin);

/// The reconcile with this number, from 1, or with 0 the settled one. Throws `Error` if there were fewer.
std::size_t reconcile_index(const compose::ReadinessReport& life, std::int64_t number);

}  // namespace crosscheck::checks
