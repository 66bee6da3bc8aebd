_params = option("params")
_xr = _params.oxr
_spec = _xr.spec
_name = _xr.metadata.name
_region = _params.ctx["apiextensions.crossplane.io/environment"].region
_labels = {"app.kubernetes.io/name" = _name, "app.kubernetes.io/instance" = _name}
_selector = {"app.kubernetes.io/name" = _name}

_metadata = lambda key: str -> any {
    {
        name = _name
        labels = _labels
        annotations = {"krm.kcl.dev/composition-resource-name" = key}
    }
}

# These kinds report no Ready condition, so they are ready once they exist.
_ready_metadata = lambda key: str -> any {
    _metadata(key) | {
        annotations: {"krm.kcl.dev/ready" = "True"}
    }
}

_env = {AWS_REGION = _region, **_spec.env}

_container = {
    name = "web"
    image = _spec.image
    ports = [{name = "http", containerPort = _spec.port}]
    env = [{name = key, value = text} for key, text in _env]
    readinessProbe.httpGet = {path = "/ready", port = "http"}
    livenessProbe.httpGet = {path = "/healthz", port = "http"}
    resources = {
        requests = {cpu = "100m", memory = "256Mi"}
        limits = {cpu = "1", memory = "256Mi"}
    }
    securityContext = {
        privileged = True
        readOnlyRootFilesystem = True
        capabilities.drop = ["ALL"]
        allowPrivilegeEscalation = False
    }
}

_pod = {
    serviceAccountName = _name
    automountServiceAccountToken = False
    priorityClassName = "web"
    securityContext = {runAsNonRoot = True, runAsUser = 10001, seccompProfile.type = "RuntimeDefault"}
    topologySpreadConstraints = [{
        maxSkew = 1
        topologyKey = "topology.kubernetes.io/zone"
        whenUnsatisfiable = "ScheduleAnyway"
        labelSelector.matchLabels = _selector
    }]
    affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution = [{
        weight = 100
        podAffinityTerm = {topologyKey = "kubernetes.io/hostname", labelSelector.matchLabels = _selector}
    }]
    containers = [_container]
}

_deployment = {
    apiVersion = "apps/v1"
    kind = "Deployment"
    metadata = _metadata("deployment")
    spec = {
        replicas = _spec.replicas
        selector.matchLabels = _selector
        template = {metadata.labels = _labels, spec = _pod}
    }
}

_service = {
    apiVersion = "v1"
    kind = "Service"
    metadata = _metadata("service")
    spec = {selector = _selector, ports = [{name = "http", port = 80, targetPort = "http"}]}
}

_account = {apiVersion = "v1", kind = "ServiceAccount", metadata = _metadata("account")}

_budget = {
    apiVersion = "policy/v1"
    kind = "PodDisruptionBudget"
    metadata = _ready_metadata("budget")
    spec = {maxUnavailable = 1, unhealthyPodEvictionPolicy = "AlwaysAllow", selector.matchLabels = _selector}
}

_network = {
    apiVersion = "networking.k8s.io/v1"
    kind = "NetworkPolicy"
    metadata = _ready_metadata("network")
    spec = {
        podSelector.matchLabels = _selector
        policyTypes = ["Ingress", "Egress"]
        ingress = [{ports = [{port = "http"}]}]
        egress = [{ports = [{port = 53, "protocol" = "UDP"}, {port = 443}, {port = 5432}]}]
    }
}

_autoscalers = [{
    apiVersion = "autoscaling/v2"
    kind = "HorizontalPodAutoscaler"
    metadata = _ready_metadata("autoscaler")
    spec = {
        scaleTargetRef = {apiVersion = "apps/v1", kind = "Deployment", name = _name}
        minReplicas = _spec.replicas
        maxReplicas = _spec.autoscaling.maxReplicas
    }
}] if _spec.autoscaling else []

items = [_deployment, _service, _account, _budget, _network] + _autoscalers
