// Whether a finding names the line that holds the mistake, with advice that can be followed there.

#include <algorithm>

#include "cli/tested.h"
#include "support/check.h"

namespace crosscheck::test {
namespace {

class Mistaken : public Tested {
 public:
  Mistaken() { fs::remove_all(path() / "tests"); }

  /// `file:line FIX` of each finding of the rule.
  std::string advice(std::string_view rule) const {
    std::vector<std::string> lines;
    for (const doc::Value& finding : findings_with(report(), rule))
      lines.push_back(place_of(finding) + " " + finding["fix"].str());
    return join(lines, "\n");
  }
};

TEST_CASE_FIXTURE(Mistaken, "blame: a value that its XRD types rightly is for the template to convert") {
  edit("examples/site.yaml", "spec:", "spec:\n  port: 308");
  const std::string place =
      edit(kSite, "$xr.spec.host }}\n              ports", "$xr.spec.port }}\n              ports");
  REQUIRE(place == std::string(kSite) + ":28");
  const std::string expected = std::string(kSite) + ":27 add `| quote` to the action that prints it";
  CHECK(advice("schema/type") == expected);
  edit("examples/site.yaml", "\n  port: 308", "");
  CHECK(advice("schema/type") == expected);
}

TEST_CASE_FIXTURE(Mistaken, "blame: an XR is to be edited if its XRD lets it have the right type") {
  edit("apis/site/definition.yaml", "host: {type: string}",
       "host: {type: string}\n                alias: {x-kubernetes-int-or-string: true}");
  const std::string place = edit("examples/site.yaml", "spec:", "spec:\n  alias: 308");
  edit(kSite, "externalName: {{ $xr.spec.host }}", "externalName: {{ $xr.spec.alias }}");
  CHECK(advice("schema/type") == place + " put it in quotes");
}

TEST_CASE_FIXTURE(Mistaken, "blame: only a literal is told to gain or lose quotes") {
  SUBCASE("a literal") {
    const std::string place = edit(kSite, "port: {{ $xr.spec.port }}", "port: \"80\"");
    CHECK(advice("schema/type") == place + " remove the quotes");
  }
  SUBCASE("a template") {
    const std::string place = edit(kSite, "$xr.spec.port }}", "$xr.spec.port | quote }}");
    CHECK(advice("schema/type") == place + " print it without quotes or `quote`");
  }
  SUBCASE("KCL") {
    const std::string place = edit(kQueue, "data.depth = depth", "data.depth = int(depth)");
    CHECK_CONTAINS(advice("schema/type"), place + " convert it with `str()`");
  }
  SUBCASE("a patch") {
    const std::string place = edit(
        kVolume, "patches:", "patches:\n              - {fromFieldPath: spec.gigabytes, toFieldPath: spec.volumeName}");
    CHECK(advice("schema/type") == place + " end the patch with a `convert` transform that has `toType: string`");
  }
}

TEST_CASE_FIXTURE(Mistaken, "blame: the line of a patch that holds the mistake") {
  SUBCASE("the target") {
    const std::string place = edit(kVolume, "spec.storageClassName", "spec.storageclassName");
    CHECK(places_of(report(), "schema/unknown-field") == place);
  }
  SUBCASE("an entry of a map") {
    edit(kVolume, "spec.storageClassName", "spec.volumeMode");
    const std::string place = edit(kVolume, "slow: standard, fast: premium", "slow: FileSystem, fast: FileSystem");
    CHECK(places_of(report(), "schema/enum") == place);
  }
  SUBCASE("a format") {
    const std::string place = edit(kVolume, "%vGi", "%vGb");
    CHECK(places_of(report(), "schema/quantity") == place);
  }
}

TEST_CASE_FIXTURE(Mistaken, "blame: a lookup of a key that no template gives") {
  edit(kSite, "Annotation \"service\"", "Annotation \"front\"");
  CHECK(advice("reads/unknown-resource") == std::string(kSite) + ":30 this render has `front`");
  SUBCASE("another XR may get it") {
    edit(kSite, "{{- if getC", "{{- if false }}{{ setResourceNameAnnotation \"service\" }}{{ end }}{{- if getC");
  }
  SUBCASE("a key is computed") {
    edit(kSite, "{{- if getC", "{{- if false }}{{ setResourceNameAnnotation $xr.spec.host }}{{ end }}{{- if getC");
  }
  SUBCASE("a part of a key is computed") {
    edit(kSite, "{{ setResourceNameAnnotation \"front\" }}",
         "gotemplating.fn.crossplane.io/composition-resource-name: front{{ $xr.spec.port }}");
  }
  CHECK(advice("reads/unknown-resource").empty());
}

TEST_CASE_FIXTURE(Mistaken, "blame: two resources with no `---` between them") {
  CHECK(advice("template/repeated-kind").empty());
  std::string place;
  SUBCASE("one after the other") { place = edit(kSite, "---\n            apiVersion", "apiVersion"); }
  SUBCASE("in a loop") {
    place = edit(kSite, "apiVersion: v1", "{{- range until 2 }}\n            apiVersion: v1");
    edit(kSite, "{{- if getC", "{{- end }}{{- if getC");
  }
  CHECK(advice("template/repeated-kind") == place + " put a `---` line before it");
}

TEST_CASE_FIXTURE(Mistaken, "blame: a label with dots needs brackets, which is said once") {
  edit(kVolume, "spec.storageClassName", "metadata.labels.example.org/team");
  CHECK(findings_with(report(), "render/dropped-metadata").size() == 1);
  CHECK_CONTAINS(advice("render/dropped-metadata"), "`metadata.labels[example.org/team]`");
}

TEST_CASE_FIXTURE(Mistaken, "blame: the XRD may be what is misspelt if the code and an example agree") {
  const std::string place = edit("apis/site/definition.yaml", "port:", "prot:");
  const auto related = [&] { return findings_with(report(), "reads/unknown-xr-field").at(0)["related"].at(0); };
  CHECK(place_of(related()) == place);
  CHECK(related()["message"] == "the XRD");
  edit("examples/site.yaml", "spec:", "spec:\n  port: 308");
  CHECK(related()["message"] == "the XRD, which may be what is misspelt");
  write("tests/one.yaml",
        "apiVersion: test.crosscheck/v1\nkind: Tests\ntests:\n- {name: one, xr: ../examples/site.yaml, expect: {ready: "
        "true}}\n");
  for (const doc::Value& refusal :
       {findings_with(report(), "schema/unknown-field").at(0), tested()["findings"].at(0)}) {
    const doc::List& places = refusal["related"].items();
    CHECK(std::any_of(places.begin(), places.end(), [&](const doc::Value& other) {
      return place_of(other) == place && other["message"] == "the XRD, which may be what is misspelt";
    }));
  }
}

TEST_CASE_FIXTURE(Mistaken, "blame: a misspelt annotation for a function") {
  std::string written;
  SUBCASE("its name") { written = "krm.kcl.dev/redy"; }
  SUBCASE("its prefix") { written = "krm.kcl.io/ready"; }
  const std::string place = edit(kQueue, "krm.kcl.dev/ready", written);
  CHECK(advice("render/misspelt-annotation") == place + " did you mean `krm.kcl.dev/ready`?");
  edit(kQueue, written, "example.org/ready");
  CHECK(advice("render/misspelt-annotation").empty());
}

}  // namespace
}  // namespace crosscheck::test
