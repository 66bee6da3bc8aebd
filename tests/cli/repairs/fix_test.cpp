#include <fmt/core.h>

#include <map>
#include <set>

#include "base/unicode.h"
#include "cli/reconcile/store.h"
#include "support/check.h"
#include "support/platform.h"
#include "support/program.h"

namespace crosscheck::test {
namespace {

std::size_t offset_at(std::string_view text, const doc::Value& line, const doc::Value& column) {
  std::size_t at = 0;
  for (auto rest = line.as_int(); rest > 1; --rest) at = text.find('\n', at) + 1;
  for (auto rest = column.as_int(); rest > 1; --rest) next_code_point(text, at);
  return at;
}

/// Applies the repairs of a JSON report as a reader would, and returns their titles, each with `!` if it is safe.
std::string apply_offers(const fs::path& folder, const doc::Value& report) {
  std::map<std::string, std::map<std::size_t, std::pair<std::size_t, std::string>, std::greater<>>> edits;
  std::set<std::string> titles;
  for (const doc::Value& finding : report["findings"].items()) {
    for (const doc::Value& repair : finding["repairs"].items()) {
      titles.insert(repair["title"].str() + (repair["safe"].as_bool() ? "!" : ""));
      for (const doc::Value& edit : repair["edits"].items()) {
        const std::string text = read_file(folder / edit["file"].str());
        edits[edit["file"].str()][offset_at(text, edit["line"], edit["column"])] = {
            offset_at(text, edit["endLine"], edit["endColumn"]), edit["text"].str()};
      }
    }
  }
  for (const auto& [file, in_file] : edits) {
    std::string text = read_file(folder / file);
    for (const auto& [start, edit] : in_file) text.replace(start, edit.first - start, edit.second);
    write_file_atomically(folder / file, text);
  }
  return join({titles.begin(), titles.end()}, "; ");
}

std::map<fs::path, std::string> contents_of(const fs::path& folder) {
  std::map<fs::path, std::string> contents;
  for (const fs::path& file : list_files(folder, true)) contents[file] = read_file(file);
  return contents;
}

class SlippedPlatform : public CommittedPlatform {
 public:
  /// Whether `--fix` left every file as it was.
  bool is_left_alone(std::vector<std::string> flags = {}) const {
    const auto before = contents_of(path());
    flags.insert(flags.begin(), {"validate", "--fix"});
    run(flags);
    return contents_of(path()) == before;
  }

