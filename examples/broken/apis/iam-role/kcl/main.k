import json

_params = option("params")
_xr = _params.oxr
_environment = _params.ctx["apiextensions.crossplane.io/environment"]
_name=_xr.metadata.name

_trust = {
    Version = "2012-10-17"
    Statement = [{
        Effect = "Allow"
        Principal.Service = "pods.eks.amazonaws.com"
        Action = ["sts:AssumeRole", "sts:TagSession"]
    }]
}

_role = {
    apiVersion = "iam.aws.m.upbound.io/v1beta1"
    kind = "Role"
    metadata = {name = _name, annotations = {"krm.kcl.dev/composition-resource-name" = "role"}}
    spec.forProvider.assumeRolePolicy = json.encode(_trust)
}

_association = {
    apiVersion = "eks.aws.m.upbound.io/v1beta1"
    kind = "PodIdentityAssociation"
    metadata = {name = _name, annotations = {"krm.kcl.dev/composition-resource-name" = "association"}}
    spec.forProvider = {
        region = _environment.region
        clusterName = _environment.clusterName
        namespace = _xr.metadata.namespace
        serviceAccount = _xr.spec.serviceAccount
        roleArnRef.name = _name
    }
}

_attachments = [{
    apiVersion = "iam.aws.m.upbound.io/v1beta1"
    kind = "RolePolicyAttachment"
    metadata.annotations = {"krm.kcl.dev/composition-resource-name" = "policy-" + policy}
    spec.forProvider = {policyArn = "arn:aws:iam::aws:policy/" + policy, roleRef.name = _name}
} for policy in _xr.spec.policies]

_items = [_role, _association]
_items += _attachments
_items += [_role]
items = _items
