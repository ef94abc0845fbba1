"""A node group belongs to the control plane that it names. An m5.large costs 0.096 an hour."""

import yaml

from tests.support.manifests import workload
from tests.support.repositories import pool_of


def eksctl(cluster, group="workers"):
    return {
        "apiVersion": "eksctl.io/v1alpha5",
        "kind": "ClusterConfig",
        "metadata": {"name": cluster, "region": "us-east-1"},
        "managedNodeGroups": [{"name": group, "instanceType": "m5.large", "desiredCapacity": 1}],
    }


def test_one_module_makes_two_clusters(explained):
    answer = explained("repo-control-planes-in-one-root", ".")
    assert sorted((p["cluster"], p["name"], *p["selected"]) for p in answer.pools) == [
        ("internal", "core", "Standard_E2s_v5"),
        ("internal", "general", "Standard_E8s_v5"),
        ("public", "general", "Standard_D4s_v5"),
        ("public", "system", "Standard_D2s_v5"),
    ]
    assert answer.complete


def test_a_folder_goes_with_the_control_plane_of_its_name(repository):
    files = {f"eks/{name}.yaml": eksctl(name) for name in ("east", "west")}
    answer = repository.explain(files | {"k8s/west/pool.yaml": pool_of("m5.large")})
    assert sorted(answer.selections) == [("east", "workers"), ("west", "apps"), ("west", "workers")]
    assert answer.complete


def test_a_control_plane_goes_with_the_environment_in_its_name(repository):
    files = {f"envs/{name}/pool.yaml": pool_of("m5.large") for name in ("dev", "production")}
    answer = repository.explain(files | {"eks.yaml": eksctl("shop-prod")})
    assert sorted(answer.selections) == [
        ("dev", "apps"),
        ("production", "apps"),
        ("production", "workers"),
    ]


def test_a_node_group_beside_several_clusters_is_priced_once(repository):
    files = {f"clusters/shop-{name}/pool.yaml": pool_of("m5.large") for name in ("a", "b")}
    files["eks.yaml"] = eksctl("shop")
    plan = repository.explain(files, ".", "--no-savings", command="plan")
    assert [node["cluster"] for node in plan.running] == ["shop"]
    assert (plan.hourly, plan.complete) == ("0.096", False)


def test_a_node_group_that_is_defined_twice_is_priced_once(repository):
    files = {"new.yaml": eksctl("shop"), "old.yaml": eksctl("shop")}
    plan = repository.explain(files, ".", "--no-savings", command="plan")
    assert (plan.hourly, plan.complete) == ("0.096", False)


def test_the_block_settles_the_control_planes_of_one_file(repository):
    files = {"eks.yaml": [eksctl("east"), eksctl("west")], "apps/web.yaml": workload()}
    (block,) = {finding["yaml"] for finding in repository.explain(files).findings}
    assert set(yaml.safe_load(block)["plugins"][0]["skuref"]["clusters"]) == {"east", "west"}
    pasted = repository.explain({"mkdocs.yml": block}, "-v")
    assert list(pasted.selections) == [("east", "workers"), ("west", "workers")]
    assert pasted.complete


def test_what_lies_beside_two_control_planes_excuses_nothing_in_a_third(repository):
    agent = workload(name="agent") | {"kind": "DaemonSet"}
    files = {
        "ci/all.yaml": [eksctl("east"), eksctl("west"), agent],
        "shop.yaml": [eksctl("shop"), workload(cpu="3")],
    }
    answer = repository.explain(files, status=1)
    found = {(f["cluster"], f["code"]) for f in answer.findings}
    assert {code for cluster, code in found if cluster == "shop"} == {"fits-nowhere"}


def gke(name):
    return f"""
resource "google_container_cluster" "main" {{
  name = {name}
  location = "us-east1-b"
  node_pool {{
    name = "system"
    node_count = 1
    node_config {{ machine_type = "n2-standard-4" }}
  }}
}}
"""


AKS_POOL = """
resource "azurerm_kubernetes_cluster_node_pool" "extra" {
  name = "extra"
  kubernetes_cluster_id = data.azurerm_kubernetes_cluster.it.id
  vm_size = "Standard_D2s_v5"
  node_count = 1
}
"""
AKS = """
resource "azurerm_kubernetes_cluster" "main" {
  name = "blue"
  default_node_pool {
    name = "system"
    vm_size = "Standard_D2s_v5"
    node_count = 1
  }
}
"""


def pools_in(answer):
    return sorted((pool["cluster"], pool["name"]) for pool in answer.pools)


def test_a_local_may_be_called_provider(repository):
    files = {
        f"{name}/main.tf": f'locals {{ provider = "{name}" }}' + gke('"gke-${local.provider}"')
        for name in ("a", "b")
    }
    assert pools_in(repository.explain(files)) == [("gke-a", "system"), ("gke-b", "system")]


def test_two_control_planes_whose_names_are_unknown_are_two_clusters(repository):
    files = {f"gcp/{name}/main.tf": gke("data.external.it.id") for name in ("a", "b")}
    assert pools_in(repository.explain(files)) == [("main@a", "system"), ("main@b", "system")]


def test_a_node_group_is_in_no_control_plane_of_another_cloud(repository):
    files = {"eks.yaml": eksctl("shop"), "nodes/main.tf": AKS_POOL}
    assert pools_in(repository.explain(files)) == [("azure", "extra"), ("shop", "workers")]
    assert pools_in(repository.explain({"one/main.tf": AKS})) == [
        ("blue", "extra"),
        ("blue", "system"),
        ("shop", "workers"),
    ]
    answer = repository.explain({"two/main.tf": AKS.replace("blue", "green")})
    assert [cluster for cluster, name in pools_in(answer) if name == "extra"] == ["blue", "green"]


def test_the_block_makes_no_cluster_of_files_that_it_cannot_place(repository):
    chart = 'resource "helm_release" "mesh" { chart = "istiod" }'
    files = {f"eks/{name}.yaml": eksctl(name) for name in ("east", "west")}
    files |= {"demo.yaml": workload(), "samples/web.yaml": workload(), "mesh/main.tf": chart}
    (block,) = {finding["yaml"] for finding in repository.explain(files).findings}
    assert yaml.safe_load(block)["plugins"][0]["skuref"] == {
        "manifests": [],
        "clusters": {"east": ["eks/east.yaml"], "west": ["eks/west.yaml"]},
    }
    assert "# paths: [demo.yaml, mesh, samples]" in block
