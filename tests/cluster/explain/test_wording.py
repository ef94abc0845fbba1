"""What `explain` says of less common manifests."""

from pathlib import Path

import pytest

from tests.cluster.review.test_ordinary_mistakes import groups
from tests.support.commands import run
from tests.support.manifests import (
    AWS,
    TYPE,
    ZONE,
    dump,
    hpa,
    line,
    node_class,
    pool,
    workload,
)

LARGE = line(TYPE, "In", "m5.large")
TAINT = {"key": "team", "value": "5", "effect": "NoSchedule"}


def eksctl(**group):
    return {
        "apiVersion": "eksctl.io/v1alpha5",
        "kind": "ClusterConfig",
        "metadata": {"name": "demo"},
        "nodeGroups": [{"name": "group", **group}],
    }


def karpenter(release, name="karpenter"):
    controller = workload(name=name)
    controller["spec"]["template"]["spec"]["containers"][0]["image"] = (
        f"karpenter/controller:{release}"
    )
    return controller


def old_reference():
    found = pool(LARGE)
    del found["spec"]["template"]["spec"]["nodeClassRef"]["group"]
    return found


@pytest.mark.parametrize(
    ("objects", "code", "message"),
    [
        ([pool(outer={"replicas": 1, "weight": 5})], "invalid-value", "may have no weight"),
        ([pool(taints=[TAINT, TAINT])], "invalid-value", "team:NoSchedule is given twice"),
        ([old_reference()], "missing-field", "requires spec.template.spec.nodeClassRef.group"),
        ([pool(taints="${TAINTS}")], "placeholder", "taints holds a placeholder"),
        ([eksctl(instanceType="m5.larg")], "unknown-value", "No type is named m5.larg."),
        (
            [eksctl(instanceType="g4ad.xlarge")],
            "not-in-catalog",
            "g4ad.xlarge is not in this catalog",
        ),
        ([eksctl(amiFamily="Ubuntu2404")], "node-class-unknown", "reservations are not modelled"),
        ([pool(line(AWS + "generation", "Gt", 20))], "selects-nothing", "instance-generation"),
        ([pool(), karpenter("1.5.0"), karpenter("1.8.0", "other")], "controller", "disagree"),
        (
            [pool(), karpenter("1.99.0")],
            "controller",
            "This is Karpenter 1.99, but skuref knows 1.0",
        ),
    ],
    ids=range(10),
)
def test_a_finding(objects, code, message, ask):
    assert message in ask(*objects).finding(code)["message"]


@pytest.mark.parametrize(
    ("operator", "value", "replicas"),
    [("Gt", "4", 19), ("Gt", "5", 0), ("Lt", "6", 19), ("Lt", "x", 0)],
)
def test_a_toleration_that_compares(operator, value, replicas, ask):
    toleration = {"key": "team", "operator": operator, "value": value}
    answer = ask(pool(LARGE, taints=[TAINT]), node_class(), workload(tolerations=[toleration]))
    assert answer.replicas("app", "m5.large") == replicas


def test_eksctl_writes_taints_as_a_mapping_too(ask):
    group = eksctl(instanceType="m5.large", taints={"team": "web:NoSchedule"})
    assert "team=web:NoSchedule" in ask(group, workload()).finding("fits-nowhere")["message"]


def test_an_instance_selector_chooses_the_types(ask):
    answer = ask(eksctl(instanceSelector={"vCPUs": 2, "memory": "8GiB"}))
    assert answer.selected == ["g6f.large", "m5.large", "m6i.large", "t3.large"]


def test_auto_modes_built_in_pools(ask):
    config = eksctl() | {
        "nodeGroups": [],
        "autoModeConfig": {"enabled": True, "nodePools": ["system"]},
    }
    assert [each["name"] for each in ask(config).pools] == ["system"]


@pytest.mark.parametrize(
    ("objects", "options", "sentence"),
    [
        ([workload()], [], "It also fits in 1 other cloud."),
        (
            [pool(LARGE, name="a"), pool(LARGE, name="b"), node_class(), workload()],
            [],
            "It also fits 1 other pool, but this one comes first.",
        ),
        (
            [pool(LARGE), node_class(), groups("web"), workload()],
            [],
            "It takes a node group's free room before Karpenter adds a node.",
        ),
        ([pool(line(ZONE, "In", "xx-north-1a"))], [], "Pool pool may select up to"),
        (
            [pool(line(ZONE, "In", "xx-north-1a")), workload()],
            [],
            "may fit in pool pool: the sources do not",
        ),
        (
            [pool(LARGE, taints=[TAINT]), workload()],
            ["--type=m5.large"],
            "Deployment app: the pod does not tolerate",
        ),
        (
            [pool(), workload(nodeSelector={"kubernetes.io/arch": "arm64"})],
            ["--type=m5.large"],
            "Deployment app: The type's kubernetes.io/arch is amd64, but In [arm64] is required.",
        ),
        ([workload(), hpa("${TARGET}")], ["--verbose"], "HPA app has no usable CPU target."),
    ],
    ids=range(8),
)
def test_a_sentence(objects, options, sentence, write, small_sources, cached_catalogs):
    path = write("cluster.yaml", dump(*objects))
    assert sentence in run("explain", path, *options, sources=small_sources, status=None).stdout


