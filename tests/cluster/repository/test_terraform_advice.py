"""What `explain` and `plan` say of node groups that Terraform defines."""

import re

import pytest

from skuref.reference.node_models.registry import label_keys
from tests.support.commands import run, run_json
from tests.support.manifests import affinity, dump, line, resource, workload
from tests.support.repositories import CHART

GROUP = """\
resource "aws_eks_node_group" "work" {
  cluster_name    = "shop"
  node_group_name = "work"
  instance_types  = ["m5.large"]
  scaling_config {
    desired_size = 2
    min_size     = 2
    max_size     = 4
  }
}
"""
AKS = """\
resource "azurerm_kubernetes_cluster" "shop" {
  name = "shop"
  default_node_pool {
    name       = "work"
    vm_size    = "Standard_D4s_v5"
    node_count = 2
  }
}
"""
STRAY_VALUES = {"web/values.yaml": "replicaCount: 2\n"}
MAY_COST_LESS = "What was not read may change the pools or pods, so the cost may also be lower."


@pytest.fixture
def printed(repository):
    def output(command, files):
        repository.write({"main.tf": GROUP, "app.yaml": workload(cpu="1")} | files)
        return " ".join(run(command, ".").stdout.split())

    return output


def test_required_variables_with_no_value_are_named(printed):
    declared = 'variable "family" {}\nvariable "size" {}\nvariable "unused" {}\n'
    group = GROUP.replace("m5.large", "${var.family}.${var.size}")
    text = printed("explain", {"main.tf": group + declared})
    assert (
        "main.tf:1: part of pool work is unknown, and no value is given for the required "
        "variables family, size. Pass a .tfvars file that sets them"
    ) in text
    assert "Pass the .tfvars file that you use, or the output of `terraform show -json`." in text
    assert "Render" not in text


def test_a_type_in_an_unread_launch_template_is_not_called_unrendered(printed):
    template = 'launch_template {\n    id = "lt-1"\n    version = "3"\n  }'
    group = GROUP.replace('instance_types  = ["m5.large"]', template)
    text = printed("explain", {"main.tf": group})
    assert (
        "the group's type comes from an unread launch template (main.tf:1). "
        "To check the fit, pass a copy of the group that names its type."
    ) in text
    assert "Render" not in text


def test_a_launch_template_whose_id_is_unknown_gives_no_default_type(printed):
    template = "launch_template {\n    id = data.aws_launch_template.ours.id\n  }"
    text = printed(
        "explain", {"main.tf": GROUP.replace('instance_types  = ["m5.large"]', template)}
    )
    assert "Node group work may select up to" in text


def test_a_module_that_two_roots_call_is_given_once_with_both(repository):
    call = 'module "pool" {{\n  source = "{}/pool"\n}}\n'
    files = {"infra/main.tf": call.format("."), "infra/first/main.tf": call.format("..")}
    answer = repository.explain(files | {"infra/pool/main.tf": GROUP})
    assert (
        "infra/pool/main.tf",
        "node group work is defined twice, at infra/pool/main.tf:1 (for infra and infra/first)",
    ) in answer.unread


def test_unread_helm_values_cannot_lower_the_cost_of_a_stated_size(printed):
    text = printed("plan", STRAY_VALUES)
    assert text.startswith("1 pod on 2 nodes (the pools start with 2): at least $0.1920 an hour")
    assert "Nodes that the pools start with" in text
    assert "Running nodes" not in text
    assert MAY_COST_LESS not in text


def test_unread_helm_values_may_lower_the_cost_of_nodes_that_pods_need(printed):
    group = GROUP.replace("= 2", "= 0")
    text = printed("plan", STRAY_VALUES | {"main.tf": group})
    assert text.startswith("1 pod on 1 node: an unknown cost, perhaps near $0.0960 an hour")
    assert MAY_COST_LESS in text


def test_explain_says_what_its_prices_are_for(printed):
    assert "$70.08 a month. Prices are for us-east-1 (2024-05-02)." in printed("explain", {})


def test_a_plan_with_no_prices_says_that_they_are_missing(printed):
    text = printed("plan", {"main.tf": AKS})
    assert "), at an unknown cost, since their prices are missing." in text


