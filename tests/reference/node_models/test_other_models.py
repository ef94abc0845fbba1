"""EKS, Auto Mode, AKS and Karpenter's older releases, against real nodes and published pages."""

import json

import pytest

import skuref
from skuref import load_catalog
from skuref.base.documents import read
from skuref.reference.sources import karpenter_page
from tests.support.commands import run, run_json
from tests.support.manifests import (
    AWS,
    TYPE,
    dump,
    line,
    listing,
    node,
    node_class,
    pool,
    resource,
    workload,
)

MAKERS_LABELS = {
    "eks-managed": {"eks.amazonaws.com/nodegroup": "a"},
    "eks-self-managed": {},
    "eks-auto": {"eks.amazonaws.com/compute-type": "auto", "karpenter.sh/nodepool": "a"},
    "aks": {"kubernetes.azure.com/agentpool": "a"},
}


def computed(name, model, **settings):
    settings = {f"aws.{key}": value for key, value in settings.items()}
    return skuref.load_catalog(["bundled:aws"], models=[model], settings=settings).find(name)


def test_real_nodes_get_their_own_model_and_its_figures_exactly(reference, write):
    recorded = json.loads((reference / "nodes/by-maker.json").read_text())
    for real in (real for real in recorded if real["agrees"]):
        given = node(real["type"], 1, "1", labels=MAKERS_LABELS[real["model"]])
        version = f"v{real['kubernetes']}" + "-eks-1" * real["model"].startswith("eks")
        given["status"] = {key: real[key] for key in ("capacity", "allocatable")}
        given["status"]["nodeInfo"] = {"kubeletVersion": version}
        (report,) = run_json("nodes", write("node.json", listing(given)))["types"]
        differences = {
            figure["resource"]: figure["difference"]
            for figure in report["figures"]
            if figure["section"] == "allocatable"
        }
        assert report["model"] == real["model"]
        assert [differences[name] for name in ("cpu", "memory", "pods")] == ["0"] * 3, real


@pytest.mark.parametrize(("release", "cells_that_differ"), [("1.0", 16), ("1.13", 0), ("1.14", 0)])
def test_a_release_reproduces_its_page(release, cells_that_differ, reference, july_recording):
    """The cells that differ are facts that EC2 has changed since: no key, and no arithmetic."""
    path = reference / f"aws/karpenter-v{release}.md"
    catalog = skuref.load_catalog([july_recording, path], models=[f"karpenter-{release}"])
    differing = []
    for name, view in karpenter_page.read(read(str(path), 10)).items():
        if name in catalog:
            own = catalog.find(name).karpenter
            shown = karpenter_page.shown(own.labels)
            assert (shown.keys(), own.allocatable) == (view.labels.keys(), view.allocatable), name
            differing += [key for key in shown if shown[key] != view.labels[key]]
    assert len(differing) == cells_that_differ


@pytest.mark.parametrize(
    ("name", "model", "settings", "pods", "reserved"),
    [
        ("m5.large", "eks-managed", {}, 29, "574Mi"),
        ("m5.large", "eks-managed", {"custom-networking": True}, 20, "574Mi"),
        ("m5.large", "eks-managed", {"prefix-delegation": True}, 110, "574Mi"),
        ("m5.large", "eks-self-managed", {"prefix-delegation": True}, 29, "574Mi"),
        ("m5.4xlarge", "eks-managed", {}, 110, "2829Mi"),
        ("m5.4xlarge", "eks-managed", {"ami-family": "bottlerocket"}, 110, "1465Mi"),
        ("m5.4xlarge", "eks-self-managed", {}, 234, "2829Mi"),
        ("m5.24xlarge", "eks-managed", {}, 250, "8362Mi"),
        ("c6a.large", "eks-auto", {}, 27, "552Mi"),
    ],
)
def test_pods_and_reserved_memory(name, model, settings, pods, reserved):
    view = computed(name, model, **settings).karpenter
    assert view.capacity["pods"].value == pods
    assert str(view.overhead.kube_reserved["memory"]) == reserved


def test_auto_mode_has_its_own_labels_and_types():
    found = computed("m5.large", "eks-auto")
    assert found.karpenter.labels["eks.amazonaws.com/instance-cpu"] == ("2",)
    assert not any(key.startswith("karpenter.k8s.aws") for key in found.karpenter.labels)
    assert {"cpu", "memory"} <= set(found.assumed)
    assert computed("t3.small", "eks-auto").launchable is False


@pytest.mark.parametrize("model", ["karpenter-0.37", "karpenter-1.99", "gke", "aks"])
def test_a_model_that_does_not_serve_lists_those_that_do(model):
    said = run("show", "m5.large", "--model", model, status=2).stderr
    assert "karpenter-1.0 to karpenter-1.16, eks-managed" in said


