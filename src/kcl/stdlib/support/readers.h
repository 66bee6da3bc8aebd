#pragma once

// JSON and YAML as the official engine reads them. Both fail() for text that it refuses.

#include <string_view>

#include "kcl/eval/native.h"

namespace crosscheck::kcl::stdlib {

/// The engine refuses lists and maps that nest deeper.
inline constexpr int kMaxDecodedDepth = 127;

Value read_json(const Call& call, std::string_view text);

/// A list of the stream's documents, with at least one. This is not how Kubernetes reads YAML: `yes` and `017` are
/// strings, `<<` is an ordinary key, and the last of two equal keys wins. For `through_json`, see `reread_float`.
Value read_yaml(const Call& call, std::string_view text, bool through_json);

}  // namespace crosscheck::kcl::stdlib
