#include "flux/paths.h"

#include <filesystem>

namespace crosscheck::flux {

std::string clean_path(const std::string& path) {
  std::string clean = std::filesystem::path(path).relative_path().lexically_normal().string();
  if (clean.ends_with('/')) clean.pop_back();
  return clean == "." ? "" : clean;
}

std::string join_path(const std::string& folder, const std::string& name) {
  return clean_path(folder.empty() ? name : folder + '/' + name);
}

bool leaves_source(const std::string& path) { return path == ".." || path.starts_with("../"); }

}  // namespace crosscheck::flux
