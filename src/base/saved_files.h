#pragma once

#include <filesystem>
#include <string>
#include <string_view>

/// For the readers that do not go through `Sources`: a file is the same however an editor saved it.
namespace crosscheck {

/// The file as UTF-8 with no byte-order mark, and with LF for CRLF. Throws `Error` if it cannot be read.
std::string read_text_file(const std::filesystem::path& path);

/// The same for bytes that have been read.
std::string as_plain_text(std::string bytes);

/// Whether the name ends in `.json`, in any case.
bool is_json_path(const std::filesystem::path& path);

/// The file `stem` with `.yaml`, `.yml`, `.YAML` or `.YML`, or the empty path if there is none.
std::filesystem::path find_yaml_file(const std::filesystem::path& stem);

}  // namespace crosscheck
