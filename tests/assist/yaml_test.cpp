#include <cstdlib>

#include "assist/editing.h"
#include "support/package_host.h"

namespace crosscheck::test {
namespace {

const std::string kAppHead = "apiVersion: example.org/v1\nkind: App\n";
/// The patches start at line 27.
const std::string kBucketResource = R"(resources:
  - name: logs
    base:
      apiVersion: store.example.org/v1
      kind: Bucket
      spec: {manifest: {apiVersion: v1, kind: ConfigMap}}
    patches:
)";

TEST_CASE("yaml: the fields and values of an object complete") {
  Editing editor;
  const auto example = [&](const std::string& rest) -> Editing& { return editor.write("new.yaml", kAppHead + rest); };
  for (const char* rest :
       {"spec:\n  ‸", "spec:\n  si‸\nstatus: {}", "spec: {‸}", "spec: {\n  ‸", "spec:\n\n  # why\n  si‸ze: small",
        "spec: &a\n  \"‸\": 1", "metadata: {name: [\nspec:\n  ‸\n---\nkind: Other"}) {
    CAPTURE(rest);
    CHECK(example(rest).labels() == kSpecLabels);
  }
  CHECK(example("spec:\n  region: eu\n  ‸\n  size: small").labels() == "adminPassword public users crossplane");
  CHECK(example("spec:\n  si‸").accept("size") == "size: ");
  CHECK(example("spec:\n  us‸").accept("users") == "users:");
  CHECK(example("spec:\n  si‸: large").accept("size") == "size: large");
  CHECK(example("spec:\n  size: ‸ # why").accept("large") == "size: large # why");
  CHECK(example("spec: {size: 'l‸'}").accept("large") == "spec: {size: 'large'}");
  CHECK(example("spec:\n  public: ‸").labels() == "true false");
  CHECK(example("spec:\n  adminPassword: ‸").labels().empty());
  CHECK(example("spec:\n  users:\n  - name: a\n    ‸").labels() == "size");
  CHECK(example("spec:\n  users:\n    - name: a\n    - ‸").labels() == "name size");
  CHECK(example("spec:\n  region: |\n    ‸").labels().empty());
  CHECK(example("spec:\n  # ‸").labels().empty());
  CHECK_CONTAINS(example("sp‸ec: {}").hover(), "What the app should be.");
  CHECK_CONTAINS(example("spec: {users: [{si‸ze: 1}]}").hover(), "`spec.users[].size` of App: integer\n\n- At least 1");
  CHECK(editor.write("new.yaml", "apiVersion: example.org/v1\nkind: ‸").labels() == "App");
  CHECK(editor.write("new.json", R"({"apiVersion": "example.org/v1", "kind": "App", "spec": {"‸"}})").labels() ==
        kSpecLabels);
  CHECK(editor.write("new.yaml", "a: 1\n---\napiVersion: v1\nkind: Service\nspec:\n  ports:\n    - protocol: ‸")
            .labels() == "SCTP TCP UDP");
}

TEST_CASE("yaml: a downloaded provider's fields have their descriptions, though the checks load none") {
  Editing editor;
  const TemporaryFolder cache;
  setenv("CROSSCHECK_CACHE_DIR", cache.path().c_str(), 1);
  PackageHost host;
  host.publish("xpkg.example.org/acme/provider-store", "v1.0.0", read_file(editor.folder.path() / "crd.yaml"));
  editor.write("crd.yaml",
               "apiVersion: pkg.crossplane.io/v1\nkind: Provider\nmetadata: {name: store}\n"
               "spec: {package: 'xpkg.example.org/acme/provider-store:v1.0.0'}\n");
  editor.is_offline = false;
  editor.write("new.yaml", "apiVersion: store.example.org/v1\nkind: Bucket\nspec: {forProvider: {loc‸ation: a}}");
  CHECK_CONTAINS(editor.hover(), "Where the data is kept.");
  for (const fs::path& file : list_files(cache.path(), true)) {
    CHECK(!has_substring(file.extension() == ".json" ? read_file(file) : "", "Where the data"));
    if (file.extension() == ".z") write_file_atomically(file, "damaged");
  }
  CHECK(editor.write("other.txt", "").hover() == "`spec.forProvider.location` of Bucket: string, required");
  unsetenv("CROSSCHECK_CACHE_DIR");
}

TEST_CASE("yaml: a patch's path completes from the side that its type names") {
  Editing editor;
  const auto patch = [&](const std::string& lines) -> Editing& {
    return editor.patches(kBucketResource + "      - " + replace_all(lines, "\n", "\n        "));
  };
  CHECK(patch("fromFieldPath: spec.‸").labels() == kSpecLabels);
  CHECK(patch("fromFieldPath: spec.users[0].‸").labels() == "name size");
  CHECK(patch("fromFieldPath: \"spec.re‸\ntoFieldPath: [").labels() == kSpecLabels);
  CHECK(patch("{fromFieldPath: sp‸.size}").accept("spec") == "- {fromFieldPath: spec.size}");
  CHECK(patch("fromFieldPath: spec.size\ntoFieldPath: spec.forProvider.‸").labels() == kBucketLabels);
  CHECK(patch("toFieldPath: spec.forProvider.rules[*].‸").labels() == "days prefix");
  CHECK_CONTAINS(patch("toFieldPath: spec.manifest.‸").labels(), "binaryData data");
  CHECK(patch("type: ToCompositeFieldPath\nfromFieldPath: status.atProvider.‸").labels() == "arn");
  CHECK(patch("type: ToCompositeFieldPath\ntoFieldPath: status.‸").labels() == "url conditions");
  CHECK(patch("type: FromEnvironmentFieldPath\nfromFieldPath: network.‸").labels() == "id cidr");
  CHECK(patch("type: CombineFromComposite\ncombine:\n  variables:\n    - fromFieldPath: spec.‸").labels() ==
        kSpecLabels);
  const std::string set = "patchSets:\n  - name: common\n    patches:\n      - ";
  CHECK(editor.patches(set + "fromFieldPath: spec.‸").labels() == kSpecLabels);
  const std::string user = kBucketResource + "      - {type: PatchSet, patchSetName: common}\n";
  CHECK(editor.patches(user + set + "toFieldPath: spec.forProvider.‸").labels() == kBucketLabels);
  CHECK(editor.patches(replace_all(user, "common", "com‸mon") + set + "{}").definitions() ==
        "composition.yaml:29:common");
  CHECK(editor.patches(replace_all(kBucketResource, "{manifest", "{forProvider: {‸}, manifest")).labels() ==
        kBucketLabels);

  const std::string older =
      "apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nspec:\n  compositeTypeRef: {apiVersion: "
      "example.org/v1, kind: App}\n  " +
      replace_all(kBucketResource, "\n", "\n  ");
  CHECK(editor.write("composition.yaml", older + "      - toFieldPath: spec.forProvider.‸").labels() == kBucketLabels);

  CHECK(patch("fromFieldPath: spec.reg‸ion\ntoFieldPath: spec.forProvider.location")
            .hover()
            .ends_with("- one: `\"eu\"`\n- two: `\"us\"`"));
  CHECK(patch("fromFieldPath: spec.size\ntoFieldPath: spec.forProvider.loc‸ation")
            .hover()
            .ends_with("- one: `\"small\"`\n- two: `\"large\"`"));
  CHECK(patch("fromFieldPath: spec.adminPassword\ntoFieldPath: spec.forProvider.loc‸ation")
            .hover()
            .ends_with("- two: `\"REDACTED\"`"));
}

TEST_CASE("yaml: a field leads to its reads in every language, and each of them back") {
  Editing editor;
  const std::string xrd = read_file(editor.folder.path() / "xrd.yaml");
  const auto uses_of = [&](const std::string& written) {
    return editor.write("xrd.yaml", replace_all(xrd, written, std::string(kCursor) + written)).references();
  };
  editor.kcl("_s = option(\"params\").oxr.spec\na = _s.si‸ze\nb = [u.size for u in _s.users]\nc = _s[\"size\"]");
  CHECK(editor.definitions() == "xrd.yaml:21:size");
  CHECK(editor.references() == "code/main.k:2:size code/main.k:4:size two.yaml:6:size");
  CHECK(uses_of("size: {type: string") == "code/main.k:2:size code/main.k:4:size two.yaml:6:size");
  CHECK(uses_of("size: {type: integer") == "code/main.k:3:size two.yaml:7:size");
  editor.inline_template("a: 1\nb: {{ .observed.composite.resource.spec.size }}");
  CHECK(uses_of("size: {type: string") == "composition.yaml:23:size two.yaml:6:size");
  editor.patches(kBucketResource + "      - fromFieldPath: spec.users[0].si‸ze\n        toFieldPath: spec.size");
  CHECK(editor.definitions() == "xrd.yaml:30:size");
  CHECK(uses_of("size: {type: integer") == "composition.yaml:27:size two.yaml:7:size");

  editor.inline_kcl("a = option(\"params\").ctx[\"apiextensions.crossplane.io/environment\"].domain");
  const std::string environment = read_file(editor.folder.path() / "environment.yaml");
  CHECK(editor.write("environment.yaml", replace_all(environment, "domain", "do‸main")).references() ==
        "composition.yaml:22:domain");
}

TEST_CASE("yaml: documents lead to those that they name") {
  Editing editor;
  const auto at = [&](const std::string& file, const std::string& before) -> Editing& {
    std::string text = read_file(editor.folder.path() / file);
    return editor.write(file, text.insert(text.find(before) + before.size(), kCursor));
  };
  editor.kcl("items = []").write("code/helper.k", "");
  CHECK(at("one.yaml", "kind: A").definitions() == "composition.yaml:3:apps");
  CHECK(at("one.yaml", "apiVersion: e").definitions() == "xrd.yaml:6:App");
  CHECK(at("one.yaml", "reg").definitions() == "xrd.yaml:20:region");
  CHECK(at("composition.yaml", "kind: A").definitions() == "xrd.yaml:6:App");
  CHECK(at("composition.yaml", "name: app").references() == "one.yaml:2:App two.yaml:2:App");
  CHECK(at("composition.yaml", "name: clu").definitions() == "environment.yaml:3:cluster");
  CHECK(at("composition.yaml", "step: comp").definitions() == "code/main.k:1:");
  CHECK(at("composition.yaml", "source: ./").definitions() == "code/main.k:1:");
  CHECK(at("xrd.yaml", "kind: A").references() == "composition.yaml:5:App one.yaml:2:App two.yaml:2:App");
  editor.inline_template("a: 1");
  CHECK(at("composition.yaml", "step: comp").definitions() == "composition.yaml:22:");
  editor.write("functions.yaml",
               "apiVersion: pkg.crossplane.io/v1\nkind: Function\nmetadata: {name: function-go-templating}\n"
               "spec: {package: xpkg.crossplane.io/crossplane-contrib/function-go-templating:v0.11.0}\n");
  CHECK(at("composition.yaml", "name: function-go").definitions() == "functions.yaml:3:function-go-templating");
  CHECK(editor.write("new.yaml", kAppHead + "spec:\n  crossplane:\n    compositionRef: {name: ‸}").labels() == "apps");
}

TEST_CASE("yaml: CRLF, a byte-order mark and other scripts change no answer") {
  const auto answers = [](bool is_foreign) {
    Editing editor;
    editor.is_foreign = is_foreign;
    std::string all;
    const auto add = [&](Editing& at) {
      all += at.accept("size") + at.hover() + at.definitions() + at.references() + "\n";
    };
    add(editor.kcl("_a = [\"ß😀\", option(\"params\").oxr.spec.si‸ze]\nitems = []"));
    add(editor.inline_kcl("_a = 1\n\n_b = [\"ß😀\", option(\"params\").oxr.spec.size‸]\nitems = []"));
    add(editor.inline_template("# a\n# ß😀 {{ .observed.composite.resource.spec.‸size }}"));
    add(editor.patches(kBucketResource + "      - fromFieldPath: spec.size‸"));
    add(editor.write("new.yaml", kAppHead + "spec: {region: ß😀, si‸ze: large}"));
    return all + editor.write("new.yaml", kAppHead + "spec:\n  ‸\n").accept("size");
  };
  CHECK(answers(true) == answers(false));
  CHECK_CONTAINS(answers(true), "- two: `\"large\"`xrd.yaml:21:size");
}

}  // namespace
}  // namespace crosscheck::test
