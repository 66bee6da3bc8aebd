#include "flux/artifact_filter.h"

#include <algorithm>

#include "flux/paths.h"

namespace crosscheck::flux {
namespace {

constexpr const char* kIgnoreFile = ".sourceignore";

bool is_ignore_file(const fs::path& path) { return path.filename() == kIgnoreFile; }

}  // namespace

const IgnoreRules& ArtifactFilter::rules_in(const std::string& folder) const {
  return rules_.get(folder, [&] {
    const fs::path file = top_ / folder / kIgnoreFile;
    return IgnoreRules(files_.is_file(file) ? files_.read(file) : "");
  });
}

bool ArtifactFilter::has_any_rule() const {
  return has_any_rule_.get([&] {
    if (!own_rules_.empty() || !rules_in("").empty()) return true;
    const std::vector<fs::path> found = files_.files_under(top_, is_ignore_file);
    return std::any_of(found.begin(), found.end(),
                       [&](const fs::path& file) { return !IgnoreRules(files_.read(file)).empty(); });
  });
}

std::string ArtifactFilter::excluder_of(const std::string& path, bool is_folder) const {
  static const IgnoreRules kAlways(".git/\n.gitignore\n.gitmodules\n.gitattributes");
  static const IgnoreRules kByDefault(
      "*.jpg\n*.jpeg\n*.gif\n*.png\n*.wmv\n*.flv\n*.tar.gz\n*.zip\n.github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\n"
      "appveyor.yml\n.drone.yml\ncloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n"
      ".sops.yaml\n.flux.yaml");
  if (const std::optional<bool> is_out = own_rules_.leaves_out(path, is_folder))
    return *is_out ? "the source's `ignore`" : "";
  for (std::string folder = path; !folder.empty();) {
    const std::size_t slash = folder.rfind('/');
    folder.resize(slash == std::string::npos ? 0 : slash);
    if (const std::optional<bool> is_out = rules_in(folder).leaves_out(path.substr(slash + 1), is_folder))
      return *is_out ? join_path(folder, kIgnoreFile) : "";
  }
  // One rule of the repository's own, anywhere, takes the place of all the defaults.
  const bool is_out =
      kAlways.leaves_out(path, is_folder) || (kByDefault.leaves_out(path, is_folder) && !has_any_rule());
  return is_out ? "Flux's default rule" : "";
}

}  // namespace crosscheck::flux
