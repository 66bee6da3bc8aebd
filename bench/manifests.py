"""Generated inputs of any size."""

import json
import shutil
from pathlib import Path
from typing import Any

PLATFORM = Path(__file__).resolve().parent.parent / "examples/platform"
INVALID_ONE_IN = 100

MANAGED_RESOURCE = """---
apiVersion: db.example.org/v1
kind: Instance{kind}
metadata:
  name: instance-{index}
  labels:
    team: team-{kind}
    app.kubernetes.io/name: orders
spec:
  deletionPolicy: Orphan
  providerConfigRef:
    name: default
  forProvider:
    region: eu-west-3
    engine: postgres
    instanceClass: db.m6g.large
    storageGB: {storage}
    encrypted: true
    subnets:
      - subnet-0a1b2c3d
      - subnet-4e5f6a7b
    parameters:
      - name: max_connections
        value: "200"
      - name: log_statement
        value: ddl
    tags:
      environment: production
      owner: team-{kind}
"""

APPLICATION = """---
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME, namespace: shop}
spec:
  selector: {matchLabels: {app: NAME, tier: web}}
  template:
    metadata: {labels: {app: NAME, tier: web}}
    spec:
      serviceAccountName: NAME
      containers:
        - {name: web, image: "registry.example.org/web:1.0", ports: [{containerPort: 80}]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: NAME, namespace: shop}
---
apiVersion: v1
kind: Service
metadata: {name: NAME, namespace: shop}
spec: {selector: {app: NAME, tier: web}, ports: [{port: 80}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: NAME, namespace: shop}
spec: {minAvailable: 1, selector: {matchLabels: {app: NAME, tier: web}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: NAME, namespace: shop}
spec: {minReplicas: 2, maxReplicas: 4, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: NAME}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: NAME, namespace: shop}
spec: {podSelector: {matchLabels: {app: NAME, tier: web}}, policyTypes: [Ingress]}
"""


def record(*required: str, **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, **({"required": required} if required else {})}


def managed_resource_crd(kind: int) -> dict[str, Any]:
    text = {"type": "string"}
    for_provider = record(
        "region",
        region={"type": "string", "pattern": "^[a-z]+-[a-z]+-[0-9]$"},
        engine={"type": "string", "enum": ["mysql", "postgres"]},
        instanceClass=text,
        storageGB={"type": "integer", "minimum": 20},
        encrypted={"type": "boolean"},
        subnets={"type": "array", "items": text},
        parameters={"type": "array", "items": record("name", name=text, value=text)},
        tags={"type": "object", "additionalProperties": text},
        **{f"option{i}": {"type": "string", "description": "Seldom set."} for i in range(40)},
    )
    policy = {"type": "string", "enum": ["Orphan", "Delete"], "default": "Delete"}
    spec = record("forProvider", forProvider=for_provider, deletionPolicy=policy, providerConfigRef=record(name=text))
    schema = record("spec", apiVersion=text, kind=text, metadata={"type": "object"}, spec=spec)
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"instance{kind}s.db.example.org"},
        "spec": {
            "group": "db.example.org",
            "scope": "Cluster",
            "names": {"kind": f"Instance{kind}", "plural": f"instance{kind}s"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}],
        },
    }


