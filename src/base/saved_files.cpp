#include "base/saved_files.h"

#include "base/files.h"
#include "base/text.h"
#include "base/unicode.h"

namespace crosscheck {

std::string read_text_file(const std::filesystem::path& path) { return as_plain_text(read_file(path)); }

std::string as_plain_text(std::string bytes) { return replace_all(decode_text(std::move(bytes)), "\r\n", "\n"); }

bool is_json_path(const std::filesystem::path& path) { return equal_ignoring_case(path.extension().native(), ".json"); }

std::filesystem::path find_yaml_file(const std::filesystem::path& stem) {
  for (const char* extension : {".yaml", ".yml", ".YAML", ".YML"}) {
    std::error_code ignored;
    if (fs::path file = stem.native() + extension; fs::is_regular_file(file, ignored)) return file;
  }
  return {};
}

}  // namespace crosscheck
