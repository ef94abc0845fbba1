"""Repositories that are written for a test, and then explained from their top."""

import json

import pytest
import yaml

from tests.support.commands import run_json
from tests.support.explaining import Answer
from tests.support.manifests import dump, line, node_class, pool, resource

TYPE = "node.kubernetes.io/instance-type"
CHART = "apiVersion: v2\nname: pools\nversion: 1.0.0\n"
CLASS = node_class(
    role="node",
    amiSelectorTerms=[{"alias": "al2023@latest"}],
    subnetSelectorTerms=[{"id": "subnet-1"}],
    securityGroupSelectorTerms=[{"id": "sg-1"}],
)


def pool_of(*types, name="apps", **options):
    return dump(pool(line(TYPE, "In", *types), name=name, **options), CLASS)


def pool_chart(folder="chart", template=None, default="m5.large"):
    """A chart of one pool, whose type is the value `type`."""
    return {
        f"{folder}/Chart.yaml": CHART,
        f"{folder}/values.yaml": f"type: {default}\n",
        f"{folder}/templates/pool.yaml": template
        or pool_of("TYPE").replace("TYPE", "{{ .Values.type }}"),
    }


def flux(kind, name, **spec):
    group = {"Kustomization": "kustomize", "HelmRelease": "helm"}.get(kind, "source")
    return resource(f"{group}.toolkit.fluxcd.io/v1", kind, name, spec)


def application(name, destination=None, **spec):
    return resource(
        "argoproj.io/v1alpha1", "Application", name, {"destination": destination or {}, **spec}
    )


class Repository:
    def __init__(self, top, sources):
        self.top, self.sources = top, sources

    def write(self, files):
        """Text stays as it is, a list is YAML documents, and a mapping is one."""
        for name, content in files.items():
            path = self.top / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if name.endswith(".json"):
                content = json.dumps(content)
            elif not isinstance(content, str):
                content = dump(*content) if isinstance(content, list) else yaml.safe_dump(content)
            path.write_text(content)

    def explain(self, files, *arguments, status=0, command="explain"):
        self.write(files)
        return Answer(
            **run_json(command, *(arguments or ["."]), status=status, sources=self.sources)
        )


@pytest.fixture
def repository(tmp_path, monkeypatch, small_sources, cached_catalogs, program):
    program("kustomize")
    program("helm")
    (top := tmp_path / "repository").mkdir()
    monkeypatch.chdir(top)
    return Repository(top, small_sources)