def test_a_cluster_with_no_pool_is_answered_for_the_cloud_of_the_repository(repository):
    terraform = """resource "google_container_cluster" "main" {
      name               = "shop"
      location           = "us-central1-a"
      initial_node_count = 1
    }
    """
    overlays = {f"overlays/{name}/app.yaml": [workload()] for name in ("dev", "prod")}
    repository.write({"infra/main.tf": terraform} | overlays)
    text = run("explain", ".", "--cluster=dev").output
    assert "types of Google Cloud. It also fits in 2 other clouds." in text


def test_a_finding_points_into_the_file_of_values_that_terraform_reads(repository):
    release = """resource "helm_release" "web" {
      name   = "web"
      chart  = "./web"
      values = [file("prod.yaml")]
    }
    """
    template = dump(workload(memory="SIZE")).replace("SIZE", "{{ .Values.memory }}")
    files = {"main.tf": GROUP + release, "web/Chart.yaml": CHART, "web/templates/a.yaml": template}
    answer = repository.explain(files | {"prod.yaml": "a: b\nmemory: 64Gi\n"}, status=1)
    finding = answer.finding("fits-nowhere")
    assert (finding["file"], finding["line"]) == ("prod.yaml", 2)


GROUP_OF_CLOUD = {
    "aws": GROUP.replace("= 2", "= 9").replace("= 4", "= 9"),
    "azure": """resource "azurerm_kubernetes_cluster_node_pool" "work" {
      name       = "work"
      vm_size    = "Standard_D4s_v5"
      node_count = 9
    }
    """,
    "gcp": """resource "google_container_node_pool" "work" {
      name       = "work"
      location   = "us-central1-a"
      node_count = 9
      node_config { machine_type = "n2-standard-4" }
    }
    """,
}


@pytest.mark.parametrize("cloud", GROUP_OF_CLOUD)
def test_a_plan_gives_a_group_the_labels_that_explain_gives_it(repository, cloud):
    pods = [
        workload("1m", "1Mi", f"app-{number}", affinity=affinity([line(key, "Exists")]))
        for number, key in enumerate(["karpenter.sh/capacity-type", *label_keys()])
    ]
    repository.write({"main.tf": GROUP_OF_CLOUD[cloud], "pods.yaml": pods})
    explained, plan = (run_json(command, ".", status=None) for command in ("explain", "plan"))
    chosen = {entry["name"]: entry["chosen"] for entry in explained["workloads"]}
    on_nodes = set(re.findall(r"app-\d+", str([node["pods"] for node in plan["running"]])))
    assert "app-0" not in on_nodes  # Only Karpenter sets that label.
    assert {name for name in on_nodes if chosen[name] is not None} == {
        name for name, is_chosen in chosen.items() if is_chosen
    }


def test_a_plan_names_the_variable_that_it_lacks(repository):
    text = GROUP_OF_CLOUD["gcp"].replace('"us-central1-a"', "var.zone")
    repository.write({"main.tf": f'variable "zone" {{}}\n{text}'})
    assert "zones. No .tfvars file sets zone" in run("plan", ".", status=2).output


def test_a_pool_that_shows_no_cloud_is_for_that_of_its_cluster(repository):
    bare = resource("karpenter.sh/v1alpha5", "Provisioner", "old", {"requirements": []})
    answer = repository.explain({"main.tf": GROUP, "old.yaml": [bare]})
    assert [pool["cloud"] for pool in answer.pools if pool["name"] == "old"] == ["aws"]


def test_a_plan_names_the_fault_in_the_only_file_of_pools(repository):
    group = {"name": "a", "instanceType": "m5.large", "labels": "web"}
    config = {"apiVersion": "eksctl.io/v1alpha5", "kind": "ClusterConfig", "nodeGroups": [group]}
    repository.write({"cluster.yaml": config, "app.yaml": [workload()]})
    assert "labels: must be a mapping" in run("plan", ".", status=2).output


def test_a_gke_cluster_with_no_location_is_in_the_zone_of_its_provider(repository):
    text = """provider "google" { zone = "us-central1-a" }
    resource "google_container_cluster" "main" { initial_node_count = 2 }
    """
    repository.write({"main.tf": text, "app.yaml": [workload()]})
    assert run("plan", ".").output.startswith("1 pod on 2 nodes")
