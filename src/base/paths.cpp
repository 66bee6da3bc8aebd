#include "base/paths.h"

#include "base/text.h"

#include <algorithm>

namespace crosscheck {
namespace {

// Most paths are, and `lexically_normal` is slow.
bool is_plainly_normal(std::string_view path) {
  return path.starts_with('/') && !path.ends_with('/') && !has_substring(path, "//") && !has_substring(path, "/.");
}

}  // namespace

fs::path normal_path(const fs::path& path) {
  if (is_plainly_normal(path.native())) return path;
  const fs::path normal = fs::absolute(path.empty() ? "." : path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

bool is_under(const fs::path& path, const fs::path& folder) {
  const std::string& inner = path.native();
  const std::string& outer = folder.native();
  return inner.starts_with(outer) && (inner.size() == outer.size() || inner[outer.size()] == '/' || outer == "/");
}

bool is_yaml_path(const fs::path& path) {
  const std::string extension = to_lower_ascii(path.extension().native());
  return extension == ".yaml" || extension == ".yml";
}

bool is_json_path(const fs::path& path) { return equal_ignoring_case(path.extension().native(), ".json"); }

bool is_manifest_path(const fs::path& path) { return is_yaml_path(path) || is_json_path(path); }

std::string display_path(const fs::path& path) {
  const fs::path normal = is_plainly_normal(path.native()) ? path : path.lexically_normal();
  if (normal.is_relative()) return normal.string();
  std::error_code error;
  const fs::path here = fs::current_path(error);
  const std::size_t start = here.native().size() + 1;
  if (start > 2 && normal.native().size() > start && is_under(normal, here)) return normal.native().substr(start);
  const std::string relative = normal.lexically_relative(here).string();
  const bool is_shorter =
      !relative.empty() && !relative.starts_with("../../../") && relative.size() < normal.native().size();
  return !error && is_shorter ? relative : normal.string();
}

std::size_t shared_depth(const fs::path& a, const fs::path& b) {
  return std::distance(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first);
}

}  // namespace crosscheck
