#include "lsp/uri.h"

#include "base/encoding.h"
#include "base/text.h"

namespace crosscheck::lsp {

std::optional<fs::path> path_of_uri(std::string_view uri) {
  constexpr std::string_view kScheme = "file:";
  constexpr std::size_t kLongestPath = 4096;
  if (!equal_ignoring_case(uri.substr(0, kScheme.size()), kScheme)) return std::nullopt;
  uri.remove_prefix(kScheme.size());
  for (const std::string_view host : {"//localhost/", "///"}) {
    if (uri.starts_with(host)) uri.remove_prefix(host.size() - 1);
  }
  if (!uri.starts_with('/') || uri.starts_with("//")) return std::nullopt;
  const std::optional<std::string> path = percent_decode(uri);
  if (!path || path->size() > kLongestPath || path->find('\0') != std::string::npos) return std::nullopt;
  return normal_path(*path);
}

std::string uri_of_path(const fs::path& path) {
  return "file://" + replace_all(percent_encode(path.native()), "%2F", "/");
}

}  // namespace crosscheck::lsp
