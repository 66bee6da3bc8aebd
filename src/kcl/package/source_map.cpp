#include "kcl/package/source_map.h"

#include <vector>

#include "base/text.h"

namespace crosscheck::kcl {
namespace {

/// One spelling for the ways in which people write a source.
std::string source_key(std::string_view text) {
  if (text.starts_with("git::")) text.remove_prefix(5);
  if (const std::size_t scheme = text.find("://"); scheme != std::string_view::npos) text.remove_prefix(scheme + 3);
  std::string key(text);
  for (const char* mark : {"?tag=", "?ref=", "?branch=", "?commit="}) key = replace_all(key, mark, ":");
  key = replace_all(replace_all(key, ".git:", ":"), ".git//", "//");
  if (key.ends_with(".git")) key.resize(key.size() - 4);
  return replace_all(key, "//", "/");
}

}  // namespace

std::optional<std::filesystem::path> SourceMap::find(const PackageSource& source, std::string_view name) const {
  const std::string version = ":" + source.reference();
  const std::string address = source_key(source.address());
  const std::string with_subpath = source.subpath.empty() ? address : address + "/" + source.subpath;
  const auto inside = [&](const std::filesystem::path& folder) {
    return source.subpath.empty() ? folder : folder / source.subpath;
  };
  const std::vector<std::string> spellings{with_subpath + version,      address + version, with_subpath, address,
                                           std::string(name) + version, std::string(name)};
  for (const std::string& spelling : spellings) {
    for (const auto& [key, folder] : folders_) {
      if (source_key(key) == spelling) return spelling.starts_with(with_subpath) ? folder : inside(folder);
    }
  }
  std::optional<std::filesystem::path> best;
  std::size_t longest = 0;
  for (const auto& [key, folder] : folders_) {
    if (!key.ends_with('*')) continue;
    const std::string prefix = source_key(key.substr(0, key.size() - 1));
    if (!address.starts_with(prefix) || (best && prefix.size() <= longest)) continue;
    best = inside(replace_all(folder.string(), "*", address.substr(prefix.size())));
    longest = prefix.size();
  }
  return best;
}

}  // namespace crosscheck::kcl
