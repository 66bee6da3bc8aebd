#pragma once

#include <string>
#include <string_view>

#include "doc/value.h"
#include "kcl/eval/native.h"

namespace crosscheck::kcl::stdlib {

/// Handlebars as its Rust implementation renders it, without partials and decorators. Fails for a bad template.
std::string render_handlebars(Runtime& runtime, std::string_view text, const doc::Value& data);

/// What `{{value}}` does to a string.
std::string handlebars_escape(std::string_view text);

}  // namespace crosscheck::kcl::stdlib