  std::string offers() const { return apply_offers(path(), report()); }
  bool is_as_committed() const { return git({"status", "--porcelain"}).empty(); }
};

class SlippedStore : public Store {
 public:
  /// The offers after the slip. They must undo it, and `--fix` must take none.
  std::string offers_after(std::string_view from, std::string_view to) const {
    const auto sound = contents_of(path());
    const std::string text = read_file(path() / "composition.yaml");
    REQUIRE_MESSAGE(has_substring(text, from), text);
    write("composition.yaml", replace_all(text, from, to));
    const doc::Value report = yaml(run({"validate", "--offline", "--fix", "--format", "json"}).out);
    CHECK(report["fixed"] == doc::Value::list());
    std::string titles = apply_offers(path(), report);
    CHECK_MESSAGE((contents_of(path()) == sound), read_file(path() / "composition.yaml"));
    return titles;
  }
};

}  // namespace

TEST_CASE_FIXTURE(SlippedPlatform, "fix: sure slips that hide each other are all corrected, and told") {
  edit("crosscheck.yaml", "waivers:", "wiavers:");
  edit(kOrders, "storageGB:", "storageGb:");
  edit(kOrders, "size: medium", "size: meduim");
  edit(kOrders, "backups:", "bakcups:");
  edit(kOrders, "retentionDays:", "retentonDays:");
  edit(kDatabase, "region = _region", "region=_regoin");
  const doc::Value result = report({"validate", "--fix"});
  CHECK(result["ok"] == true);
  CHECK(is_as_committed());
  REQUIRE(result["fixed"].size() == 6);
  CHECK(result["fixed"].at(1) == yaml("{file: crosscheck.yaml, line: 5, title: 'Change `wiavers` to `waivers`'}"));
  CHECK(is_left_alone());
  edit(kOrders, "size:", "szie:");
  CHECK_CONTAINS(run({"validate", "--fix"}).out, "Fixed examples/orders-db.yaml:7: Change `szie` to `size`\n");
}

TEST_CASE_FIXTURE(SlippedPlatform, "fix: a slip that leaves any doubt is not corrected") {
  std::string reason;
  SUBCASE("another word") {
    reason = "may be another word";
    edit(kDatabase, "region = _region", "region = _regions");
  }
  SUBCASE("a value with a letter more") {
    reason = "a person must accept it";
    edit(kOrders, "size: medium", "size: meedium");
  }
  SUBCASE("the right key is there too") {
    reason = "`storageGB` is there already";
    edit(kOrders, "  storageGB: 100", "  storageGB: 100\n  storageGb: 50");
  }
  SUBCASE("two slips for one key") {
    reason = "clashes with the repair on line";
    edit(kOrders, "  storageGB: 100", "  storgaeGB: 100\n  storageGb: 50");
  }
  SUBCASE("the value would not fit") {
    reason = "a new error";
    edit(kOrders, "storageGB: 100", "storageGb: much");
  }
  SUBCASE("the XRD is what is misspelt") {
    reason = "written more than once";
    edit(kDefinition, " storageGB:", " storgaeGB:");
  }
  SUBCASE("the definition is what is misspelt") {
    reason = "written more than once";
    write("parts/kcl.mod", "[package]\nname = \"parts\"\n");
    write("parts/main.k", "_wieght = 1\na = _weight\nb = _weight\n");
    CHECK(findings_with(report(), "kcl/name").at(0)["repairs"].at(0)["safe"] == false);
  }
  SUBCASE("the name is defined elsewhere") {
    reason = "written more than once";
    edit(kDatabase, "region = _region", "region = _regon");
    edit(kWeb, "_xr = ", "_regon = 1\n_xr = ");
  }
  SUBCASE("a read that finds nothing today") {
    reason = "a person must accept it";
    edit(kDatabase, "if _spec.backups:", "if _spec.bakcups:");
  }
  SUBCASE("two near names in code") {
    reason = "`_regoin` is near to `_regoins` too";
    edit(kDatabase, "region = _region", "region = _regoin");
    edit(kDatabase, "_classes = ", "_regoins = 1\n_classes = ");
  }
  SUBCASE("two near fields") {
    reason = "`storageGb` is near to `storageMb` too";
    edit(kDefinition, " storageGB:", " storageMb: {type: integer}\n                storageGB:");
    edit(kOrders, "storageGB:", "storageGb:");
  }
  SUBCASE("generated code") {
    reason = "the file is generated";
    edit(kDatabase, "region = _region", "region = _regoin");
    write(kDatabase, "# Generated. DO NOT EDIT.\n" + read(kDatabase));
  }
  SUBCASE("a configuration with another fault") { write("crosscheck.yaml", "version: 2\nwiavers: []\n"); }
  CHECK(run({"validate"}).status != 0);
  CHECK(is_left_alone());
  if (!reason.empty()) CHECK_CONTAINS(report({"validate", "--fix"})["notFixed"].at(0)["reason"].str(), reason);
}

TEST_CASE_FIXTURE(SlippedPlatform, "fix: what is waived, in a baseline or not asked for is not corrected") {
  edit(kOrders, "storageGB:", "storageGb:");
  CHECK(is_left_alone({"webapp"}));
  run({"validate", "--write-baseline", "known.json"});
  CHECK(is_left_alone({"--baseline", "known.json"}));
  edit("crosscheck.yaml", "waivers:", "waivers:\n  - {rule: schema/unknown-field, reason: Later.}");
  CHECK(is_left_alone());
}

TEST_CASE_FIXTURE(SlippedPlatform, "fix: nothing is written through a link, outside the checkout or into a package") {
  const TemporaryFolder outside;
  const std::string slipped = replace_all(read(kOrders), "storageGB:", "storageGb:");
  fs::remove(path() / kOrders);
  fs::create_symlink(outside.write("orders.yaml", slipped), path() / kOrders);
  outside.write("lib/kcl.mod", "[package]\nname = \"lib\"\n");
  outside.write("lib/main.k", "_value = 1\nvalue = _vaule\n");
  write("user/kcl.mod", fmt::format("[package]\nname = \"user\"\n[dependencies]\nlib = {{path = \"{}\"}}\n",
                                    (outside.path() / "lib").string()));
  write("user/main.k", "import lib\n\na = lib.value\n");
  write("user/vendor/other/kcl.mod", "[package]\nname = \"other\"\n");
  write("user/vendor/other/main.k", "_count=1\ncount = _conut\n");
  const auto before = contents_of(outside.path());
  const doc::Value result = report({"validate", "--allow-read", outside.path()});
  CHECK(findings_with(result, "schema/unknown-field").size() == 1);
  CHECK(findings_with(result, "kcl/name").size() == 2);
  CHECK(is_left_alone({"--allow-read", outside.path()}));
  CHECK((contents_of(outside.path()) == before));
}

TEST_CASE_FIXTURE(SlippedPlatform, "fix: the user's own link may lead to the checkout") {
  const TemporaryFolder outside;
  fs::create_directory_symlink(path(), outside.path() / "link");
  edit(kOrders, "size: medium", "szie: meduim");
  const ProcessResult result = run_crosscheck({"validate", "link", "--fix", "--format", "json"}, outside.path());
  CHECK(yaml(result.out)["fixed"].size() == 2);
  CHECK(is_as_committed());
}

TEST_CASE_FIXTURE(SlippedPlatform, "fix: a file keeps its encoding, its line ends and its mode") {
  const auto in_utf16 = [](const std::string& ascii) {
    std::string bytes("\xFE\xFF\0#\0 \xD8\x3D\xDE\x00\0\n", 12);
    for (const char c : ascii) bytes += {'\0', c};
    return bytes;
  };
  const auto with_mark = [](const std::string& text) {
    return "\xEF\xBB\xBF# é\r\n" + replace_all(text, "\n", "\r\n");
  };
  const std::string example = read(kOrders);
  const std::string code = read(kDatabase);
  write(kOrders, in_utf16(replace_all(example, "size:", "szie:")));
  write(kDatabase, with_mark(replace_all(code, "region = _region", "region=_regoin")));
  fs::permissions(path() / kOrders, fs::perms::owner_all);
  CHECK(report({"validate", "--fix"})["ok"] == true);
  CHECK(read(kOrders) == in_utf16(example));
  CHECK(read(kDatabase) == with_mark(code));
  CHECK(fs::status(path() / kOrders).permissions() == fs::perms::owner_all);
}

TEST_CASE_FIXTURE(SlippedPlatform, "fix: the edits of the JSON report undo the slip") {
  SUBCASE("layout") {
    edit(kDatabase, "_xr = _params.oxr\n", "_xr=_params.oxr  \n");
    edit(kDatabase, "    kind = \"Instance\"", "    kind   =\"Instance\",");
    write(kDatabase, read(kDatabase) + "\n\n");
    CHECK(offers() == "Format this file!");
  }
  SUBCASE("a quoted key and value") {
    edit(kOrders, "size: medium", "size: 'medium'\n  # é");
    edit(kOrders, "storageGB:", "\"storageGB\":");
    commit();
    edit(kOrders, "'medium'", "'mediun'");
    edit(kOrders, "storageGB", "storageGb");
    CHECK(offers() == "Change `mediun` to `medium`; Change `storageGb` to `storageGB`!");
  }
  SUBCASE("a field of a composed resource") {
    edit(kWeb, "serviceAccountName =", "serviceAcountName =");
    CHECK(offers() == "Change `serviceAcountName` to `serviceAccountName`");
  }
  SUBCASE("the kind and the group of an example") {
    edit(kOrders, "kind: Database", "kind: Databse");
    edit("examples/storefront.yaml", "platform.example", "platfrom.example");
    CHECK(offers() ==
          "Change `Databse` to `Database`; Change `platfrom.example.org/v1alpha1` to `platform.example.org/v1alpha1`");
  }
  SUBCASE("each read of a field") {
    write(kDatabase, replace_all(read(kDatabase), "_spec.backups", "_spec.bakcups"));
    CHECK(offers() == "Change `bakcups` to `backups`");
  }
  SUBCASE("an attribute and an entry of a schema") {
    write("parts/kcl.mod", "[package]\nname = \"parts\"\n");
    write("parts/main.k", "schema Disk:\n    speed?: int\n\na = Disk {speed = 1}\nb = a.speed\n");
    commit();
    write("parts/main.k", "schema Disk:\n    speed?: int\n\na = Disk {sped = 1}\nb = a.spede\n");
    CHECK(offers() == "Change `sped` to `speed`; Change `spede` to `speed`!");
  }
  CHECK(is_as_committed());
}

TEST_CASE_FIXTURE(SlippedPlatform, "fix: a value that YAML would misread gets quotes") {
  edit(kDefinition, "[small, medium, large]", "[small, medium, large, \"Off\"]");
  edit(kOrders, "size: medium", "size: Of");
  offers();
  CHECK_CONTAINS(read(kOrders), "size: \"Off\"\n");
}

TEST_CASE_FIXTURE(SlippedPlatform, "fix: a read from what is absent is offered `?.` to the end of its chain") {
  write("parts/kcl.mod", "[package]\nname = \"parts\"\n");
  write("parts/main.k", "import json\n\n_all = json.decode('{\"a\": {}}')\nb = _all.a.b.c[0]?.d.e\n");
  CHECK(is_left_alone());
  CHECK(offers() == "Write `?.c`");
  CHECK_CONTAINS(read("parts/main.k"), "b = _all.a.b?.c?[0]?.d?.e\n");
  CHECK(report()["ok"] == true);
}

TEST_CASE_FIXTURE(SlippedStore, "fix: repairs reach code, templates and patches inside YAML") {
  edit("photos.yaml", "spec: {}", "spec: {uses: a}");
  SUBCASE("KCL") {
    use_kcl(R"(items = [{apiVersion = "s3.acme.m.example.net/v1", kind = "Bucket", metadata.name = "b", )"
            R"(spec.forProvider = {hint = "é", "note" = option("params").oxr["spec"].uses}}])");
    CHECK(offers_after(".uses", ".usse") == "Change `usse` to `uses`");
    CHECK(offers_after("\"note\"", "\"ntoe\"") == "Change `ntoe` to `note`");
  }
  SUBCASE("a template") {
    use_template(bucket({}, R"(note: '{{ $xr.spec.uses }}{{ dig "spec" "uses" "" $xr }}')"));
    CHECK(offers_after(R"(.uses }}{{ dig "spec" "uses")", R"(.usse }}{{ dig "spec" "usse")") ==
          "Change `usse` to `uses`");
    CHECK(offers_after("note:", "ntoe:") == "Change `ntoe` to `note`");
  }
  SUBCASE("a patch") {
    use_patches(R"(- name: bucket
  base: {apiVersion: s3.acme.m.example.net/v1, kind: Bucket, spec: {forProvider: {}}}
  patches: [{type: FromCompositeFieldPath, fromFieldPath: "spec.uses", toFieldPath: spec.forProvider.note}])");
    CHECK(offers_after("\"spec.uses", "\"spec.usse") == "Change `usse` to `uses`");
    CHECK(offers_after("forProvider.note", "forProvider.ntoe") == "Change `ntoe` to `note`");
    CHECK(offers_after("toFieldPath", "toFeildPath") == "Change `toFeildPath` to `toFieldPath`");
    CHECK(offers_after("FromCompositeF", "FromCompsiteF") ==
          "Change `FromCompsiteFieldPath` to `FromCompositeFieldPath`");
  }
}

TEST_CASE_FIXTURE(SlippedPlatform, "fix: SARIF has the repairs, and so has a merge with no checkout") {
  edit(kOrders, "size:", "szie:");
  edit(kDatabase, "_xr = _params.oxr\n", "_xr=_params.oxr\n\n\n\n");
  const TemporaryFolder elsewhere;
  for (const std::string shard : {"1", "2"})
    elsewhere.write(shard, run({"validate", "--shard", shard + "/2", "--format", "json"}).out);
  const std::string whole = run({"validate", "--format", "sarif"}).out;
  CHECK(run_crosscheck({"merge", "1", "2", "--format", "sarif"}, elsewhere.path()).out == whole);
  CHECK_CONTAINS(doc::to_json(yaml(whole)),
                 R"("artifactChanges":[{"artifactLocation":{"uri":"examples/orders-db.yaml"},"replacements":[)"
                 R"({"deletedRegion":{"startLine":7,"startColumn":3,"endLine":7,"endColumn":7},)"
                 R"("insertedContent":{"text":"size"}}]}])");
  CHECK_CONTAINS(whole, "Format this file");
}

TEST_CASE_FIXTURE(SlippedPlatform, "fix: a field at the wrong depth is not to be removed") {
  const auto advice = [&] { return findings_with(report(), "schema/unknown-field").at(0)["fix"].str(); };
  SUBCASE("too deep") {
    edit(kOrders, "  storageGB: 100\n  backups:", "  backups:\n    storageGB: 100");
    CHECK_CONTAINS(advice(), "`spec.storageGB`");
  }
  SUBCASE("too shallow") {
    edit(kOrders, "  backups:\n    retentionDays", "  retentionDays");
    CHECK_CONTAINS(advice(), "`spec.backups.retentionDays`");
  }
}

TEST_CASE_FIXTURE(SlippedPlatform, "fix: no repair shows a secret") {
  edit(kDefinition, "                size:",
       "                password: {type: string, enum: [hunter-Canary-1]}\n                size:");
  edit(kOrders, "  size:", "  password: hunter-Canary-2\n  size:");
  write(kDatabase, "_token=\"hunter-Canary-3\"\n" + read(kDatabase));
  const doc::Value result = report();
  CHECK_FALSE(findings_with(result, "schema/enum").at(0).has("repairs"));
  CHECK(findings_with(result, "kcl/format").at(0).has("repairs"));
  for (const char* secret : {"Canary-2", "Canary-3"}) CHECK_FALSE(has_substring(doc::to_json(result), secret));
  edit(kOrders, "  password:", "  passwrod:");
  const std::string shown = run({"validate"}).out;
  CHECK_CONTAINS(shown, "did you mean `password`");
  CHECK_FALSE(has_substring(shown, "Canary-2"));
}

}  // namespace crosscheck::test
