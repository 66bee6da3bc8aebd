#include <fmt/core.h>

#include <random>

#include "support/check.h"
#include "support/platform.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

using Words = std::vector<std::string>;

Words joined(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

class ShardedPlatform : public Platform {
 public:
  static constexpr const char* kDatabaseCode = "apis/database/kcl/main.k";
  static constexpr const char* kReportFormats[] = {"json", "sarif", "junit", "github", "markdown"};

  /// Runs one shard, and returns the file of its report, which is outside the repository.
  std::string shard(int index, int count, const Words& flags = {}) {
    const fs::path file = elsewhere_.path() / fmt::format("{}.json", ++reports_);
    const ProcessResult result = run(joined(
        {"validate", "--offline", "--shard", fmt::format("{}/{}", index, count), "--format", "json=" + file.string()},
        flags));
    REQUIRE_MESSAGE(result.status < 2, result.err);
    worst_shard_ = std::max(worst_shard_, result.status);
    return file;
  }

  /// Where there is no checkout.
  ProcessResult merge(const Words& arguments) const {
    return run_crosscheck(joined({"merge"}, arguments), elsewhere_.path());
  }

  std::string refusal(const Words& reports) const {
    const ProcessResult result = merge(reports);
    CHECK(result.status == 2);
    CHECK(result.out.empty());
    return result.err;
  }

  /// Checks that `count` shards merge into the unsharded report, in every format, and returns that.
  doc::Value merged_as_whole(int count, const Words& flags = {}) {
    const ProcessResult whole = run(joined(joined({"validate", "--offline"}, flags), every_format("whole")));
    REQUIRE_MESSAGE(whole.status < 2, whole.err);
    worst_shard_ = 0;
    Words reports;
    for (int index = count; index > 0; --index) reports.push_back(shard(index, count, flags));
    const ProcessResult merged = merge(joined(reports, every_format("merged")));
    REQUIRE_MESSAGE(merged.status == whole.status, merged.err);
    CHECK(worst_shard_ <= whole.status);
    CHECK(merged.out == whole.out);
    for (const std::string format : kReportFormats) CHECK(written("merged." + format) == written("whole." + format));
    return doc::parse_json(written("merged.json"));
  }

  std::string written(const std::string& name) const { return read_file(elsewhere_.path() / name); }

  void add_database(int number, std::string_view size, int storage = 100) const {
    write(fmt::format("examples/db-{}.yaml", number),
          fmt::format("apiVersion: platform.example.org/v1alpha1\nkind: Database\nmetadata: {{name: db-{}, namespace: "
                      "shop}}\nspec: {{size: {}, storageGB: {}}} # é\n",
                      number, size, storage));
  }

  void add_replica_for_large() const {
    edit(kDatabaseCode, "items = [_instance]",
         "_replica = [{apiVersion = \"a.example.org/v1\", kind = \"Replica\", metadata.name = \"r\", spec.days = "
         "_spec.backups.retentionDays}] if _spec.size == \"large\" else []\nitems = [_instance] + _replica");
  }

 private:
  Words every_format(std::string_view name) const {
    Words flags = {"--verbose"};
    for (const char* format : kReportFormats)
      flags = joined(flags, {"--format", fmt::format("{0}={1}/{2}.{0}", format, elsewhere_.path().string(), name)});
    return flags;
  }

  TemporaryFolder elsewhere_;
  int reports_ = 0;
  int worst_shard_ = 0;
};

}  // namespace

TEST_CASE_FIXTURE(ShardedPlatform, "shards: each does its part and says so in every format") {
  for (int number = 0; number < 57; ++number) add_database(number, "small");
  std::size_t examples = 0;
  for (int index = 0; index < 3; ++index) {
    const doc::Value part = doc::parse_json(read_file(shard(index, 3)));
    CHECK(part["ok"] == true);
    CHECK(part["partial"] == true);
    CHECK(not_passing(part) == "shards:unchecked");
    CHECK(part["targets"].size() >= 10);
    examples += part["targets"].size();
  }
  CHECK(examples == 60);
  for (const char* format : {"text", "sarif", "junit", "github", "markdown"})
    CHECK_CONTAINS(run({"validate", "--offline", "--shard", "2/30", "--format", format}).out, "only shard 2 of 30");
}

