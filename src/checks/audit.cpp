#include "checks/audit.h"

#include <algorithm>

#include "checks/references/world.h"
#include "doc/object.h"

namespace crosscheck::checks {
namespace {

bool has_account_in_repository(const analysis::Analysis& analysis, const doc::Value& workload) {
  const doc::Value& pod = pod_template_of(workload)["spec"];
  const std::string& name = pod[pod.has("serviceAccountName") ? "serviceAccountName" : "serviceAccount"].str();
  const doc::List& accounts = analysis.manifests().find("ServiceAccount", name).objects;
  return std::any_of(accounts.begin(), accounts.end(), [&](const doc::Value& account) {
    return doc::name_of(account) == name &&
           may_share_namespace(doc::namespace_of(account), doc::namespace_of(workload));
  });
}

}  // namespace

policy::Audit audit_render(const analysis::Analysis& analysis, const doc::List& objects) {
  policy::Audit audit = analysis.auditor().audit(objects);
  if (analysis.options().policy.upstream_quirks) return audit;
  std::erase_if(audit.findings, [&](const report::Finding& finding) {
    return finding.rule().text() == "kube-linter/non-existent-service-account" &&
           std::any_of(objects.begin(), objects.end(), [&](const doc::Value& object) {
             return report::ObjectRef::of(object) == finding.object && has_account_in_repository(analysis, object);
           });
  });
  return audit;
}

}  // namespace crosscheck::checks
