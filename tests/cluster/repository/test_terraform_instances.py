"""How many instances a block has, and which cluster each is in."""

import subprocess

import pytest

from skuref.cluster.reading.manifests import Manifests
from tests.support.commands import run_json
from tests.support.manifests import workload

POOL = """\
locals {
  pools = { a = { type = "e2-standard-4", size = null }, b = { type = "e2-standard-2", size = 1 } }
}
resource "google_container_node_pool" "work" {
  %s
  name       = each.key
  cluster    = "shop"
  location   = "us-east1-b"
  node_count = each.value.size
  node_config { machine_type = each.value.type }
}
"""
CLUSTER = """\
resource "google_container_cluster" "%s" {
  name     = "%s"
  location = "us-east1"
}
"""
DEPLOYMENT = """\
resource "kubernetes_manifest" "%(name)s" {
  %(provider)s
  manifest = {
    apiVersion = "apps/v1", kind = "Deployment", metadata = { name = "%(name)s" }
    spec = { template = { spec = { containers = [{ name = "app", image = "app" }] } } }
  }
}
"""
TWO_CLUSTERS = "".join(
    CLUSTER % (name, name)
    + f'provider "kubernetes" {{\nalias = "{name}"\n'
    + f"host = google_container_cluster.{name}.endpoint\n}}\n"
    for name in ("east", "west")
)


def clusters(repository, files):
    repository.write(files)
    return Manifests(["."]).load()


def test_a_null_in_a_for_each_leaves_its_instances(repository):
    [cluster] = clusters(repository, {"main.tf": POOL % "for_each = local.pools"})
    assert {pool.name: pool.group.size for pool in cluster.pools} == {"a": None, "b": 1}
    assert not cluster.unread


@pytest.mark.parametrize("argument", ["for_each = data.a.b.pools", "count = data.a.b.number"])
def test_an_unknown_number_of_instances_gives_no_pool(repository, argument):
    [cluster] = clusters(repository, {"main.tf": POOL % argument, "web.yaml": [workload()]})
    assert not cluster.pools
    reason = "the instances of google_container_node_pool.work are known only at apply"
    assert reason in [entry.reason for entry in cluster.unread]


def test_a_folder_of_shared_declarations_does_not_claim_a_variable_file(repository):
    repository.write({"shared/variables.tf": 'variable "pools" {}\n'})
    repository.write({"stack/main.tf": POOL % "for_each = var.pools"})
    repository.write({"shared/live/all.tfvars": 'pools = { c = { type = "x", size = 3 } }\n'})
    (repository.top / "stack/variables.tf").symlink_to("../shared/variables.tf")
    subprocess.run(["git", "init", "-q"], check=True)
    [cluster] = Manifests(["stack", "shared/live/all.tfvars"]).load()
    assert ([(pool.name, pool.group.size) for pool in cluster.pools], [*cluster.unread]) == (
        [("c", 3)],
        [],
    )


def test_an_object_is_in_the_cluster_of_its_provider(repository):
    root = TWO_CLUSTERS + DEPLOYMENT % {"name": "web", "provider": "provider = kubernetes.east"}
    root += 'module "jobs" {\nsource = "./jobs"\nproviders = { kubernetes = kubernetes.west }\n}\n'
    files = {"main.tf": root, "jobs/main.tf": DEPLOYMENT % {"name": "job", "provider": ""}}
    found = clusters(repository, files)
    names = {cluster.name: [workload.name for workload in cluster.workloads] for cluster in found}
    assert names == {"east": ["web"], "west": ["job"]}
    assert not any(cluster.unread for cluster in found)


def test_an_object_whose_provider_names_no_cluster_makes_the_answer_partial(repository):
    files = {"main.tf": TWO_CLUSTERS + DEPLOYMENT % {"name": "web", "provider": ""}}
    reason = (
        "no provider says which cluster has kubernetes_manifest.web, so skuref counts it in each"
    )
    east, west = clusters(repository, files)
    assert reason in [entry.reason for entry in east.unread]
    assert reason in [entry.reason for entry in west.unread]


def test_clusters_of_one_name_in_two_projects_stay_apart(repository):
    files = {
        f"{project}/main.tf": f'provider "google" {{ project = "{project}" }}\n'
        + CLUSTER % ("main", "shop")
        for project in ("red", "blue")
    }
    assert [cluster.name for cluster in clusters(repository, files)] == ["shop@blue", "shop@red"]


@pytest.mark.parametrize("command", ["explain", "plan"])
def test_the_question_of_a_variable_file_comes_first(repository, command):
    root = 'variable "pools" {}\n' + POOL % "for_each = var.pools"
    root += 'resource "kubernetes_deployment" "web" {}\n'
    values = {"pools": {"a": {"type": "e2-standard-2", "size": 1}}}
    repository.write({"main.tf": root, "config/production.tfvars.json": values})
    repository.write({"web.yaml": [workload()]})
    answer = run_json(command, ".", sources=repository.sources)
    assert answer["skipped"][0]["file"] == "config/production.tfvars.json"


def calls(module, number):
    return "".join(
        f'module "{module}{n}" {{\n  source = "./{module}"\n  name = "{module}{n}"\n}}\n'
        for n in range(number)
    )


MODULES = {
    "other/main.tf": 'variable "name" {}\n',
    "pool/main.tf": 'variable "name" {}\nresource "aws_eks_node_group" "a" {\n'
    '  node_group_name = var.name\n  instance_types = ["m5.large"]\n}\n',
}


def test_a_pool_is_read_after_many_other_modules(repository):
    files = MODULES | {"main.tf": calls("other", 40) + calls("pool", 1)}
    (cluster,) = clusters(repository, files)
    assert ([pool.name for pool in cluster.pools], cluster.unread) == (["pool0"], [])


def test_each_of_many_pools_is_read_or_named(repository):
    (cluster,) = clusters(repository, MODULES | {"main.tf": calls("pool", 35)})
    named = {entry.reason.split()[0].removeprefix("module.") for entry in cluster.unread}
    assert sorted([*(pool.name for pool in cluster.pools), *named]) == sorted(
        f"pool{n}" for n in range(35)
    )
