#include "workspace/near_misses.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "doc/object.h"

namespace crosscheck::workspace {

bool is_one_slip_from(std::string_view written, std::string_view meant) {
  while (!written.empty() && !meant.empty() && written.front() == meant.front()) {
    written.remove_prefix(1);
    meant.remove_prefix(1);
  }
  while (!written.empty() && !meant.empty() && written.back() == meant.back()) {
    written.remove_suffix(1);
    meant.remove_suffix(1);
  }
  const bool is_swap = written.size() == 2 && meant.size() == 2 && written[0] == meant[1] && written[1] == meant[0];
  return is_swap || std::max(written.size(), meant.size()) == 1;
}

bool is_misspelt_group(std::string_view written, std::string_view meant) {
  const std::string_view domain = written.substr(0, written.rfind('.'));
  const bool has_other_ending = has_substring(domain, ".") && domain == meant.substr(0, meant.rfind('.'));
  return written != meant && (has_other_ending || is_one_slip_from(written, meant));
}

std::string_view kind_meant_by(std::string_view group, std::string_view kind) {
  static constexpr std::pair<std::string_view, std::string_view> kSought[] = {
      {"apiextensions.crossplane.io", "Composition"},
      {"apiextensions.crossplane.io", "CompositeResourceDefinition"},
      {"apiextensions.crossplane.io", "EnvironmentConfig"},
      {"pkg.crossplane.io", "Function"},
      {"pkg.crossplane.io", "Provider"},
      {"pkg.crossplane.io", "Configuration"},
      {"meta.pkg.crossplane.io", "Configuration"},
      {"meta.pkg.crossplane.io", "Provider"},
      {"meta.pkg.crossplane.io", "Function"},
      {"dev.crossplane.io", "Project"},
      {"meta.dev.upbound.io", "Project"},
      {"meta.dev.upbound.io", "CompositionTest"},
      {"chainsaw.kyverno.io", "Test"},
      {"kuttl.dev", "TestStep"},
      {"kuttl.dev", "TestAssert"}};
  if (std::find(std::begin(kSought), std::end(kSought), std::pair(group, kind)) != std::end(kSought)) return {};
  for (const auto& [sought_group, sought] : kSought) {
    if (group != sought_group) continue;
    if (is_one_slip_from(kind, sought) || equal_ignoring_case(folded(std::string(kind)), sought)) return sought;
  }
  return {};
}

std::optional<Error> misspelt_kind(const doc::Value& object) {
  const std::string_view group = doc::group_of(doc::api_version_of(object));
  const std::string_view meant = kind_meant_by(group, doc::kind_of(object));
  if (meant.empty()) return std::nullopt;
  return Error(fmt::format("{} has no kind `{}`", group, doc::kind_of(object)), object["kind"].place(),
               fmt::format("did you mean `{}`?", meant));
}

}  // namespace crosscheck::workspace
