# A nightly report in four shards, each in its pod's log. A shard that finds drift fails, and the others still finish.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: crosscheck-drift-report
  namespace: crossplane-system
  labels:
    app.kubernetes.io/name: crosscheck
    app.kubernetes.io/instance: crosscheck-drift-report
  annotations:
    # It needs its token to read the API, and should yield to any workload with a priority.
    polaris.fairwinds.com/automountServiceAccountToken-exempt: "true"
    polaris.fairwinds.com/priorityClassNotSet-exempt: "true"
spec:
  schedule: "0 3 * * *"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: 4
      parallelism: 4
      backoffLimitPerIndex: 0
      activeDeadlineSeconds: 3600
      template:
        metadata:
          labels:
            app.kubernetes.io/name: crosscheck
            app.kubernetes.io/instance: crosscheck-drift-report
        spec:
          restartPolicy: Never
          serviceAccountName: crosscheck-drift
          automountServiceAccountToken: true
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: drift
              image: registry.example/crosscheck:0.1.0
              imagePullPolicy: Always
              command: [crosscheck]
              args: [drift, --all-namespaces, --shard=$(SHARD)/4]
              env:
                - name: SHARD
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
              resources:
                requests: {cpu: 100m, memory: 128Mi}
                limits: {cpu: "1", memory: 512Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
