#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "policy/rules/table.h"

namespace crosscheck::policy {
namespace {

constexpr std::string_view kDigestMark = "@sha256:";
constexpr std::size_t kDigestLength = 64;

void report_floating_image(Context& c, const Node& image) {
  if (image.text().empty()) {
    c.fail(image, "has no image");
  } else {
    c.fail(image, "has no fixed version in its image {}", image.shown());
  }
}

void has_no_tag(Context& c, const Node& container) {
  const Node image = container["image"];
  std::string_view name = image.text();
  // Polaris takes the colon before a registry's port for the start of a tag.
  if (!c.quirks) name.remove_prefix(name.rfind('/') + 1);
  const std::size_t colon = name.find(':', 1);
  if (colon == std::string_view::npos || colon + 1 == name.size() || name.ends_with(":latest")) {
    report_floating_image(c, image);
  }
}

void has_no_version(Context& c, const Node& container) {
  const Node image = container["image"];
  if (!c.has(image)) return;
  const std::string_view text = image.text();
  const std::size_t colon = text.rfind(':');
  const std::string_view tag = colon == std::string_view::npos ? std::string_view() : text.substr(colon + 1);
  const bool tagged = !tag.empty() && std::all_of(tag.begin(), tag.end(), [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter == '-';
  });
  if (tag == "latest" || tag == "LATEST" || (!tagged && !has_substring(text, "@sha"))) report_floating_image(c, image);
}

Check make_image_list_check(Parameters& parameters) {
  const std::vector<Pattern> blocked = parameters.patterns("blockList");
  const std::vector<Pattern> allowed = parameters.patterns("allowList");
  if (!blocked.empty() && !allowed.empty()) parameters.reject("allowList", "cannot be used with `blockList`");
  return [=](Context& c, const Node& container) {
    const Node image = container["image"];
    if (allowed.empty() ? matches_any(blocked, image.text()) : !matches_any(allowed, image.text())) {
      c.fail(image, "may not use the image {}", image.shown());
    }
  };
}

void has_no_digest(Context& c, const Node& container) {
  const Node image = container["image"];
  const std::size_t mark = image.text().rfind(kDigestMark);
  const bool pinned =
      mark != std::string_view::npos && image.text().size() == mark + kDigestMark.size() + kDigestLength;
  if (image.is_string() && !pinned) c.fail(image, "has no digest in its image {}", image.shown());
}

void may_use_cached_image(Context& c, const Node& container) {
  const Node policy = container["imagePullPolicy"];
  if (policy.text() != "Always") c.fail(policy, "does not always pull its image");
}

Check make_pull_policy_check(Parameters& parameters) {
  const std::vector<std::string> forbidden = parameters.texts("forbiddenPolicies");
  for (const std::string& policy : forbidden) {
    if (policy != "Always" && policy != "IfNotPresent" && policy != "Never") {
      parameters.reject("forbiddenPolicies", "takes Always, IfNotPresent and Never");
    }
  }
  return [=](Context& c, const Node& container) {
    const Node policy = container["imagePullPolicy"];
    if (std::find(forbidden.begin(), forbidden.end(), policy.text()) != forbidden.end()) {
      c.fail(policy, "may not have the pull policy {}", policy.text());
    }
  };
}

}  // namespace

void add_image_rules(RuleTable& table) {
  table.start_topic("Images");
  table.add_template("latest-tag", kAllContainers, make_image_list_check);
  table.add_template("image-pull-policy", kAllContainers, make_pull_policy_check);
  table.add({"image-tag", "Images have a version",
             "With no tag, or with `latest`, two pods of one workload may run different code, and a rollback changes "
             "nothing.",
             "Add a version tag or a digest to the image.", Frame::kContainer, "image: example.com/web:latest",
             "image: example.com/web:1.4.2"},
            {polaris("tagNotSpecified", kDanger, kContainersAndInit, has_no_tag),
             kube_linter_from("latest-tag", kOn, "latest-tag", "{blockList: [':latest$', '^[^:]*$', '/[^:]+$']}"),
             datree("CONTAINERS_MISSING_IMAGE_VALUE_VERSION", kOn, kContainers, has_no_version)});
  table.add({"image-digest", "Images are pinned by digest", "A tag can be moved to other code; a digest cannot.",
             "Append `@sha256:` and the image's digest.", Frame::kContainer, "image: example.com/web:1.4.2",
             "image: example.com/web:1.4.2@sha256:" + std::string(kDigestLength, 'e')},
            {datree("CONTAINERS_MISSING_IMAGE_VALUE_DIGEST", kOff, kContainers, has_no_digest)});
  table.add({"pull-policy", "Images are always pulled",
             "A node's cached copy may be stale, and a pod can use it without being allowed to pull it.",
             "Set `imagePullPolicy` to `Always`.", Frame::kContainer, "imagePullPolicy: IfNotPresent",
             "imagePullPolicy: Always"},
            {polaris("pullPolicyNotAlways", kWarning, kContainersAndInit, may_use_cached_image)});
}

}  // namespace crosscheck::policy
