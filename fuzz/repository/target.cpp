// Test files of every format, and the other files that only a whole run reads. The input is a checkout, to which one
// small composition is added. One with a folder `tests` is tested, and any other is validated.

#include "fuzz/target.h"

#include "fuzz/files.h"
#include "packages/lock.h"
#include "testrun/testrun.h"
#include "validate/validate.h"

namespace crosscheck::fuzz {
namespace {

constexpr const char* kPlatform = R"(
xr.yaml: {apiVersion: example.org/v1, kind: App, metadata: {name: app, namespace: shop}, spec: {size: small}}
composition.yaml:
  apiVersion: apiextensions.crossplane.io/v1
  kind: Composition
  metadata: {name: apps}
  spec:
    compositeTypeRef: {apiVersion: example.org/v1, kind: App}
    mode: Pipeline
    pipeline:
      - step: compose
        functionRef: {name: function-patch-and-transform}
        input:
          apiVersion: pt.fn.crossplane.io/v1beta1
          kind: Resources
          resources:
            - name: settings
              base: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
              patches: [{fromFieldPath: spec.size, toFieldPath: data.size}]
)";

void try_lock(Sources& sources) {
  const std::string text = packages::Lock::load(sources, kTop / packages::kLockFileName).text();
  Sources again(checkout_of(doc::Value::map({{"lock", text}})));
  bool is_same = false;
  accepts([&] { is_same = packages::Lock::load(again, kTop / "lock").text() == text; });
  require(is_same, "a written lock reads back");
}

report::Report report_on(Sources& sources) {
  const workspace::Request request{.path = kTop};
  const analysis::Options options{.offline = true};
  if (!sources.files().is_folder(kTop / "tests")) return validate::validate(sources, request, options);
  const analysis::Analysis analysis(sources, request, options);
  return testrun::run_tests(analysis, workspace::narrow(analysis.workspace(), request), {}, "", {}).report;
}

}  // namespace

void try_input(std::string_view input) {
  isolate_process();
  static const doc::Value platform = document_in(kPlatform);
  const doc::Value given = document_in(input);
  if (!given.is_map()) return;
  doc::Value files = platform;
  for (const auto& [path, content] : given.entries()) files.set(path, content);
  Sources sources(checkout_of(files));
  accepts([&] { try_lock(sources); });
  accepts([&] {
    for (const report::Finding& finding : report_on(sources).findings) sources.locate(finding.origin);
  });
}

}  // namespace crosscheck::fuzz
