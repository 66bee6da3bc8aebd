#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "workspace/workspace.h"

/// Telling the XRs that someone would apply from the other documents of the same type.
namespace crosscheck::workspace {

/// Why this object, which has an XR's type, is not an example; empty if it is one. `path` is relative to
/// the repository.
std::string_view why_not_an_example(const doc::Value& object, const std::filesystem::path& path);

/// Whether a document that failed to parse at `failing_line` is a template for another tool.
bool is_templated(std::string_view text, std::string_view failing_line);

/// Whether the file's name, or its folder's, marks objects for functions to ask for.
bool holds_required_resources(const std::filesystem::path& path);

/// Whether the path marks the file as a test's expected or observed state.
bool is_named_as_test_output(const std::filesystem::path& path);

/// Whether it marks the file as one that a test expects to be refused.
bool is_named_as_invalid(const std::filesystem::path& path);

/// The number of a test's step, such as `tests/resize/01-update.yaml`.
std::optional<std::int64_t> step_number_of(const std::filesystem::path& path);

/// Whether a folder on the way marks the file as an example or a test.
bool is_sample_path(const std::filesystem::path& path);

/// False for one of Crossplane's own objects that is output, a patch, an assertion or a test's template.
bool is_applied_whole(const doc::Value& object, const std::filesystem::path& path);

}  // namespace crosscheck::workspace
