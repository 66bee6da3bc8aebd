#pragma once

// Each part of the library as a table. Only the registry reads them.

#include <optional>
#include <span>
#include <string_view>

#include "kcl/stdlib/registry.h"

namespace crosscheck::kcl::stdlib {

using Table = std::span<const LibraryEntry>;

Table builtins();
Table string_methods();

Table base32_module();
Table base64_module();
Table collection_module();
Table crypto_module();
Table datetime_module();
Table duration_module();
Table file_module();
Table json_module();
Table manifests_module();
Table math_module();
Table net_module();
Table regex_module();
Table runtime_module();
Table template_module();
Table units_module();
Table yaml_module();

/// `units.Ki` and its like: the only constants.
std::optional<Value> unit_constant(std::string_view name);

}  // namespace crosscheck::kcl::stdlib