def test_models_side_by_side():
    models = ("--model=karpenter", "--model=eks-managed")
    both = run_json("show", "m5.4xlarge", *models)["types"]
    assert [own["karpenter"]["capacity"]["pods"] for own in both] == ["234", "110"]
    rows = [row.split() for row in run("show", "m5.4xlarge", *models).stdout.splitlines()]
    assert ["pods", "allocatable", "234", "110"] in rows


def test_a_setting_that_the_model_does_not_read_is_a_warning():
    said = run("show", "m5.large", "--set=aws.prefix-delegation=true").stderr
    assert "only with --model eks-managed or eks-self-managed" in said


def test_the_release_is_read_from_karpenters_deployment(ask):
    controller = workload(name="karpenter")
    image = "public.ecr.aws/karpenter/controller:1.5.3"
    controller["spec"]["template"]["spec"]["containers"][0]["image"] = image
    answer = ask(pool(line(AWS + "cpu", "Gte", 4)), node_class(), controller)
    assert answer.pools[0]["model"] == "karpenter-1.5"
    assert "was added in 1.9" in answer.finding("not-in-release")["message"]


def eksctl(*groups):
    return resource("eksctl.io/v1alpha5", "ClusterConfig", "c", None) | {
        "managedNodeGroups": groups
    }


def test_a_managed_group_gives_all_its_types_the_smallest_pod_limit(ask):
    group = {"name": "mixed", "instanceTypes": ["m5.large", "m5.4xlarge"]}
    fits = ask(eksctl(group), workload("1m", "1Mi")).types
    assert {name: fit["replicas"] for name, fit in fits.items()} == {
        "m5.large": 29,
        "m5.4xlarge": 29,
    }


@pytest.mark.parametrize(
    "printed",
    [
        {
            "nodegroup": {
                "nodegroupName": "a",
                "instanceTypes": ["m5.large"],
                "taints": [{"key": "team", "effect": "NO_SCHEDULE"}],
            }
        },
        [{"name": "a", "vmSize": "Standard_D4s_v5", "nodeTaints": ["team=x:NoSchedule"]}],
    ],
)
def test_a_cli_s_output_is_a_pool(printed, ask):
    tolerant = workload(name="tolerant", tolerations=[{"key": "team", "operator": "Exists"}])
    answer = ask(printed, workload(), tolerant)
    assert [(w["name"], w["chosen"]) for w in answer.workloads] == [
        ("app", False),
        ("tolerant", True),
    ]


def test_groups_are_compared_before_they_exist(write, small_sources):
    groups = eksctl(
        {"name": "a", "instanceType": "m5.large", "availabilityZones": ["us-east-1a"]},
        {"name": "b", "instanceType": "m5.large", "availabilityZones": ["us-east-1b"]},
        {"name": "c", "instanceTypes": ["m5.xlarge", "m5.large"]},
    )
    answer = run_json("similar", write("groups.yaml", dump(groups)), sources=small_sources)
    assert [pair["similar"] for pair in answer["pairs"]] == [True, False, False]
    assert "The types of group c differ" in answer["warnings"][0]


def test_a_migration_says_what_it_does_to_workloads(write, small_sources):
    objects = dump(pool(line(TYPE, "In", "m5.4xlarge")), workload("10m", "10Mi"))
    aws, models = small_sources[0], ("--old-model=karpenter", "--new-model=eks-managed")
    answer = run_json("diff", aws, aws, *models, "--manifests", write("all.yaml", objects))
    assert answer["replicas"][0]["types"] == {"m5.4xlarge": [234, 110]}


def test_a_migration_does_not_lose_the_labels_that_the_kubelet_sets(small_sources):
    aws, models = small_sources[0], ("--old-model=eks-managed", "--new-model=karpenter")
    changed = {change["key"] for change in run_json("diff", aws, aws, *models)["changed"]}
    assert "eks.amazonaws.com/capacityType" in changed
    assert not [key for key in changed if "beta.kubernetes.io" in key]


def test_a_label_that_a_migration_drops_takes_one_line(small_sources):
    aws, models = small_sources[0], ("--old-model=karpenter", "--new-model=eks-auto")
    said = run("diff", aws, aws, *models).stdout
    assert said.count("karpenter.k8s.aws/instance-cpu ") == 1


def test_an_aks_node_has_the_gpu_that_the_api_leaves_out():
    """Microsoft's page gives NV24ads_V710_v5 one whole GPU."""
    size = load_catalog(["bundled:azure"], models=["aks"]).find("NV24ads_V710_v5")
    assert str(size.karpenter.allocatable["amd.com/gpu"]) == "1"
