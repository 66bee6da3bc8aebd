#include "checks/acceptance.h"

#include <algorithm>

#include "base/text.h"

namespace crosscheck::checks {
namespace {

using workspace::Acceptance;

bool is_named(const std::string& pattern, std::string_view name) {
  return pattern.empty() || (!name.empty() && matches_wildcard(pattern, name));
}

class Acceptor {
 public:
  Acceptor(const workspace::Config& config, const Sources& sources) : config_(config), sources_(sources) {}

  void accept(Outcome& outcome) const {
    std::vector<Unseen> causes = outcome.unseen;
    if (causes.empty()) {
      for (const report::Finding& finding : outcome.findings) causes.push_back({.origin = finding.origin});
    }
    outcome.is_accepted = !causes.empty();
    for (const Unseen& cause : causes) {
      const auto entry = std::find_if(config_.unchecked.begin(), config_.unchecked.end(),
                                      [&](const Acceptance& one) { return names(one, cause); });
      if (entry == config_.unchecked.end()) {
        outcome.is_accepted = false;
        continue;
      }
      for (report::Finding& finding : outcome.findings) {
        if (finding.origin != cause.origin || finding.severity == report::Severity::kError) continue;
        finding.waived = true;
        finding.waiver_reason = entry->reason;
      }
    }
  }

 private:
  bool names(const Acceptance& entry, const Unseen& unseen) const {
    const std::string_view kind = unseen.kind;
    return is_named(entry.kind, has_substring(entry.kind, "/") ? kind : kind.substr(kind.find('/') + 1)) &&
           is_named(entry.step, unseen.step) && is_named(entry.composition, unseen.composition) &&
           (entry.path.empty() || is_in(entry.path, unseen.origin));
  }

  bool is_in(const std::string& glob, Origin origin) const {
    if (!origin) return false;
    const std::filesystem::path file = sources_.path(sources_.outermost(origin).file);
    return matches_path_glob((std::filesystem::path(glob) / "**").lexically_normal().native(),
                             file.lexically_relative(config_.root).native());
  }

  const workspace::Config& config_;
  const Sources& sources_;
};

}  // namespace

bool is_accepted(const workspace::Config& config, const Sources& sources, const std::vector<Unseen>& causes) {
  Outcome outcome{.checked = false, .unseen = causes};
  accept_unchecked(config, sources, outcome);
  return outcome.is_accepted;
}

void accept_unchecked(const workspace::Config& config, const Sources& sources, Outcome& outcome) {
  if (!outcome.checked && !config.unchecked.empty()) Acceptor(config, sources).accept(outcome);
}

}  // namespace crosscheck::checks
