// Versions and their ranges, references to images and repositories, mirrors, proxies, and the probe of a regular
// expression. The first line is the subject, and the second what it is held against.

#include "fuzz/target.h"

#include <re2/re2.h>

#include <string>

#include "base/git_url.h"
#include "base/regex_cost.h"
#include "base/semver.h"
#include "base/text.h"
#include "net/mirrors.h"
#include "net/oci.h"
#include "net/proxy.h"

namespace crosscheck::fuzz {
namespace {

void try_version(std::string_view text, std::string_view range) {
  using enum Semver::Syntax;
  for (const Semver::Syntax syntax : {kStrict, kBound, kLoose}) Semver::parse(text, syntax);
  const std::optional<Semver> version = Semver::parse(text, kShort);
  if (!version) return;
  require(Semver::parse(version->text(), kShort) == version, "a printed version reads back");
  require(version->is_in("=" + version->text()), "a version is in the range of itself");
  accepts([&] { version->is_in(range); });
  if (const std::optional<Semver> other = Semver::parse(range, kShort))
    require((*version < *other) == (*other > *version), "the order of versions has one direction");
}

void try_reference(std::string_view text) {
  repository_identity(text);
  net::OciReference reference;
  if (!accepts([&] { reference = net::OciReference::parse(text); })) return;
  require(net::OciReference::parse("oci://" + reference.text()).text() == reference.text(),
          "a printed reference reads back");
}

void try_route(std::string_view address, std::string_view rules) {
  net::Mirrors mirrors;
  if (accepts([&] { mirrors = net::Mirrors::parse(rules); }))
    require(accepts([&] { mirrors.place_of(address); }) != mirrors.forbids(address), "what is off has no place");
  const std::optional<net::Url> url = net::Url::parse(address);
  if (!url) return;
  accepts([&] { net::proxy_for(*url, rules, {}); });
  accepts([&] { net::proxy_for(*url, "", {"proxy.test", "proxy.test", std::string(rules)}); });
}

void try_pattern(const std::string& pattern, const std::string& text) {
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(1 << 16);
  const RE2 whole(pattern, options);
  const std::optional<std::string> start = whole.ok() ? pattern_or_its_start(pattern) : std::nullopt;
  if (!start || !RE2::PartialMatch(text, whole)) return;
  const RE2 probe(*start, options);
  require(!probe.ok() || RE2::PartialMatch(text, probe), "a probe matches where its pattern does");
}

}  // namespace

void try_input(std::string_view input) {
  const std::vector<std::string_view> lines = split(input, '\n');
  if (lines.size() < 2) return;
  try_version(lines[0], lines[1]);
  try_reference(lines[0]);
  try_route(lines[0], lines[1]);
  try_pattern(std::string(lines[0]), std::string(lines[1]));
}

}  // namespace crosscheck::fuzz
