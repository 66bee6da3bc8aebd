# A valid object of each kind, with changes that the API server accepts and changes that it refuses.
# A change maps paths to values; `$` in a path stands for the prefix.
- object:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          volumes: [{name: data, emptyDir: {}}]
          containers: [{name: web, image: web}]
  prefix: spec.template.spec.containers[0]
  accepted:
    - {spec.replicas: null}
    - {spec.replicas: 0}
    - {spec.template.metadata.creationTimestamp: null}
    - {status: {conditions: [{}]}}
    - {spec.strategy.rollingUpdate.maxSurge: 25%}
    - {spec.selector.matchExpressions: [{key: tier, operator: NotIn, values: [db]}, {key: app, operator: Exists}]}
    - {$.imagePullPolicy: ""}
    - {$.env: [{name: A, value: a}, {name: A}]}
    - {$.resources: {requests: {cpu: 0.5, memory: 1e6}, limits: {cpu: 500m, memory: 1Gi}}}
    - {$.ports: [{containerPort: 80, name: http, hostPort: 0}]}
    - {$.volumeMounts: [{name: data, mountPath: /data}]}
    - {$.readinessProbe: {successThreshold: 2, httpGet: {port: http, httpHeaders: [{name: a}]}}}
    - {$.lifecycle.preStop.sleep: {}}
    - {spec.template.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}]}
  refused:
    - {spec.replicas: "3"}
    - {spec.replicas: 1.5}
    - {spec.replicas: -1}
    - {spec.replicas: 2147483648}
    - {spec.Replicas: 1}
    - {spec: null}
    - {status.unknown: 1}
    - {metadata.name: Web}
    - {metadata.labels.version: 1}
    - {metadata.creationTimestamp: yesterday}
    - {spec.selector: {}}
    - {spec.selector.matchLabels.app: other}
    - {spec.selector.matchExpressions: [{key: app, operator: In}]}
    - {spec.strategy: {type: Recreate, rollingUpdate: {}}}
    - {spec.template.metadata.labels.owner: a b}
    - {spec.template.spec.restartPolicy: Never}
    - {spec.template.spec.containers: []}
    - {spec.template.spec.initContainers: [{name: web, image: a}]}
    - {spec.template.spec.serviceAccountName: A}
    - {"spec.template.spec.volumes[0].secret": {secretName: a}}
    - {$.name: Web}
    - {$.image: ""}
    - {$.imagePullPolicy: always}
    - {$.env: [{name: A, value: 1}]}
    - {$.env: [{name: A=B}]}
    - {$.env: [{name: A, valueFrom: {}}]}
    - {$.env: [{name: A, value: a, valueFrom: {secretKeyRef: {name: a, key: a}}}]}
    - {$.resources.limits.memory: 1GB}
    - {$.resources.limits.mem: 1Gi}
    - {$.resources.limits.cpu: -1}
    - {$.resources: {requests: {cpu: 2}, limits: {cpu: 1}}}
    - {$.ports: [{containerPort: 70000}]}
    - {$.ports: [{name: http}]}
    - {$.ports: [{containerPort: 80, name: a-very-long-port-name}]}
    - {$.ports: [{containerPort: 80, name: a}, {containerPort: 81, name: a}]}
    - {$.volumeMounts: [{name: other, mountPath: /data}]}
    - {$.volumeMounts: [{name: data, mountPath: /a}, {name: data, mountPath: /a}]}
    - {$.livenessProbe: {}}
    - {$.livenessProbe: {tcpSocket: {port: "80"}}}
    - {$.livenessProbe: {successThreshold: 2, tcpSocket: {port: 80}}}
    - {$.securityContext: {privileged: true, allowPrivilegeEscalation: false}}
- object:
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db}
    spec:
      selector: {matchLabels: {app: db}}
      volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
      template:
        metadata: {labels: {app: db}}
        spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}
  refused: [{metadata.name: a.b}, {spec.podManagementPolicy: Serial}]
- object:
    apiVersion: batch/v1
    kind: CronJob
    metadata: {name: report}
    spec:
      schedule: 0 03 * * *
      jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
  accepted: [{spec.schedule: 0 9 * * MON-FRI}]
  refused:
    - {spec.schedule: ""}
    - {metadata.name: a-name-that-is-longer-than-the-fifty-two-characters-allowed}
    - {spec.jobTemplate.spec.template.spec.restartPolicy: null}
    - {spec.jobTemplate.spec.backoffLimit: -1}
- object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
  accepted:
    - {spec: {clusterIP: None}}
    - {spec: {type: ExternalName, externalName: example.org}}
    - {"spec.ports[0].targetPort": http}
    - {"spec.ports[0].targetPort": 0}
  refused:
    - {metadata.name: 1web}
    - {spec.ports: []}
    - {spec.ports: [{port: 80}, {port: 81}]}
    - {"spec.ports[0].port": 0}
    - {"spec.ports[0].targetPort": "8080"}
    - {"spec.ports[0].nodePort": 30000}
    - {spec.type: ExternalName}
- object: {apiVersion: v1, kind: Secret, metadata: {name: login}, data: {a: aGk=}}
  accepted: [{data.a: ""}, {type: kubernetes.io/tls, stringData: {tls.crt: a, tls.key: b}}]
  refused: [{datta: {}}, {data.a: not base64}, {data: {a/b: aGk=}}, {type: kubernetes.io/tls}]
- object: {apiVersion: v1, kind: ConfigMap, metadata: {generateName: settings-}}
  accepted: [{data: {.a-b_c: null}}]
  refused: [{data.port: 80}, {data: {a b: c}}, {metadata.generateName: null}]
- object: {apiVersion: v1, kind: Namespace, metadata: {name: team}}
  accepted: [{metadata.namespace: ignored}]
  refused: [{metadata.name: a.b}]
- object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  refused: [{spec.accessModes: []}, {spec.accessModes: [RWO]}, {spec.resources: null}]
- object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {minAvailable: 1}}
  accepted: [{spec.minAvailable: 50%}, {spec: null}]
  refused: [{spec.maxUnavailable: 1}, {spec.minAvailable: "1"}, {spec.minAvailable: 101%}]
- object: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a}, spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}
  refused: [{spec.minReplicas: 4}, {spec.maxReplicas: null}]
- object:
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: a}
    spec: {rules: [{host: "*.example.org", http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}]}}]}
  prefix: spec.rules[0]
  accepted: [{"$.http.paths[0].path": null, "$.http.paths[0].pathType": ImplementationSpecific}]
  refused: [{spec.rules: []}, {$.host: 10.0.0.1}, {$.host: Example.org}, {"$.http.paths[0].path": api}, {"$.http.paths[0].pathType": null}]
- object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "team:Reader"}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}
  accepted: [{rules: [{nonResourceURLs: [/healthz], verbs: [get]}]}]
  refused: [{metadata.name: a/b}, {"rules[0].apiGroups": []}, {"rules[0].verbs": []}]
- object:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: a}
    roleRef: {kind: ClusterRole, name: a}
    subjects: [{kind: ServiceAccount, name: a, namespace: a}]
  refused: [{roleRef.kind: Role}, {"subjects[0].namespace": null}, {"subjects[0].kind": Robot}]
- object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: a}}
- object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: a}, addressType: IPv4}
