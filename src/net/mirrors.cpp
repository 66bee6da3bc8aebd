#include "net/mirrors.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "net/http.h"
#include "net/url.h"

namespace crosscheck::net {
namespace {

std::optional<Mirrors::Place> mirror_place(std::string_view text) {
  const bool has_scheme = has_substring(text, "://");
  const std::optional<Url> url = Url::parse((has_scheme ? "" : "https://") + std::string(text));
  if (!url || (url->scheme != "https" && url->scheme != "http") || !url->user_info.empty() || !url->query.empty() ||
      has_substring(text, "*")) {
    return std::nullopt;
  }
  std::string address = url->authority() + url->path;
  while (address.ends_with('/')) address.pop_back();
  return Mirrors::Place{has_scheme ? url->scheme : "", address};
}

std::string_view host_of_address(std::string_view address) { return address.substr(0, address.find('/')); }

}  // namespace

Mirrors Mirrors::parse(std::string_view text) {
  Mirrors mirrors;
  int number = 0;
  for (const std::string_view entry : split(text, ',')) {
    ++number;
    if (trim(entry).empty()) continue;
    const std::vector<std::string_view> sides = split(entry, '=');
    const std::string_view from = trim(sides.front());
    const std::string_view to = trim(sides.back());
    const std::optional<Place> source = from == "*" ? Place() : mirror_place(from);
    const std::optional<Place> target = to == "off" ? std::nullopt : mirror_place(to);
    // The entry is not quoted, as it may hold a password.
    if (sides.size() != 2 || !source || (!target && to != "off")) {
      throw Error(fmt::format("entry {} of CROSSCHECK_MIRRORS is malformed", number), {},
                  "write FROM=TO, as in `xpkg.upbound.io=registry.example.com/upbound` or `*=off`");
    }
    mirrors.rules_.push_back({source->address, target});
  }
  return mirrors;
}

Mirrors Mirrors::from_environment() { return parse(environment_variable("CROSSCHECK_MIRRORS")); }

const Mirrors::Rule* Mirrors::rule_for(std::string_view address) const {
  const std::optional<Url> host = Url::parse("https://" + std::string(host_of_address(address)));
  const Rule* best = nullptr;
  for (const Rule& rule : rules_) {
    const bool fits = rule.from.empty() ? !(host && host->is_loopback())
                                        : address == rule.from || address.starts_with(rule.from + "/");
    if (fits && (best == nullptr || rule.from.size() > best->from.size())) best = &rule;
  }
  return best;
}

bool Mirrors::forbids(std::string_view address) const {
  const Rule* rule = rule_for(address);
  return rule != nullptr && !rule->to;
}

std::optional<Mirrors::Place> Mirrors::place_of(std::string_view address) const {
  const Rule* rule = rule_for(address);
  if (rule == nullptr) return std::nullopt;
  const std::string_view host = host_of_address(address);
  if (!rule->to)
    throw NetworkError(NetworkError::Kind::kOffline, fmt::format("CROSSCHECK_MIRRORS forbids a request to {}", host));
  // Under `*` the host becomes a folder, and a repository's name has no colon.
  const std::string rest = rule->from.empty()
                               ? fmt::format("/{}{}", replace_all(host, ":", "-"), address.substr(host.size()))
                               : std::string(address.substr(rule->from.size()));
  return Place{rule->to->scheme, rule->to->address + rest};
}

}  // namespace crosscheck::net
