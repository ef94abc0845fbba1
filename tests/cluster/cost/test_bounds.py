"""A cost that rests on a price which skuref lacks is marked as a bound."""

import pytest

from tests.support.commands import run
from tests.support.manifests import CAPACITY, TYPE, line, pool, workload


@pytest.mark.parametrize(
    ("allowed", "bound"), [(["on-demand"], None), (["spot", "on-demand"], "upper")]
)
def test_a_node_that_may_be_spot_costs_at_most_its_price_on_demand(repository, allowed, bound):
    nodes = pool(line(TYPE, "In", "m5.large"), line(CAPACITY, "In", *allowed))
    plan = repository.explain({"all.yaml": [nodes, workload()]}, ".", command="plan")
    assert (plan.hourly, plan.bound) == ("0.096", bound)


def test_named_helm_values_are_not_applied_in_silence(repository):
    files = {"all.yaml": [pool(), workload()], "prod.yaml": {"replicaCount": 80}}
    plan = repository.explain(files, "all.yaml", "prod.yaml", command="plan")
    assert (plan.complete, [entry["file"] for entry in plan.skipped]) == (False, ["prod.yaml"])


def test_auto_mode_is_priced_in_the_region_of_its_eksctl_file(repository):
    config = {"apiVersion": "eksctl.io/v1alpha5", "kind": "ClusterConfig"}
    config["metadata"] = {"name": "demo", "region": "eu-central-1"}
    config["autoModeConfig"] = {"enabled": True}
    repository.write({"all.yaml": [config, workload()]})
    assert "Prices are for eu-central-1" in run("plan", ".", "--no-savings").stdout


def test_a_sum_without_some_nodes_is_no_upper_bound(repository):
    spot = pool(line(TYPE, "In", "m5.large"), line(CAPACITY, "In", "spot"), name="spot")
    either = pool(line(TYPE, "In", "m5.large"), name="either")
    pods = [workload(name=n, nodeSelector={"karpenter.sh/nodepool": n}) for n in ("spot", "either")]
    plan = repository.explain({"all.yaml": [spot, either, *pods]}, ".", command="plan")
    assert (plan.hourly, plan.bound) == (None, "none")


def test_terraform_autoscales_an_aks_pool_only_with_its_flag(repository):
    cluster = """resource "azurerm_kubernetes_cluster" "c" {
      default_node_pool {
        name = "apps"
        vm_size = "Standard_D2s_v5"
        node_count = 1
        max_count = 5
      }
    }
    """
    files = {"main.tf": cluster, "app.yaml": [workload("1", replicas=3)]}
    plan = repository.explain(files, ".", command="plan", status=1)
    assert [pods["replicas"] for pods in plan.pending] == [2]