TEST_CASE_FIXTURE(ShardedPlatform, "shards: what only the whole can tell is settled by merge") {
  constexpr int kEnoughToSeparateJobs = 7;
  SUBCASE("a module that only a render can run") {
    fs::remove(path() / "apis/iam-role/kcl/settings-example.yaml");
    CHECK(merged_as_whole(kEnoughToSeparateJobs)["ok"] == true);
    fs::remove(path() / "examples/storefront-role.yaml");
    const doc::Value whole = merged_as_whole(2);
    CHECK(findings_with(whole, "kcl/needs-settings").empty());
    CHECK(whole["targets"].items().back()["madeUp"] == true);
    fs::remove(path() / "apis/iam-role/composition.yaml");
    CHECK(findings_with(merged_as_whole(2), "kcl/needs-settings").size() == 1);
  }
  SUBCASE("a branch that another shard takes") {
    add_replica_for_large();
    add_database(1, "small");
    CHECK(findings_with(merged_as_whole(3), "render/unreached-branch").size() == 1);
    write("examples/large.yaml", replace_all(read("examples/orders-db.yaml"), "medium", "large"));
    CHECK(findings_with(merged_as_whole(kEnoughToSeparateJobs), "render/unreached-branch").empty());
  }
  SUBCASE("a stale snapshot, which counts only if every example renders") {
    add_database(1, "small");
    REQUIRE(report({"validate", "--snapshots", "snapshots", "--update-snapshots"})["ok"] == true);
    fs::remove(path() / "examples/db-1.yaml");
    CHECK(findings_with(merged_as_whole(3, {"--snapshots", "snapshots"}), "snapshot/stale").size() == 1);
    edit(kDatabaseCode, "_classes[_spec.size]", "_clases[_spec.size]");
    CHECK(findings_with(merged_as_whole(3, {"--snapshots", "snapshots"}), "snapshot/stale").empty());
  }
  SUBCASE("a baseline that allows fewer findings than the shards have together") {
    edit(kDatabaseCode, "\"17\"", "str(100 // (_spec.storageGB - 50))");
    add_database(1, "small", 50);
    const fs::path baseline = path() / ".baseline.json";
    const Words reports = {shard(1, 2), shard(2, 2)};
    CHECK(merge(reports).status == 1);
    run_crosscheck(joined({"merge", "--write-baseline", baseline}, reports), path());
    const std::string from_merge = read_file(baseline);
    run({"validate", "--offline", "--write-baseline", baseline});
    CHECK(read_file(baseline) == from_merge);
    for (int number = 2; number < 6; ++number) add_database(number, "small", 50);
    const std::vector<doc::Value> faults =
        findings_with(merged_as_whole(5, {"--baseline", ".baseline.json"}), "kcl/runtime");
    REQUIRE(faults.size() == 2);
    CHECK(faults[0]["waived"] == true);
    CHECK(faults[1]["examples"].size() == 4);
  }
  SUBCASE("changed code") {
    const char* const commit =
        "git init -q && git add . && git -c user.name=t -c user.email=t@example.org commit -qm a";
    REQUIRE(run_process({.arguments = {"sh", "-c", commit},
                         .directory = path(),
                         .environment = {{"GIT_CONFIG_GLOBAL", "/dev/null"}}})
                .status == 0);
    CHECK(merged_as_whole(2, {"--changed-since", "HEAD"})["targets"].empty());
    add_replica_for_large();
    CHECK(not_passing(merged_as_whole(2, {"--changed-since", "HEAD"})) == "explore:fail");
  }
}

