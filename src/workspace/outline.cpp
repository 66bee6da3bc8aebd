#include "workspace/outline.h"

#include "base/text.h"
#include "doc/object.h"
#include "workspace/file_roles.h"

namespace crosscheck::workspace {
namespace {

// Where a line starts with `key`, or npos.
std::size_t find_top_level(std::string_view text, std::string_view key) {
  std::size_t at = text.find(key);
  while (at != std::string_view::npos && at > 0 && text[at - 1] != '\n') at = text.find(key, at + 1);
  return at;
}

std::string_view plain_top_level_value(std::string_view text, std::string_view key) {
  const std::size_t at = find_top_level(text, key);
  if (at == std::string_view::npos) return {};
  std::string_view value = text.substr(at + key.size());
  // Such as a no-break space: only the parser can say what is wrong.
  if (!trim(value.substr(0, 1)).empty()) return {};
  value = value.substr(0, value.find_first_of("#\n"));
  value = trim(value);
  if (value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0]) {
    value = value.substr(1, value.size() - 2);
  }
  return value.find_first_of("&*!|>{$ ") == std::string_view::npos ? value : std::string_view();
}

}  // namespace

bool Outline::may_be_in_group(std::string_view group) const {
  if (api_version.empty() || kind.empty() || kind.ends_with("List")) return has_substring(chunk.text, group);
  return doc::group_of(api_version) == group;
}

Origin Outline::start() const {
  const std::size_t at = find_top_level(chunk.text, "kind:");
  return {file, chunk.offset + static_cast<std::uint32_t>(at == std::string_view::npos ? 0 : at)};
}

std::vector<Outline> outline_file(const std::filesystem::path& path, Sources& sources) {
  const FileId file = sources.load(path);
  std::vector<Outline> outlines;
  for (const doc::YamlChunk& chunk : doc::split_yaml_stream(sources.text(file))) {
    if (!has_substring(chunk.text, "apiVersion") && path.stem() != "kustomization" && !may_be_xprin_suite(path))
      continue;
    outlines.push_back({path, file, chunk, plain_top_level_value(chunk.text, "apiVersion:"),
                        plain_top_level_value(chunk.text, "kind:")});
  }
  return outlines;
}

}  // namespace crosscheck::workspace
