#include "why/asking.h"

namespace crosscheck::test {
namespace {

TEST_CASE("why: a KCL resource is kept out by a condition around it, or around each use of it") {
  Asking asking("cache: false\nqueues: []\nweb: true\nusers: [{name: a, active: true}, {name: b, active: false}]");
  asking.kcl("k", R"(_spec = option("params").oxr.spec
_make = lambda kind, name {
    {apiVersion = "a.io/v1", kind = kind, metadata.name = name}
}
_cache = {apiVersion = "a.io/v1", kind = "Cache", metadata.name = "c"}
_forgotten = {apiVersion = "a.io/v1", kind = "Disk", metadata.name = "d"}
_web = {apiVersion = "a.io/v1", kind = "Web", metadata.name = "w", spec.cache = _cache.metadata.name}
_items = [_make("Queue", q) for q in _spec.queues]
_items += [_make("User", u.name) for u in _spec.users if u.active]
if _spec.cache:
    _items += [_cache]
if _spec.web:
    _items += [_web]
items = _items
)");
  CHECK(asking.chain("Cache") == "site@k/main.k:5 {condition@k/main.k:10 < read@k/main.k:10 < xr@xr.yaml:5}");
  CHECK_CONTAINS(asking.text(), "`_spec.cache` is false");
  CHECK(asking.chain("Queue") == "site@k/main.k:8 {loop@k/main.k:8 < read@k/main.k:8 < xr@xr.yaml:6}");
  CHECK(asking.chain("Web") == "site@k/main.k:7 {condition@k/main.k:12 < read@k/main.k:12 < xr@xr.yaml:7}");
  CHECK(asking.ask("Web").at(0).verdict == "composed");
  CHECK_CONTAINS(asking.chain("User/b"), "site@k/main.k:9 {condition@k/main.k:9");
  CHECK_FALSE(has_substring(asking.chain("User/a"), "k/main.k:12"));
  CHECK_CONTAINS(asking.ask("Disk").at(0).reasons.at(0).says, "`_forgotten`, which nothing reads");
  CHECK_FALSE(asking.ask("Web/other").at(0).is_known);
  CHECK(error_of([&] { asking.ask("Usr"); }).fix == "did you mean `User`?");
}

TEST_CASE("why: a false condition is not blamed while another way is open") {
  Asking asking("cache: false");
  asking.kcl("k", R"(_cache = {apiVersion = "a.io/v1", kind = "Cache", metadata.name = "c"}
_spare = [_cache] if option("params").oxr.spec.cache else []
items = filter r in [_cache, *_spare] { r.metadata.name != "c" }
)");
  CHECK_FALSE(asking.ask("Cache").at(0).is_known);
}

TEST_CASE("why: a template's resource is kept out by a block, also through a named template") {
  Asking asking("tier: free");
  asking.go_template("t", R"({{- define "cache" }}
apiVersion: a.io/v1
kind: Cache
{{- end }}
{{- if eq .observed.composite.resource.spec.tier "free" }}
apiVersion: a.io/v1
kind: Web
metadata: {annotations: { {{ setResourceNameAnnotation "w" }} }}
{{- else }}
{{ template "cache" }}
{{- end }}
)");
  const std::string condition = " {condition@t/main.tmpl:5 < read@t/main.tmpl:5 < xr@xr.yaml:5}";
  CHECK(asking.chain("Cache") == "site@t/main.tmpl:3" + condition);
  CHECK(asking.chain("Web") == "site@t/main.tmpl:6" + condition);
}

TEST_CASE("why: a Required patch holds a resource back, and the XR is not Ready") {
  Asking asking;
  asking.step("p", "patch-and-transform", "pt.fn.crossplane.io/v1beta1/Resources", R"(resources:
  - name: t
    base: {apiVersion: a.io/v1, kind: Thing}
    patches:
      - {fromFieldPath: status.id, toFieldPath: spec.id, policy: {fromFieldPath: Required}}
)");
  CHECK(asking.chain("Thing") == "skipped@App.yaml:17");
  CHECK(asking.chain("App") == "skipped@App.yaml:17");
  CHECK(asking.ask("App").at(0).verdict == "not-ready");
}

TEST_CASE("why: an XR is not Ready for a resource that nothing marks, also inside a nested XR") {
  Asking asking;
  asking.kcl("outer", R"(items = [{apiVersion = "example.org/v1", kind = "Part", metadata.name = "p", spec = {}}])");
  asking.step("ready", "auto-ready");
  asking.kind = "Part";
  asking.kcl("inner", R"(items = [{
    apiVersion = "a.io/v1", kind = "Thing", metadata.name = "t", metadata.annotations = {
        if option("params").oxr.spec.size == "large":
            "krm.kcl.dev/ready" = "True"
    }
}])");
  CHECK(asking.chain("App") ==
        "site@inner/main.k:4 {condition@inner/main.k:3 < read@inner/main.k:3 < default@Part-xrd.yaml:19}");
  CHECK_CONTAINS(asking.text(), "App/shop is not Ready\n  In the nested XR Part/p: No step marks Thing/t ready");
  asking.step("ready", "auto-ready");
  CHECK(asking.ask("App").at(0).verdict == "ready");
  asking.ask("App", "", 1);
  CHECK_CONTAINS(asking.text(), "Part/p ready, which does not exist yet");
}

TEST_CASE("why: a step that did not run leaves every answer open") {
  Asking asking;
  asking.kcl("k", R"(items = [{apiVersion = "a.io/v1", kind = "Thing", metadata.name = "t"}])");
  asking.step("other", "python");
  CHECK_FALSE(asking.ask("Thing", "kind").at(0).is_known);
  CHECK_CONTAINS(asking.text(), "Step `other` did not run");
  CHECK_FALSE(asking.ask("Bucket").at(0).is_known);
}

}  // namespace
}  // namespace crosscheck::test