TEST_CASE("shards: any mix of faults, flags and N merges into the unsharded report") {
  using Change = void (*)(const ShardedPlatform&);
  const Change changes[] = {
      [](const ShardedPlatform& p) { p.add_replica_for_large(); },
      [](const ShardedPlatform& p) { p.edit(ShardedPlatform::kDatabaseCode, "_xr = ", "_xr  =  "); },
      [](const ShardedPlatform& p) { p.edit("apis/webapp/kcl/main.k", "runAsNonRoot = True", "runAsNonRoot = False"); },
      [](const ShardedPlatform& p) { p.write("apis/iam-role/kcl/more.k", "_é = (\"\xFF\r\n"); },
      [](const ShardedPlatform& p) { p.write("crosscheck.yaml", "version: 1\n"); },
      [](const ShardedPlatform& p) { p.write("examples/copy.yaml", p.read("examples/storefront.yaml")); },
      [](const ShardedPlatform& p) { p.write("expected/db.yaml", p.read("examples/orders-db.yaml")); },
      [](const ShardedPlatform& p) { p.write("broken.yaml", p.read("examples/orders-db.yaml") + "\tx: 1\n"); },
      [](const ShardedPlatform& p) { fs::remove(p.path() / "examples/storefront-role.yaml"); },
      [](const ShardedPlatform& p) { fs::remove(p.path() / "apis/database/kcl/settings-example.yaml"); }};
  const Words flag_sets[] = {{"--fail-on", "note"},          {"--allow-unchecked"}, {"--upstream-quirks"},
                             {"--error-on-missing-schemas"}, {"--skip", "datree"},  {"--kubernetes-version", "1.23"}};
  const char* const sizes[] = {"small", "large", "enormous"};
  for (unsigned seed = 1; seed <= 8; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    ShardedPlatform platform;
    for (const Change change : changes) {
      if (random() % 3 == 0) change(platform);
    }
    for (int number = static_cast<int>(random() % 5); number > 0; --number)
      platform.add_database(number, sizes[random() % 3]);
    Words flags;
    for (const Words& more : flag_sets) {
      if (random() % 4 == 0) flags = joined(flags, more);
    }
    platform.merged_as_whole(static_cast<int>(1 + random() % 6), flags);
  }
}

TEST_CASE_FIXTURE(ShardedPlatform, "shards: merge refuses all but each shard of one run, once") {
  const std::string first = shard(1, 2);
  const std::string second = shard(2, 2);
  CHECK(merge({second, first}).status == 0);
  CHECK_CONTAINS(refusal({first}), "shard 2 of 2 is missing");
  CHECK_CONTAINS(refusal({first, second, shard(0, 2)}), "shard 2 of 2 is given twice");
  CHECK_CONTAINS(refusal({first, shard(2, 3)}), "one is of 2 shards and the other of 3");
  CHECK_CONTAINS(refusal({first, shard(2, 2, {"--skip", "datree"})}), "the option --skip differs");
  CHECK_CONTAINS(refusal({first, shard(2, 2, {"database"})}), "different things to check");

  const TemporaryFolder folder;
  const std::string text = read_file(second);
  const auto with = [&](const std::string& other) { return refusal({first, folder.write("other.json", other)}); };
  CHECK_CONTAINS(with(doc::to_json(report())), "is not the report of a shard");
  CHECK_CONTAINS(with(text.substr(0, text.size() / 2)), "is cut short");
  CHECK_CONTAINS(with(replace_all(text, "\"program\": \"", "\"program\": \"9")), "is from crosscheck 9");
  CHECK_CONTAINS(with(replace_all(text, "\"position\"", "\"place\"")), "has been changed");

  const Words with_policy = {"--polaris-config", folder.write("polaris.yaml", "checks: {hostPIDSet: danger}\n")};
  const std::string strict = shard(1, 2, with_policy);
  folder.write("polaris.yaml", "checks: {hostPIDSet: warning}\n");
  CHECK_CONTAINS(refusal({strict, shard(2, 2, with_policy)}), "polaris.yaml differs");
  edit(kDatabaseCode, "\"17\"", "\"18\"");
  CHECK_CONTAINS(refusal({first, shard(2, 2)}), "the input apis/database/kcl/main.k differs");
}

TEST_CASE_FIXTURE(ShardedPlatform, "shards: their reports may lie in the repository") {
  for (const std::string index : {"1", "2"}) {
    write(index + ".json", "");
    write(index + ".json", run({"validate", "--offline", "--shard", index + "/2", "--format", "json"}).out);
  }
  CHECK(report({"validate"}) == doc::parse_json(run({"merge", "1.json", "2.json", "--format", "json"}).out));
}

TEST_CASE_FIXTURE(ShardedPlatform, "shards: one may not rewrite what belongs to the whole") {
  for (const Words& flags : {Words{"--fix"}, Words{"--watch"}, Words{"--write-baseline", "b.json"},
                             Words{"--snapshots", "s", "--update-snapshots"}, Words{"--shard", "3/2"}}) {
    const ProcessResult result = run(joined({"validate", "--offline", "--shard", "1/2"}, flags));
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, "shard");
  }
}

}  // namespace crosscheck::test
