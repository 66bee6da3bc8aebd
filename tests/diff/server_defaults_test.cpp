#include "diff/server_defaults.h"

#include "doc/json.h"
#include "doc/object.h"
#include "doc/path.h"
#include "doc/yaml.h"
#include "support/check.h"
#include "support/cluster.h"

namespace crosscheck::diff {
namespace {

// Each object as briefly as it can be written, and then what may be added to it with no change to what is stored.
constexpr const char* kSpellings = R"(
- object: {apiVersion: v1, kind: Secret}
  same: {type: [Opaque, ""], data: [{}], stringData: [{}]}
- object: {apiVersion: v1, kind: ConfigMap}
  same: {binaryData: [{}]}
- object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: a}}
  same: {roleRef.apiGroup: [rbac.authorization.k8s.io, ""]}
- object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.org/disk}
  same: {reclaimPolicy: [Delete], volumeBindingMode: [Immediate]}
- object:
    apiVersion: v1
    kind: PersistentVolumeClaim
    spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  same: {spec.volumeMode: [Filesystem]}
- object:
    apiVersion: apps/v1
    kind: StatefulSet
    spec:
      selector: {matchLabels: {a: b}}
      template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Always, containers: [{name: a, image: a}]}}
      volumeClaimTemplates: [{metadata: {name: a}, spec: *claim}]
  same:
    spec.serviceName: [""]
    spec.podManagementPolicy: [OrderedReady]
    spec.volumeClaimTemplates[0].metadata.labels: [{}]
    spec.volumeClaimTemplates[0].spec.resources.requests.storage: [1024Mi]
    spec.volumeClaimTemplates[0].spec.resources.limits: [{}]
- object:
    apiVersion: batch/v1
    kind: Job
    spec:
      manualSelector: true
      selector: {matchLabels: {a: b}}
      template:
        metadata: {labels: {a: b}}
        spec:
          restartPolicy: Never
          initContainers: [{name: a, image: a}, {name: b, image: "host:5000/a:latest"}]
          containers:
            - name: c
              image: a:1
              ports: [{containerPort: 80}]
              env: [{name: A}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
              volumeMounts: [{name: a, mountPath: /a}]
              livenessProbe: {httpGet: {port: 80}}
              readinessProbe: {grpc: {port: 80}}
          volumes:
            - {name: a}
            - {name: b, configMap: {name: a}}
            - {name: c, secret: {secretName: a}}
            - {name: d, hostPath: {path: /a}}
            - {name: e, projected: {sources: [{serviceAccountToken: {path: a}}]}}
  same:
    spec.completionMode: [NonIndexed]
    spec.template.metadata.annotations: [{}]
    spec.template.spec.nodeSelector: [{}]
    spec.template.spec.hostNetwork: [false]
    spec.template.spec.hostPID: [false]
    spec.template.spec.hostIPC: [false]
    spec.template.spec.containers[0].resources.requests: [{}]
    spec.template.spec.containers[0].env[0].value: [""]
    spec.template.spec.containers[0].volumeMounts[0].readOnly: [false]
    spec.template.spec.containers[0].livenessProbe.initialDelaySeconds: [0]
)";

std::string immutable_part(const doc::Value& object) {
  doc::Value part = doc::Value::map();
  for (const char* name : {"type", "data", "stringData", "binaryData", "roleRef", "parameters", "reclaimPolicy",
                           "volumeBindingMode", "spec.volumeMode", "spec.selector", "spec.serviceName", "spec.template",
                           "spec.podManagementPolicy", "spec.volumeClaimTemplates", "spec.completionMode"}) {
    const doc::Value* value = doc::find_at(object, doc::parse_path(name));
    part.set(name, value == nullptr ? doc::Value() : without_server_defaults(*value, name));
  }
  return doc::to_yaml(part);
}

TEST_CASE("server defaults: a value that is not the default stays") {
  CHECK(without_server_defaults("Filesystem", "spec.volumeMode").is_null());
  CHECK(without_server_defaults("Block", "spec.volumeMode") == "Block");
  CHECK(without_server_defaults(doc::Value::map(), "parameters").is_map());
}

TEST_CASE("server defaults: they are what a real API server adds, and it takes each as no change" *
          doctest::test_suite("cluster")) {
  test::Cluster cluster;
  const doc::Value spellings = doc::parse_yaml_document(kSpellings);
  for (const doc::Value& spelling : spellings.items()) {
    doc::Value brief = spelling["object"];
    brief.set("metadata", doc::Value::map({{"name", "a"}}));
    if (doc::kind_of(brief) != "StorageClass") brief.edit("metadata").set("namespace", "default");
    INFO(doc::kind_of(brief));
    const doc::Value stored = cluster.apply(brief);
    CHECK(immutable_part(stored) == immutable_part(brief));
    for (const doc::Entry& field : spelling["same"].entries()) {
      INFO(field.key);
      for (const doc::Value& value : field.value.items()) {
        doc::Value longer = brief;
        doc::set_at(longer, doc::parse_path(field.key), value);
        CHECK(immutable_part(longer) == immutable_part(brief));
        doc::Value updated = cluster.apply(longer);
        updated.set("metadata", stored["metadata"]);
        CHECK(doc::to_json(updated) == doc::to_json(stored));
      }
    }
  }
}

}  // namespace
}  // namespace crosscheck::diff
