#include "base/text.h"
#include "cli/reconcile/store.h"
#include "doc/json.h"
#include "support/check.h"
#include "support/platform.h"

namespace crosscheck::test {
namespace {

doc::Value report_of(const Store& store) {
  return doc::parse_json(store.run({"validate", "--offline", "--format", "json"}).out);
}

void accept(const Store& store, const std::string& entry) {
  store.write("crosscheck.yaml", "version: 1\nunchecked: [{reason: We know., " + entry + "}]\n");
}

TEST_CASE_FIXTURE(Store, "coverage: objects with no schema are unchecked, in one warning for their source") {
  use_template(bucket() + resource("a", "queue.example.com/v1", "Queue", "name: a", "") +
               resource("b", "queue.example.com/v1", "Topic", "name: b", ""));
  const doc::Value result = report_of(*this);
  CHECK(result["ok"] == false);
  CHECK(not_passing(result) == "schema:unchecked");
  CHECK(doc::to_json(result["checked"]) ==
        R"({"compositions":1,"compositionsRendered":1,"objects":4,"objectsWithSchema":2})");
  REQUIRE(findings_with(result, "schema/missing-schema").size() == 1);
  CHECK_CONTAINS(findings_with(result, "schema/missing-schema")[0]["message"].str(),
                 "2 objects unchecked: Queue, Topic");
  CHECK(run({"validate", "--offline"}).out.ends_with("Rendered 1 of 1 composition; 2 of 4 objects had a schema.\n"));

  accept(*this, "kind: Queue");
  CHECK(report_of(*this)["ok"] == false);
  accept(*this, "kind: queue.example.com/*");
  CHECK(report_of(*this)["ok"] == true);
  CHECK(report_of(*this)["checked"] == result["checked"]);
}

TEST_CASE_FIXTURE(Store, "coverage: a team accepts one step, and nothing else") {
  use_template(bucket());
  edit("functions.yaml", "crossplane-contrib/function-auto-ready", "acme/function-approve");
  for (const char* entry : {"step: compose", "step: ready, composition: other", "kind: '*'", "path: elsewhere"}) {
    accept(*this, entry);
    CHECK_MESSAGE(report_of(*this)["ok"] == false, std::string(entry));
  }
  for (const char* entry : {"step: ready", "composition: stores", "path: composition.yaml"}) {
    accept(*this, entry);
    CHECK_MESSAGE(report_of(*this)["ok"] == true, std::string(entry));
  }
  CHECK(findings_with(report_of(*this), "render/unchecked").at(0)["waiverReason"] == "We know.");
  use_template(bucket({}, "ntoe: a"));
  CHECK(faults() == "error schema/unknown-field");
}

TEST_CASE_FIXTURE(Store, "coverage: an entry of unchecked needs a name and a reason") {
  use_template(bucket());
  for (const char* entry : {"{reason: Why.}", "{kind: Queue}", "{knid: Queue, reason: Why.}"}) {
    write("crosscheck.yaml", std::string("version: 1\nunchecked: [") + entry + "]\n");
    const ProcessResult result = run({"validate", "--offline"});
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, "crosscheck.yaml:2");
  }
}

TEST_CASE_FIXTURE(Store, "coverage: the render of an XR that the cluster refuses adds no error") {
  use_template(bucket({}, "note: {{ $xr.spec.uses | upper }}"));
  edit("photos.yaml", "spec: {}", "spec: {uses: 3}");
  CHECK(faults() == "error schema/type");
  write("crosscheck.yaml", "version: 1\nwaivers: [{rule: schema/type, reason: We know.}]\n");
  CHECK(faults() == "error render/fatal");
}

}  // namespace
}  // namespace crosscheck::test