def test_what_asks_for_nothing_is_left_to_verbose(write, small_sources, cached_catalogs):
    overdrawn = node_class(kubelet={"systemReserved": {"memory": "9Gi"}})
    objects = pool(line(TYPE, "In", "m5.large", "m5.xlarge")), overdrawn, workload(), hpa(80)
    arguments = "explain", write("cluster.yaml", dump(*objects))
    brief = run(*arguments, sources=small_sources).stdout
    verbose = run(*arguments, "--verbose", sources=small_sources).stdout
    for detail in ("[negative-allocatable]", "HPA app targets 80%", "injected sidecars"):
        assert (detail in brief, detail in verbose) == (False, True)
    assert brief.splitlines()[-3:] == [
        "--verbose shows 2 notes.",
        "",
        "Computed for Karpenter 1.16.",
    ]
    assert "negative-allocatable" in run(*arguments, "--format=json", sources=small_sources).stdout


def test_an_error_is_shown_though_the_notes_of_its_code_are_not(write, small_sources):
    overdrawn = node_class(kubelet={"systemReserved": {"memory": "9Gi"}})
    path = write("cluster.yaml", dump(pool(LARGE), overdrawn))
    assert "[negative-allocatable]" in run("explain", path, sources=small_sources, status=1).stdout


def test_what_these_files_use_and_is_not_evaluated_is_always_said(write, small_sources):
    spread = {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule"}
    spread["labelSelector"] = {}
    objects = pool(LARGE), node_class(), workload(topologySpreadConstraints=[spread])
    printed = run("explain", write("cluster.yaml", dump(*objects)), sources=small_sources).stdout
    assert printed.endswith("Not evaluated: topology spread.\n")


def test_with_no_pool_the_cloud_of_the_terraform_comes_first(write, small_sources):
    folder = Path(write("repo/app.yaml", dump(workload()))).parent
    write("repo/main.tf", 'resource "azurerm_resource_group" "main" {\n  name = "main"\n}\n')
    printed = run("explain", folder, sources=small_sources).stdout
    assert "types of Azure. It also fits in 1 other cloud." in printed
    assert printed.endswith("Computed for Karpenter 1.14 on Azure, Karpenter 1.16 on AWS.\n")


def test_a_review_tells_of_each_kind_of_change(write, small_sources, cached_catalogs):
    def side(name, *objects):
        return write(f"{name}/cluster.yaml", dump(*objects))

    xlarge = line(TYPE, "In", "m5.xlarge")
    before = side(
        "before",
        pool(LARGE, name="a"),
        pool(LARGE, name="b"),
        node_class(),
        workload(),
        workload("3", name="big"),
    )
    reserving = node_class(kubelet={"systemReserved": {"memory": "1Gi"}})
    after = side(
        "after",
        pool(xlarge, name="c", outer={"weight": 9}),
        pool(LARGE, name="b"),
        reserving,
        workload(),
        workload("3", name="big"),
    )
    text = run(
        "explain", after, "--base", before, "--format=markdown", sources=small_sources
    ).stdout
    for sentence in (
        "Deployment app moves from pool b to c.",
        "Deployment big now fits, in pool c.",
        "Pool a is gone. It selected 1 type.",
        "In pool b, allocatable memory is down by 1Gi on 1 type.",
    ):
        assert sentence in text


def test_a_diff_tells_what_a_workload_loses(write, small_sources):
    objects = (
        pool(line(TYPE, "In", "m5.large", "m5.xlarge")),
        node_class(),
        workload(memory="6900Mi"),
    )
    old, new = write("old.json", ""), write("new.json", "")
    run("export", "-o", old, sources=small_sources[:1])
    run("export", "-o", new, "--set=vm-memory-overhead-percent=0.12", sources=small_sources[:1])
    text = run("diff", old, new, "--manifests", write("cluster.yaml", dump(*objects))).stdout
    assert "Deployment app stops fitting on 1 type of pool pool (m5.large); 1 remain" in text
    assert "Deployment app fits fewer replicas on 1 type (m5.xlarge: 2 to 1)." in text
