#pragma once

// A finished evaluation as documents or as text. These throw `Error` for a selector that finds nothing, a value that
// holds itself, or a result that the format cannot express.

#include <string>
#include <vector>

#include "doc/value.h"
#include "kcl/eval/evaluate.h"
#include "kcl/version.h"

namespace crosscheck::kcl {

struct ResultOptions {
  Version version = kLatestVersion;
  PlanOptions plan;
  /// `-S`: dotted paths of the parts to print.
  std::vector<std::string> path_selectors;
};

/// The documents that a reader of `result_yaml` gets, with origins.
std::vector<doc::Value> result_documents(const Evaluation& evaluation, const ResultOptions& options);

/// The official engine's `yaml_result`, byte for byte. `kcl run` prints a newline after it.
std::string result_yaml(const Evaluation& evaluation, const ResultOptions& options);

/// The other formats as the official command lays them out, also without a final newline.
std::string result_json(const Evaluation& evaluation, const ResultOptions& options);
std::string result_toml(const Evaluation& evaluation, const ResultOptions& options);
std::string result_xml(const Evaluation& evaluation, const ResultOptions& options);

}  // namespace crosscheck::kcl
