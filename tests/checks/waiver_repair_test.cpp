#include "checks/repairs/repairs.h"

#include "base/files.h"
#include "report/placeholder_reason.h"
#include "support/check.h"

namespace crosscheck::checks {
namespace {

struct WaivingRepository {
  WaivingRepository() {
    folder.write(".git/HEAD", "");
    folder.write("apps/web.yaml", "kind: Pod\n");
  }

  /// Returns whether the finding counts as waived, after it has applied the repair that waives it if there is one.
  bool is_waived(const std::string& name, bool applies = false) const {
    Sources sources;
    const analysis::Analysis analysis(sources, {.path = folder.path() / "apps"}, {.offline = true});
    report::Finding finding{.rules = report::rules_named({"polaris/a", "datree/B"}),
                            .origin = {sources.load(folder.path() / "apps/web.yaml"), 0},
                            .object = report::ObjectRef{.kind = "Pod", .name = name}};
    if (applies) {
      const std::optional<Repair> repair = waiver_for(finding, analysis);
      REQUIRE(repair);
      CHECK(repair->title.ends_with(" for all of Pod/" + name));
      CHECK_FALSE(waiver_for({.rules = report::rules_named({"test/failed"}), .origin = finding.origin}, analysis));
      const std::vector<report::FileChange> changes = changes_in_repository(*repair, sources, folder.path());
      REQUIRE(changes.size() == 1);
      CHECK(changes[0].path == folder.path() / "crosscheck.yaml");
      CHECK(changes[0].is_new == !fs::exists(changes[0].path));
      folder.write("crosscheck.yaml", report::replaced(sources.text(changes[0].file), changes[0].replacements));
    }
    report::Findings unmerged(2, finding);
    unmerged[0].rules.pop_back();
    unmerged[1].rules.erase(unmerged[1].rules.begin());
    analysis.ledger().waive(unmerged);
    return !report::has_failure(unmerged);
  }

  void write_reasons() const {
    folder.write("crosscheck.yaml",
                 replace_all(read_file(folder.path() / "crosscheck.yaml"), report::kPlaceholderReason, "It is meant"));
  }

  TemporaryFolder folder;
};

}  // namespace

TEST_CASE_FIXTURE(WaivingRepository, "repairs: a waiver makes crosscheck.yaml, and accepts only its finding") {
  CHECK_FALSE(is_waived("yes: #1", true));
  CHECK_FALSE(is_waived("yes: #1"));
  write_reasons();
  CHECK(is_waived("yes: #1"));
  CHECK_FALSE(is_waived("other"));
  CHECK_CONTAINS(read_file(folder.path() / "crosscheck.yaml"), "    file: apps/web.yaml\n");
}

TEST_CASE_FIXTURE(WaivingRepository, "repairs: a waiver joins crosscheck.yaml however that is written") {
  for (const std::string config :
       {"# kept", "version: 1 # kept", "version: 1\r\n# kept\r\nwaivers:\r\n", "waivers: [] # kept\nversion: 1\n",
        "version: 1\nwaivers: [{rule: a/b, reason: kept}]\n", "version: 1\nwaivers:\n- rule: a/b\n  reason: kept\n",
        "waivers: # kept\n    # why\n    - {rule: a/b, reason: c}\nversion: 1\n", "{\"version\": 1} # kept"}) {
    INFO(config);
    folder.write("crosscheck.yaml", config);
    CHECK_FALSE(is_waived("web", true));
    write_reasons();
    CHECK(is_waived("web"));
    const std::string text = read_file(folder.path() / "crosscheck.yaml");
    CHECK_CONTAINS(text, "kept");
    if (has_substring(config, "\r")) CHECK(replace_all(with_unix_line_ends(text), "\n", "\r\n") == text);
  }
}

}  // namespace crosscheck::checks
