_params = option("params")
_xr = _params.oxr
_spec = _xr.spec
_region = _params.ctx["apiextensions.crossplane.io/environment"].region
_classes = {small = "db.t4g.small", medium = "db.m7g.large", large = "db.m7g.2xlarge"}

_instance = {
    apiVersion = "rds.aws.m.upbound.io/v1beta1"
    kind = "Instance"
    metadata = {
        name = _xr.metadata.name
        annotations = {"krm.kcl.dev/composition-resource-name" = "instance"}
    }
    spec.forProvider = {
        region = _region
        engine = "postgres"
        engineVersion = "17"
        instanceClass = _clases[_spec.size]
        allocatedStorage = _spec.storageGB
        storageEncrypted = True
        multiAz = _spec.size != "small"
        username = "app"
        manageMasterUserPassword = True
        if _spec.backups:
            backupRetentionPeriod = _spec.backups.retentionDays
    }
}

items = [_instance]
