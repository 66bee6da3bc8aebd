#include "assist/editing.h"

namespace crosscheck::test {
namespace {

const std::string kOxr = "oxr = option(\"params\").oxr\n";
const std::string kKclBucket = "_b = {\n    apiVersion = \"store.example.org/v1\"\n    kind = \"Bucket\"\n";

TEST_CASE("kcl: the XR's fields complete however the code reaches them") {
  Editing editor;
  for (const char* code : {
           "a = oxr.spec.‸",
           "a = oxr.spec.si‸ze\nb = 1",
           "a = option(\"params\").oxr.spec.‸",
           "a = option(\"params\")?.oxr?.spec?.‸",
           "a = option(key=\"params\").dxr[\"spec\"].‸",
           "_s = oxr.spec or {}\na = _s.‸\nb = 2",
           "a = _later.‸\n_later = oxr?.spec",
           "_c = {wanted = oxr.spec}\na = _c.wanted.‸",
           "_f = lambda s {\n    s.‸\n}\na = _f(oxr.spec)",
           "_f = lambda {\n    oxr.spec\n}\na = _f().‸",
           "schema X:\n    [str]: any\n_x = X {**oxr}\na = _x.spec.‸",
           "a = oxr.spec[\"‸\"]",
           "a = \"‸\" in oxr.spec",
           "a = \"é-${oxr.spec.‸}\"",
       }) {
    CAPTURE(code);
    CHECK(editor.kcl(kOxr + code).labels() == kSpecLabels);
    CHECK(editor.inline_kcl(kOxr + code).labels() == kSpecLabels);
  }
  CHECK(editor.kcl(kOxr + "a = [u.‸ for u in oxr.spec.users]").labels() == "name size");
  CHECK(editor.kcl(kOxr + "a = all i, u in oxr.spec.users { u.‸ }").labels() == "name size");
  CHECK(editor.kcl(kOxr + "a = oxr.spec.users[0].‸").labels() == "name size");
  CHECK(editor.kcl(kOxr + "a = oxr.spec[‸]").accept("\"size\"") == "a = oxr.spec[\"size\"]");
  CHECK(editor.kcl(kOxr + "a = oxr.spec.si‸xe + 1").accept("size") == "a = oxr.spec.size + 1");
  CHECK_CONTAINS(editor.kcl(kOxr + "a = oxr.metadata.‸").labels(), "labels managedFields name namespace");
  CHECK_CONTAINS(editor.kcl(kOxr + "a = oxr.spec.region.‸").labels(), "startswith");
  CHECK(editor.kcl(kOxr + "_f = lambda oxr {\n    oxr.spec.‸\n}").labels().empty());
  CHECK(editor.kcl(kOxr + "a = 1 # oxr.spec.‸").labels().empty());
  CHECK(editor.kcl("a = b.spec.‸\nb = a").labels().empty());
}

TEST_CASE("kcl: completion works in code that does not parse") {
  Editing editor;
  for (const char* code : {
           "a = [oxr.spec.‸",
           "a = len(oxr.spec.‸\nb = 2",
           "a = {\n    b = [\n        {c = str(oxr.spec.‸",
           "a = {\n    b = oxr.spec.‸\n\nitems = [a]\n",
           "if oxr.spec.‸",
           "if oxr.spec.‸\n    a = 1\n",
           "a = {\n    if oxr.spec.‸\n    b = 1\n}",
           "a = [\n    if oxr.spec.‸\n]",
           "a = 1 if oxr.spec.‸",
           "a = oxr.spec[\"‸\nb = 1",
           "a = \"${oxr.spec.‸",
           "_f = lambda {\n    _g = lambda {\n        oxr.spec.‸",
           "b = = 3\na = oxr.spec.‸\nc = )",
           "a = any u in oxr.spec.‸",
       }) {
    CAPTURE(code);
    CHECK(editor.kcl(kOxr + code).labels() == kSpecLabels);
    CHECK(editor.inline_kcl(kOxr + code).labels() == kSpecLabels);
  }
}

TEST_CASE("kcl: the environment, the request and composed resources complete") {
  Editing editor;
  const std::string params = "_p = option(\"params\")\n";
  const std::string environment = params + "_e = _p.ctx[\"apiextensions.crossplane.io/environment\"]\n";
  CHECK(editor.kcl(environment + "a = _e.‸").labels() == "domain network apiToken");
  CHECK(editor.kcl(environment + "a = _e.network.‸").labels() == "id cidr");
  CHECK(editor.kcl(environment + "a = _e.network.i‸d").definitions() == "environment.yaml:6:id");
  CHECK(editor.kcl(params + "a = _p.‸").labels() == "dxr oxr ctx dcds extraResources ocds requiredResources");
  CHECK_CONTAINS(editor.kcl(params + "a = _p.ctx[\"‸").labels(), "apiextensions.crossplane.io/environment");
  for (const char* metadata :
       {"metadata.name = \"logs\"", "metadata = _named(\"logs\")",
        "metadata: {name = \"x\", annotations = {\"krm.kcl.dev/composition-resource-name\" = \"logs\"}}"}) {
    CAPTURE(metadata);
    const std::string composes = params + kKclBucket + "    " + metadata + "\n}\n";
    CHECK(editor.kcl(composes + "a = _p.ocds[\"‸\"]").labels() == "logs");
    CHECK(editor.inline_kcl(composes + "a = _p.ocds.logs?.Resource?.status?.atProvider?.‸").labels() == "arn");
  }
}

TEST_CASE("kcl: a composed resource is known by the end of a key that is computed") {
  Editing editor;
  for (const char* metadata : {"metadata.name = _n + \"-logs\"", "metadata = _named(\"logs\")"}) {
    const std::string composes = "_o = option(\"params\").ocds\n" + kKclBucket + "    " + metadata + "\n}\n";
    CHECK(editor.kcl(composes + "a = _o[\"${_n}-logs\"].Resource.status.atProvider.‸").labels() == "arn");
    CHECK(editor.kcl(composes + "a = _o[_n + \"-blogs\"].Resource.status.atProvider.‸").labels().empty());
  }
}

TEST_CASE("kcl: without an XRD the examples give the fields, and what is made up is said to be") {
  Editing editor;
  editor.write("xrd.yaml", "");
  CHECK(editor.kcl(kOxr + "a = oxr.spec.‸").labels() == "region adminPassword size users");
  editor.write("environment.yaml", "");
  CHECK_CONTAINS(editor.kcl(kOxr + "_a = oxr.spec.reg‸ion").hover(), "- one, with made-up objects: `\"eu\"`");
}

TEST_CASE("kcl: a resource's fields and values complete in a dict") {
  Editing editor;
  for (const char* rest : {
           "    spec.forProvider = {\n        ‸\n    }\n}",
           "    spec: {forProvider: {‸}}\n}",
           "    spec.forProvider.‸\n}",
           "    spec.forProvider = {\n        if True:\n            ‸\n    }\n}",
           "    spec.forProvider = {\n        if a:\n            b = 1\n        else:\n            ‸\n    }\n}",
           "    spec = {\n        forProvider = {\n            lo‸",
           "    spec.forProvider = _settings\n}\n_settings = {‸}",
           "    spec.forProvider = _make()\n}\n_make = lambda {\n    {\n        ‸\n    }\n}",
           "}\n_c = _b | {spec.forProvider = {‸}}",
           "}\n_b.spec.forProvider.‸ = 1",
       }) {
    CAPTURE(rest);
    CHECK(editor.kcl(kKclBucket + rest).labels() == kBucketLabels);
  }
  const auto in_settings = [&](const std::string& entries) -> Editing& {
    return editor.kcl(kKclBucket + "    spec.forProvider = {\n        " + entries + "\n    }\n}");
  };
  CHECK(in_settings("acl = \"no\"\n        ‸").labels() == "location filter rules versioned");
  CHECK(in_settings("fil‸").accept("filter") == "$filter");
  CHECK(in_settings("rules = [{‸} for i in [1]]").labels() == "days prefix");
  CHECK(in_settings("acl = \"‸\"").labels() == "private no");
  CHECK(in_settings("acl = ‸").accept("\"private\"") == "acl = \"private\"");
  CHECK(in_settings("versioned = ‸").labels().starts_with("True False "));
  CHECK_CONTAINS(in_settings("loc‸ation = \"x\"").hover(), "Where the data is kept.");
  CHECK(in_settings("loc‸ation = \"x\"").definitions() == "crd.yaml:27:location");
  CHECK(editor.kcl(kOxr + "a = oxr.spec.size == \"‸\"").labels() == "small large");
  CHECK(editor.kcl(kKclBucket + "    spec.manifest = {apiVersion = \"v1\", kind = \"ConfigMap\", ‸}\n}").labels() ==
        "binaryData data immutable metadata");
  // A reference names a kind, but is not an object of it.
  CHECK_CONTAINS(
      editor.kcl(kKclBucket + "    metadata.ownerReferences = [{apiVersion = \"v1\", kind = \"Pod\", ‸}]\n}").labels(),
      "blockOwnerDeletion");
}

TEST_CASE("kcl: a name leads to its declaration and its uses") {
  Editing editor;
  editor.write("code/kcl.mod", "[package]\nname = \"code\"\n");
  editor.write("code/shared.k", "prefix = \"a\"\n");
  editor.write("code/lib/util.k", R"(schema Base:
    """A thing.

    Attributes
    ----------
    name : str, required
        What it is called.
    """
    name: str
schema Thing(Base):
    parts?: [Base]
label = lambda text: str, suffix = "s3cret" -> str {
    text + suffix
}
)");
  CHECK(editor.kcl("a = pre‸fix").definitions() == "code/shared.k:1:prefix");
  CHECK(editor.kcl("x = 1\na = [x‸ for x in [x]]").definitions() == "code/main.k:2:x");
  CHECK(editor.kcl("x = 1\na = [x for x in [x‸]]").definitions() == "code/main.k:1:x");
  CHECK(editor.kcl("x‸ = 1\na = {x = x}\nf = lambda x {\n    x\n}\nb = a.x + x").references() ==
        "code/main.k:2:x code/main.k:6:x");
  CHECK(editor.kcl("a = {b.c = 1}\nd = a.b.c‸").definitions() == "code/main.k:1:c");
  CHECK(editor.kcl("import li‸b").definitions() == "code/lib/util.k:1:");
  CHECK(editor.kcl("import .lib.util as u\na = u‸.label(\"x\")").definitions() == "code/main.k:1:u");
  CHECK(editor.kcl("import lib\na = lib.la‸bel(\"x\")").definitions() == "code/lib/util.k:12:label");
  CHECK(editor.hover().starts_with("`label`: `(text: str, suffix?) -> str`"));
  CHECK(editor.references() == "code/main.k:2:label");
  CHECK(editor.kcl("import lib\na = lib.label(te‸xt=\"x\")").definitions() == "code/lib/util.k:12:text");
  CHECK(editor.kcl("import lib\na = lib.‸").labels() == "Base Thing label");
  CHECK(editor.kcl("import lib\na = lib.Thing {‸}").labels() == "parts name");
  CHECK(editor.kcl("import lib\na = lib.Thing {parts = [{na‸me = \"x\"}]}").definitions() == "code/lib/util.k:9:name");
  CHECK_CONTAINS(editor.hover(), "What it is called.");
  CHECK(editor.kcl("import lib\nf = lambda t: lib.Thing {\n    t.parts[0].‸\n}").labels() == "name");
  CHECK(editor.kcl("import lib.‸").accept("util") == "import lib.util");
  CHECK_CONTAINS(editor.kcl("import base64\na = base64.‸").labels(), "encode");
  CHECK(editor.kcl("f = lambda p {\n    ‸\n}").labels().starts_with("p f prefix "));
  CHECK(editor.inline_kcl("_a = 1\nitems = [_‸a]").definitions() == "composition.yaml:22:_a");
  // The XR is passed to another package.
  editor.kcl("import lib\na = lib.use(option(\"params\").oxr)");
  CHECK(editor.write("code/lib/use.k", "use = lambda xr {\n    xr.spec.‸\n}").labels() == kSpecLabels);
}

TEST_CASE("kcl: a hover tells of the field, and of the value in each example") {
  Editing editor;
  CHECK(editor.kcl(kOxr + "_a = oxr.spec.si‸ze\nitems = []").hover() == R"(`spec.size` of App: string

How much it gets.

- Default: `"small"`
- One of: `"small"`, `"large"`

In the examples:

- one: `"small"`
- two: `"large"`)");
  const auto values = [&](const std::string& code) {
    const std::string in_file = editor.kcl(kOxr + code + "\nitems = []").hover();
    CHECK(editor.inline_kcl(kOxr + code + "\nitems = []").hover() == in_file);
    return in_file.substr(std::min(in_file.find("- one: "), in_file.size()));
  };
  CHECK(values("_‸a = oxr.spec.region + \"-1\" + \"x\"") == "- one: `\"eu-1x\"`\n- two: `\"us-1x\"`");
  CHECK(values("_a = oxr.spec.region ‸+ \"-1\" + \"x\"") == "- one: `\"eu-1\"`\n- two: `\"us-1\"`");
  CHECK(values("_a = (oxr.spec or {})?.reg‸ion.upper()") == "- one: `\"eu\"`\n- two: `\"us\"`");
  CHECK(values("_a = oxr.spec.region.up‸per()") == "- one: `\"EU\"`\n- two: `\"US\"`");
  CHECK(values("_a = oxr.spec[\"reg‸ion\"]") == "- one: `\"eu\"`\n- two: `\"us\"`");
  CHECK(values("_a = {k‸ey = [oxr.spec.size]}") == "- one: `[\"small\"]`\n- two: `[\"large\"]`");
  CHECK(values("_a = \"‸<${oxr.spec.region}>\"") == "- one: `\"<eu>\"`\n- two: `\"<us>\"`");
  CHECK(values("_a = [u.na‸me for u in oxr.spec.users or []]") == "- one: not reached\n- two: `\"ann\"`, `\"bob\"`");
  CHECK(values("_a = oxr.spec.us‸ers").starts_with("- one: not set\n- two: `[{\"name\":\"ann\",\"size\":2}"));
  CHECK(values("_f = lambda r‸ {\n    r\n}\n_a = _f(oxr.spec.region)") == "- one: `\"eu\"`\n- two: `\"us\"`");
  CHECK(values("_a = oxr.spec.re‸gion\nassert _a == \"us\"") == "- one: `\"eu\"`\n- two: `\"us\"`");
  CHECK(values("assert oxr.spec.region == \"us\"\n_‸a = 1") == "- one: not reached, and the render fails\n- two: `1`");
}

TEST_CASE("kcl: a hover shows no secret, and no markup of the repository's") {
  Editing editor;
  const std::string environment = "_e = option(\"params\").ctx[\"apiextensions.crossplane.io/environment\"]\n";
  for (const char* code : {
           "_a = oxr.spec.admin‸Password",
           "_a = oxr.sp‸ec",
           "_‸a = {copy = [oxr.spec]}",
           "_‸a = \"user:\" + oxr.spec.adminPassword",
           "_‸a = [oxr.spec.adminPassword.upper()[1:]]",
           "_‸a = {\"k-${oxr.spec.adminPassword}\" = 1}",
           "_‸a = _e",
           "_‸a = {note = _e.apiToken}",
           "_pass‸word = \"hunter2\"",
           "_password = \"hunter2\"\n_‸a = _password",
           "_‸a = \"postgres://me:hunter2@db/x\"",
           "_‸a = {kind = \"Secret\", stringData.x = \"hunter2\"}",
           "_‸a = \"hunter2\"\n_b = {password = _a}",
           "_‸a = {\"of-${oxr.spec.adminPassword}\" = 1}",
           "_‸a = {k: 1 for k in oxr.spec.adminPassword.split(\"h\")}",
       }) {
    CAPTURE(code);
    const std::string shown = to_lower_ascii(editor.kcl(kOxr + environment + code + "\nitems = []").hover());
    CHECK_CONTAINS(shown, "redacted");
    for (const char* secret : {"unter2", "pensesame", "8f3kq0zz"}) CHECK_MESSAGE(!has_substring(shown, secret), shown);
  }
  const std::string secret = R"(items = [{apiVersion = "v1", kind = "Secret", metadata.name = "a", )";
  CHECK_CONTAINS(editor.kcl("_‸a = \"hunter2\"\n" + secret + "stringData.x = _a}]").hover(), "REDACTED");
  CHECK_CONTAINS(editor.kcl("import base64\n_‸a = \"hunter2\"\n" + secret + "data.x = base64.encode(_a)}]").hover(),
                 "REDACTED");
  CHECK_CONTAINS(editor.kcl(kOxr + "_a = oxr.spec.reg‸ion").hover(), R"(\!\[x\](http\://)");
}

}  // namespace
}  // namespace crosscheck::test