def write_managed_resources(crds: Path, folder: Path, kinds: int, count: int, files: int) -> None:
    crds.write_text("".join(f"---\n{json.dumps(managed_resource_crd(kind))}\n" for kind in range(kinds)))
    folder.mkdir()
    for file in range(files):
        (folder / f"{file}.yaml").write_text(
            "".join(
                MANAGED_RESOURCE.format(kind=i % kinds, index=i, storage=100 if i % INVALID_ONE_IN else 1)
                for i in range(file * count // files, (file + 1) * count // files)
            )
        )


def write_json_schemas(crds: Path, folder: Path) -> None:
    """The same schemas as kubeconform wants them: one file each, refusing unknown fields."""

    def closed(schema: dict[str, Any]) -> dict[str, Any]:
        return {**schema, "additionalProperties": False} if "properties" in schema else schema

    folder.mkdir()
    for document in crds.read_text().split("---\n")[1:]:
        spec = json.loads(document, object_hook=closed)["spec"]
        schema = spec["versions"][0]["schema"]["openAPIV3Schema"]
        (folder / f"{spec['names']['kind'].lower()}.json").write_text(json.dumps(schema))


def write_applications(file: Path, count: int) -> None:
    file.write_text("".join(APPLICATION.replace("NAME", f"web-{i}") for i in range(count)))


def write_platform_with_xrs(folder: Path, count: int) -> None:
    shutil.copytree(PLATFORM, folder)
    example = (PLATFORM / "examples/storefront.yaml").read_text()
    for i in range(count):
        (folder / f"examples/shop-{i}.yaml").write_text(example.replace("storefront", f"shop-{i}"))


def write_platform_with_modules(folder: Path, count: int) -> None:
    """Each module has its own XRD, composition, tests and example."""
    shutil.copytree(PLATFORM, folder)
    api = PLATFORM / "apis/database"
    files = {path.relative_to(api): path.read_text() for path in api.rglob("*") if path.is_file()}
    files[Path("example.yaml")] = (PLATFORM / "examples/orders-db.yaml").read_text()
    for i in range(count):
        for name, text in files.items():
            copy = folder / f"apis/store{i}" / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(text.replace("Database", f"Store{i}").replace("database", f"store{i}"))


def write_kcl_lines(file: Path, count: int) -> None:
    block = (
        "schema Item{i}:\n    name: str\n    size: int = {i}\n\n"
        '_make{i} = lambda name: str -> Item{i} {{\n    Item{i} {{name = "${{name}}-{i}"}}\n}}\n'
        'item{i} = _make{i}("web")\nif item{i}.size > 3:\n    _last = item{i}.name\n'
    )
    file.write_text("".join(block.format(i=i) for i in range(count // block.count("\n"))))


def write_kcl_appends(file: Path, count: int) -> None:
    appends = "".join(f'_items += [{{name = "item-{i}", size = {i}}}]\n' for i in range(count))
    file.write_text(f"_items = []\n{appends}items = _items\n")


def write_platform_with_tests(folder: Path, count: int) -> None:
    shutil.copytree(PLATFORM, folder)
    test = (
        "- name: test {i}\n  xr: examples/orders-db.yaml\n  set: {{metadata.name: db-{i}}}\n"
        "  expect: {{absent: [{{kind: Bucket}}]}}\n"
    )
    tests = "".join(test.format(i=i) for i in range(count))
    (folder / "tests.yaml").write_text(f"apiVersion: test.crosscheck/v1\nkind: Tests\ntests:\n{tests}")


def write_flux_tree(folder: Path, count: int) -> None:
    """One cluster, whose root has a Kustomization for each application."""
    kustomization = (
        "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"
        "metadata: {{name: {name}, namespace: flux-system}}\n"
        "spec: {{interval: 10m, prune: true, path: ./{path}, sourceRef: {{kind: GitRepository, name: flux-system}}}}\n"
    )
    (folder / ".git").mkdir(parents=True)
    (folder / "cluster").mkdir()
    root = [
        "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n"
        "metadata: {name: flux-system, namespace: flux-system}\n"
        "spec: {interval: 1m, url: 'https://git.example.org/fleet', ref: {branch: main}}\n",
        "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n",
        kustomization.format(name="flux-system", path="cluster"),
    ]
    for i in range(count):
        root.append(kustomization.format(name=f"web-{i}", path=f"apps/web-{i}"))
        application = folder / f"apps/web-{i}"
        application.mkdir(parents=True)
        (application / "all.yaml").write_text(APPLICATION.replace("NAME", f"web-{i}"))
        (application / "kustomization.yaml").write_text("resources: [all.yaml]\n")
    (folder / "cluster/all.yaml").write_text("".join(root))
