#include "schema/sources/git_tags.h"

#include <fmt/core.h>

#include "base/text.h"
#include "schema/sources/cache.h"
#include "schema/sources/package_content.h"

namespace crosscheck::schema {

std::string GitTags::download(const std::string& url) const {
  net::HttpResponse response =
      downloader_.get({.url = url, .timeout = std::chrono::minutes(15), .max_body_bytes = std::size_t{512} << 20});
  if (!response.ok()) throw Error(fmt::format("{} answered {}", url, response.status));
  return std::move(response.body);
}

const std::vector<std::string>& GitTags::list(const std::string& source) const {
  return tags_.get(source, [&] {
    // This is what `git ls-remote` reads. GitHub's API would need a token for more than a few requests.
    const std::string listing =
        download(fmt::format("https://github.com/{}.git/info/refs?service=git-upload-pack", source));
    constexpr std::string_view kTags = " refs/tags/";
    std::vector<std::string> tags;
    for (const std::string_view line : split_lines(listing)) {
      const std::size_t start = line.find(kTags);
      if (start != std::string_view::npos && is_plain_name(line.substr(start + kTags.size())))
        tags.emplace_back(line.substr(start + kTags.size()));
    }
    return tags;
  });
}

const std::string& GitTags::fetch(const std::string& source, const std::string& tag) const {
  if (!is_plain_name(tag)) throw Error(fmt::format("`{}` is not the tag of a release", tag));
  const std::string url = fmt::format("https://github.com/{}/archive/refs/tags/{}.tar.gz", source, tag);
  return digests_.get(url, [&] {
    if (const auto memory = store_.recall(url)) return memory->release.digest;
    const std::string archive = download(url);
    std::string digest = digest_of_source(archive);
    store_.keep(digest, [&](const fs::path& folder) { unpack_source(archive, folder); });
    store_.remember(url, {tag, digest});
    return digest;
  });
}

}  // namespace crosscheck::schema
