"""Rendering a stranger's files reaches no network, runs no plugin and reads nothing outside."""

import json
import tarfile

import pytest

from skuref.cluster.repository import sandbox
from tests.support.commands import git
from tests.support.manifests import workload
from tests.support.repositories import CHART, flux, pool_chart, pool_of
from tests.support.servers import StaticSite

OWN = {"pool.yaml": pool_of("m5.large")}
BUILT_IN = {"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "p"}}


@pytest.fixture
def outside(repository):
    """A folder beside the repository, with a pool that must never be read."""
    git("init")
    repository.write({"../outside/pool.yaml": pool_of("m5.large", name="outside")})
    repository.write({"../outside/kustomization.yaml": {"resources": ["pool.yaml"]}})
    return repository.top.parent / "outside"


@pytest.fixture
def server(outside):
    with StaticSite(outside) as site:
        site.visits = []
        site.verify_request = lambda request, address: not site.visits.append(address)
        yield site


def references(target):
    return [
        {"resources": ["pool.yaml", target]},
        {"Resources": ["pool.yaml"], "BASES": [target]},
        {"resources": ["pool.yaml"], "patches": [{"path": target}]},
        {"resources": ["pool.yaml"], "patchesStrategicMerge": [target]},
        {
            "resources": ["pool.yaml"],
            "configMapGenerator": [{"name": "x", "files": [f"a={target}"]}],
        },
        {"resources": ["pool.yaml"], "replacements": [{"path": target}]},
        {"resources": ["pool.yaml"], "configurations": [target]},
        {"resources": ["pool.yaml"], "transformers": [target]},
        {"resources": ["pool.yaml"], "transformers": [json.dumps(BUILT_IN | {"Path": target})]},
    ]


@pytest.mark.parametrize("number", range(len(references(""))))
def test_an_overlay_reaches_no_address_and_no_file_outside(
    repository, cached_renderings, server, outside, number
):
    (repository.top / "link").symlink_to(outside)
    targets = (
        f"{server.url}/pool.yaml",
        "../outside/pool.yaml",
        f"{outside}/pool.yaml",
        "link/pool.yaml",
    )
    for target in targets:
        files = OWN | {"kustomization.yaml": references(target)[number]}
        answer = repository.explain(files, "kustomization.yaml")
        assert [pool["name"] for pool in answer.pools] == ["apps"]
        assert not answer.complete
        assert target in answer.unread[0][1]
    assert server.visits == []


def test_remote_bases_and_charts_are_read_if_the_user_allows_it(repository, server, outside):
    repository.write(pool_chart("../outside/pools", default="m5.xlarge"))
    with tarfile.open(outside / "pools.tgz", "w:gz") as archive:
        archive.add(outside / "pools", "pools")
    entry = {"apiVersion": "v2", "name": "pools", "version": "1.0.0", "urls": ["pools.tgz"]}
    chart = {"chart": "pools", "sourceRef": {"kind": "HelmRepository", "name": "vendor"}}
    files = {
        "../outside/index.yaml": {"apiVersion": "v1", "entries": {"pools": [entry]}},
        "flux.yaml": [
            flux("HelmRelease", "pools", chart={"spec": chart}),
            flux("HelmRepository", "vendor", url=server.url),
        ],
        "kustomization.yaml": {"resources": ["flux.yaml", f"{server.url}/pool.yaml"]},
    }
    answer = repository.explain(files, ".", "--allow-remote")
    assert {p["name"]: p["selected"] for p in answer.pools} == {
        "outside": ["m5.large"],
        "apps": ["m5.xlarge"],
    }
    assert answer.complete


def test_a_plugin_is_not_run(repository):
    function = {"config.kubernetes.io/function": "exec: {path: ./plugin.sh}"}
    plugin = {
        "apiVersion": "example.com/v1",
        "kind": "Mine",
        "metadata": {"name": "p", "annotations": function},
    }
    repository.write({"plugin.sh": f"#!/bin/sh\ntouch {repository.top}/ran\n"})
    (repository.top / "plugin.sh").chmod(0o755)
    config = {"resources": ["pool.yaml"], "generators": ["plugin.yaml"]}
    answer = repository.explain(OWN | {"plugin.yaml": plugin, "kustomization.yaml": config})
    assert answer.unread == [
        ("kustomization.yaml", "skuref does not run the Kustomize plugin Mine")
    ]
    assert not (repository.top / "ran").exists()


def test_a_chart_sees_no_link_out_no_schemas_address_and_no_cluster(
    repository, server, outside, monkeypatch
):
    config = {
        "clusters": [{"name": "c", "cluster": {"server": server.url}}],
        "contexts": [{"name": "c", "context": {"cluster": "c"}}],
        "current-context": "c",
    }
    template = '{{ .Files.Get "pool.txt" }}\n# {{ lookup "v1" "Namespace" "" "" }}\n'
    repository.write(pool_chart() | {"chart/templates/more.yaml": template, "../config": config})
    monkeypatch.setenv("KUBECONFIG", str(outside.parent / "config"))
    for link in ("pool.txt", "templates/linked.yaml"):
        (repository.top / "chart" / link).symlink_to(outside / "pool.yaml")
    answer = repository.explain({"chart/values.schema.json": {"$ref": f"{server.url}/schema.json"}})
    assert [pool["name"] for pool in answer.pools] == ["apps"]
    assert [reason for _, reason in answer.unread] == [
        "this symbolic link points outside the repository"
    ] * 2
    assert server.visits == []


def test_a_dependency_outside_is_not_taken(repository, outside):
    repository.write(pool_chart("../outside/chart"))
    chart = f"{CHART}dependencies: [{{name: pools, repository: 'file://../../outside/chart'}}]\n"
    answer = repository.explain(OWN | {"chart/Chart.yaml": chart})
    assert (len(answer.pools), answer.complete) == (1, False)


LOOP = "{{ range until 100000 }}{{ range until 100000 }}%s{{ end }}{{ end }}"


@pytest.mark.parametrize(
    ("limit", "value", "template", "said"),
    [
        ("SECONDS", 0.5, LOOP % "", "0.5 s"),
        ("MEMORY_MIB", 400, LOOP % ("x" * 5000), "400 MiB of memory"),
        ("OUTPUT_MIB", 1, 'a: {{ repeat 2000000 "x" }}', "1 MiB of output"),
    ],
    ids=["time", "memory", "output"],
)
def test_a_chart_that_does_not_end_is_stopped(
    repository, monkeypatch, limit, value, template, said
):
    monkeypatch.setattr(sandbox, limit, value)
    answer = repository.explain(OWN | pool_chart(template=template))
    reason = (
        f"chart chart was not rendered: it was stopped at the limit of {said}. "
        "For details, run `helm template chart`"
    )
    assert answer.unread == [("chart/Chart.yaml", reason)]


def test_a_program_gets_no_credential(repository, monkeypatch):
    repository.write({"../bin/helm": f"#!/bin/sh\nexport -p > {repository.top}/seen\n"})
    (repository.top.parent / "bin/helm").chmod(0o755)
    monkeypatch.setenv("PATH", str(repository.top.parent / "bin"))
    monkeypatch.setenv("GITHUB_TOKEN", "hunter2")
    repository.explain(OWN | pool_chart())
    seen = (repository.top / "seen").read_text()
    assert "HOME" in seen
    assert "hunter2" not in seen
    assert "AWS_" not in seen


@pytest.mark.parametrize("call", ["file", "templatefile"])
def test_terraform_reads_no_file_outside(repository, outside, call):
    path = "../" * 20 + str(outside / "pool.yaml")
    body = f'{call}("{path}"{", {}" if call == "templatefile" else ""})'
    answer = repository.explain(
        OWN | {"main.tf": f'resource "kubectl_manifest" "x" {{\n yaml_body = {body}\n}}\n'}
    )
    assert [pool["name"] for pool in answer.pools] == ["apps"]
    assert answer.unread == [
        ("main.tf", "the manifest of kubectl_manifest.x is known only at apply")
    ]


def test_a_terraform_function_gives_a_value_only_for_a_path_inside(repository, outside):
    up = "../" * 20
    refused = [
        f'fileset("{outside}", "*")',
        f'fileset("{up}{outside}", "*")',
        f'fileset(".", "{up}{outside}/*")',
        f'fileset("/", "{outside}/*")',
        f'fileset(["{outside}", "*"]...)',
        f'fileset(join("/", {json.dumps(str(outside).split("/"))}), "*")',
        'fileset(".", "{..,a}/*")',
        'fileset("~", "*")',
        f'fileexists("{outside}/pool.yaml")',
        f'fileexists("{up}{outside}/pool.yaml")',
        'fileexists("~/.aws/config")',
        f'filebase64("{up}{outside}/pool.yaml")',
        f'filemd5("{up}{outside}/pool.yaml")',
        'abspath("../..")',
        'pathexpand("~")',
    ]
    allowed = [
        'fileset("${path.module}/../data", "*.{yaml,yml}")',
        'fileset("../data", "../data/*")',
        'fileexists("../data/a.yaml")',
        'file("../data/a.yaml")',
        "basename(abspath(path.module))",
    ]
    module = "".join(
        f'resource "aws_eks_node_group" "g{number}" {{\n'
        f'  instance_types = [length(jsonencode({call})) > 2 ? "m5.large" : "m5.xlarge"]\n}}\n'
        for number, call in enumerate([*allowed, *refused])
    )
    answer = repository.explain({"live/main.tf": module, "data/a.yaml": "a: b\n"})
    assert {pool["name"]: pool["selected"] for pool in answer.pools if pool.get("selected")} == {
        f"g{number}": ["m5.large"] for number in range(len(allowed))
    }
    assert len(answer.unread) == len(refused)


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("linked.yaml", "../outside/pool.yaml"),
        ("linked", "../outside"),
        ("linked.tf", "../outside/pool.yaml"),
        ("terraform.tfvars", "../outside/pool.yaml"),
        ("linked.yaml", ".git/config"),
        ("linked", "../gone"),
    ],
)
def test_a_link_out_is_named_and_not_followed(repository, outside, link, target):
    (repository.top / link).symlink_to(target)
    (repository.top / "README.md").symlink_to(outside / "pool.yaml")
    answer = repository.explain(OWN)
    assert [pool["name"] for pool in answer.pools] == ["apps"]
    assert answer.unread == [(link, "this symbolic link points outside the repository")]
    assert repository.explain({}, ".", "--exclude", link).complete


@pytest.mark.parametrize("target", ["pool.yaml", "."])
def test_a_link_out_is_read_if_the_user_names_it(repository, outside, target):
    (repository.top / "linked").symlink_to(outside / target)
    answer = repository.explain(OWN, ".", "linked")
    assert sorted(pool["name"] for pool in answer.pools) == ["apps", "outside"]
    assert answer.complete


def test_a_link_out_of_a_deployed_folder_is_named(repository, outside):
    repository.write({"pools/pool.yaml": pool_of("m5.large")})
    (repository.top / "pools/more").symlink_to(outside)
    files = {"flux.yaml": flux("Kustomization", "pools", path="pools"), "app.yaml": workload()}
    answer = repository.explain(files, "flux.yaml", "app.yaml")
    assert answer.unread == [("pools/more", "this symbolic link points outside the repository")]
