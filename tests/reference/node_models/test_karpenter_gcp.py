"""Expected figures are from the source and the tests of the provider's release v0.5.0.

Those of later releases are from its MIGRATION.md, docs/local-ssd.md and pkg/utils/localssd.
"""

import json

import pytest

from skuref import load_catalog
from skuref.base.core.quantity import GIB, MIB, Quantity
from tests.support.manifests import (
    CAPACITY,
    GCP,
    TYPE,
    container,
    dump,
    line,
    node_class,
    pool,
    resource,
    workload,
)
from tests.support.planning import launched
from tests.support.records import machine_type


@pytest.fixture(scope="module")
def karpenter():
    return load_catalog(["bundled:gcp"], models=["karpenter-0.5"])


@pytest.fixture
def compute(write):
    def view(record, share=None, model="karpenter-0.5", **spec):
        catalog = load_catalog(
            [write("types.json", [record])],
            models=[model],
            node_classes=[write("class.yaml", dump(node_class("gcp", **spec)))],
            settings={} if share is None else {"vm-memory-overhead-percent": share},
        )
        return catalog.find(record["name"]).karpenter

    return view


def test_a_type_in_full(karpenter):
    view = karpenter.find("n2-standard-4").karpenter
    assert view.capacity["memory"].value == 16 * GIB - 1_116_691_496
    assert {name: str(n) for name, n in view.overhead.kube_reserved.items()} == {
        "cpu": "80m",
        "memory": "2662Mi",
        "ephemeral-storage": "41Gi",
    }
    assert (str(view.allocatable["cpu"]), str(view.allocatable["ephemeral-storage"])) == (
        "3820m",
        "49Gi",
    )


@pytest.mark.parametrize(
    ("name", "key", "believed", "real"),
    [
        ("a2-megagpu-16g", "nvidia.com/gpu", "1", "16"),
        ("a2-megagpu-16g", f"{GCP}gpu-count", "1", "16"),
        ("g2-standard-4", "nvidia.com/gpu", "1", "1"),
        ("ct5lp-hightpu-4t", "nvidia.com/gpu", "1", None),
        ("c4d-highmem-8-lssd", "ephemeral-storage", "2250Gi", "375Gi"),
        ("c4-standard-288-lssd-metal", f"{GCP}size", "lssd", "288"),
    ],
)
def test_quirks_are_kept_and_corrected(name, key, believed, real, karpenter):
    def value(view):
        return str(view.capacity[key]) if key in view.capacity else view.labels.get(key, [None])[0]

    member = karpenter.find(name)
    assert (value(member.karpenter), value(member.corrected)) == (believed, real)
    assert bool(member.fixes) == (believed != real)


def test_what_it_never_launches(karpenter):
    names = ("n2-standard-4", "ct6e-standard-1t", "n2-custom-4-8192", "a4-highgpu-8g")
    assert [karpenter.find(name).launchable for name in names] == [True, False, False, None]


def test_a_node_class(compute):
    kubelet = {
        "maxPods": 64,
        "podsPerCore": 8,
        "systemReserved": {"cpu": "1"},
        "evictionHard": {"memory.available": "5%"},
    }
    record = machine_type("c3-standard-4-lssd", bundledLocalSsds={"partitionCount": 1})
    view = compute(record, 0, kubeletConfiguration=kubelet, disks=[{"boot": True, "sizeGiB": 25}])
    assert {name: amount.milli for name, amount in view.allocatable.items()} == {
        "cpu": 4000 - 80 - 1100,
        "memory": (16 * GIB - 2662 * MIB - 858_993_460) * 1000,
        "ephemeral-storage": (25 - 13 - 2) * GIB * 1000,
        "pods": 32_000,
    }


@pytest.fixture
def expected(reference):
    return json.loads((reference / "gcp/karpenter-expected.json").read_text())


def test_the_providers_labels(expected, compute):
    disks = [case | {"record": machine_type(case["type"])} for case in expected["disk_type_labels"]]
    for case in (*expected["labels"], *disks):
        labels = compute(case["record"]).labels
        assert {key: labels[key][0] for key in case["labels"]} == case["labels"]
        assert not labels.keys() & case["absent"]


def test_the_providers_reservations(expected, compute):
    for case in expected["kube_reserved_cpu"]:
        overhead = compute(machine_type(case["type"], case["millicores"] // 1000)).overhead
        assert overhead.kube_reserved["cpu"].milli == case["reserved_millicores"]
        assert overhead.system_reserved["cpu"].milli == expected["system_reserved_millicores"]
    for case in expected["kube_reserved_memory"]:
        overhead = compute(machine_type(mib=case["memory_mib"])).overhead
        assert overhead.kube_reserved["memory"].value == case["reserved_mib"] * MIB
        assert overhead.eviction["memory"].value == expected["eviction_memory_mib"] * MIB
    for case in expected["overrides"]:
        overhead = compute(machine_type(case["type"]), kubeletConfiguration=case["given"]).overhead
        found = {"systemReserved": overhead.system_reserved, "kubeReserved": overhead.kube_reserved}
        for section, amounts in case["expected"].items():
            assert {name: str(found[section][name]) for name in amounts} == amounts
    for case in expected["eviction"]:
        mib = Quantity.parse(case["capacity"]["memory"]).value // MIB
        eviction = compute(
            machine_type(mib=mib), 0, kubeletConfiguration=case["given"]
        ).overhead.eviction
        assert eviction["memory"].value == case["memory_bytes"]
        assert eviction["ephemeral-storage"].value == case["storage_bytes"]


def test_the_providers_storage_and_pods(expected, compute):
    for case in expected["storage"]:
        ssds = [{"category": "local-ssd", "sizeGiB": 375}] * case["ssd_count"]
        disks = [{"boot": True, "sizeGiB": case["boot_gib"]}, *ssds]
        overhead = compute(machine_type(), disks=disks).overhead
        assert overhead.eviction["ephemeral-storage"].value == case["eviction_gib"] * GIB
        assert overhead.kube_reserved["ephemeral-storage"].value == case["reserved_gib"] * GIB
    for case in expected["bundled_ssd"]:
        record = machine_type(case["type"], bundledLocalSsds={"partitionCount": case["partitions"]})
        assert (
            compute(record).capacity["ephemeral-storage"].value == (case["total_gib"] or 100) * GIB
        )
    for case in expected["pods"]:
        kubelet = {"maxPods": case["max_pods"], "podsPerCore": case["pods_per_core"]}
        view = compute(machine_type(cpus=case["cpus"]), kubeletConfiguration=kubelet)
        assert view.capacity["pods"].value == case["pods"]


def test_each_disk_type_label_agrees_with_the_providers_table(reference, karpenter):
    table = json.loads((reference / "gcp/karpenter-disk-types.json").read_text())
    for member in karpenter.types:
        for key, values in karpenter.computed(member.name).karpenter.labels.items():
            if key.startswith("disk-type") and values is not None:
                taken = table.get(member.family, ())
                assert bool(values) == (key.partition("/")[2] in taken), (member.name, key)


def gpus(number):
    pod = workload()
    pod["spec"]["template"]["spec"]["containers"] = [container(limits={"nvidia.com/gpu": number})]
    return pod


def test_a_pod_with_two_gpus_gets_no_node_and_is_told_why(ask, bundled):
    objects = (pool(line(f"{GCP}family", "In", "g2"), cloud="gcp"), node_class("gcp"))
    answer = ask(*objects, gpus(2), catalog=bundled)
    assert "Karpenter counts only one GPU on any type" in answer.finding("fits-nowhere")["message"]
    assert answer.finding("correction")["rule"] == "gcp-karpenter-gpu-count"


def test_what_the_provider_ignores_or_cannot_launch_is_reported(ask, karpenter):
    disks = [{"category": "local-ssd", "sizeGiB": 375}]
    overlay = resource("karpenter.sh/v1alpha1", "NodeOverlay", "more", {"price": "1"})
    objects = (pool(line(TYPE, "In", "n2-standard-4"), cloud="gcp"), node_class("gcp", disks=disks))
    assert sorted(ask(*objects, overlay, catalog=karpenter).codes) == [
        "overlay-refused",
        "wrong-volume",
    ]


def test_spot_wins_wherever_it_is_allowed(plan, write):
    table = "name,region,hour,hourSpot\ne2-standard-4,us-central1,0.1,0.1\n"
    table += "n2-standard-4,us-central1,0.2,0.15\n"
    catalog = load_catalog(["bundled:gcp"], prices=[write("prices.csv", table)])

    def planned(*kinds):
        lines = (line(TYPE, "In", "e2-standard-4", "n2-standard-4"), line(CAPACITY, "In", *kinds))
        return plan(pool(*lines, cloud="gcp"), node_class("gcp"), workload(), catalog=catalog)

    assert launched(planned("on-demand", "spot")) == [("n2-standard-4", 1)]
    assert planned("on-demand")["hourly"] == "0.1"


SSDS = f"{GCP}local-ssd-count"
CONTROLLER = ("note", "controller", 1)


def controller(release, image="public.ecr.aws/cloudpilotai/gcp/karpenter"):
    containers = [{"name": "karpenter", "image": f"{image}:v{release}.0"}]
    return workload(name="karpenter", containers=containers)


def test_balanced_is_not_in_the_first_release(explained):
    answer = explained("karpenter-gcp-balanced", ".", status=1)
    assert answer.told == [("error", "not-in-release", 11), CONTROLLER]
    assert "Balanced was added in 0.6" in answer.messages
    assert explained("karpenter-gcp-balanced", "input.yaml", "--model=karpenter-0.6").told == []


def test_the_category_label_is_removed(explained):
    answer = explained("karpenter-gcp-category", ".", status=1)
    assert answer.told == [("error", "removed-key", 15), CONTROLLER]
    earlier = explained("karpenter-gcp-category", "input.yaml", "--model=karpenter-0.5")
    assert earlier.told == []
    assert {name[0] for name in earlier.selected} == {"n"}


def test_several_pod_ranges_are_valid(explained):
    assert explained("karpenter-gcp-pod-ranges", ".").told == [CONTROLLER]
    earlier = explained("karpenter-gcp-pod-ranges", "input.yaml", "--model=karpenter-0.6", status=1)
    assert earlier.codes == ["not-in-release"]


def test_raw_ssds_leave_pods_on_the_boot_disk(explained):
    answer = explained("karpenter-gcp-raw-block", ".", status=1)
    assert answer.told == [("error", "fits-nowhere", 19), CONTROLLER]
    assert answer.types["c3-standard-8-lssd"]["short"] == {"ephemeral-storage": "251Gi"}
    earlier = explained("karpenter-gcp-raw-block", "input.yaml", "--model=karpenter-0.5")
    assert earlier.replicas("api", "c3-standard-8-lssd") == (750 - 75 - 75) // 300


def test_a_pod_chooses_its_ssds(explained):
    """Four SSDs hold 1500 GiB, less 100 reserved and 150 for eviction: one pod of 700."""
    answer = explained("karpenter-gcp-local-ssd", ".")
    # The controller's own pod chooses no count, so this pool launches nothing for it.
    assert answer.told == [CONTROLLER, ("note", "runs-elsewhere", 1)]
    assert answer.replicas("api", "n2d-standard-8") == 1


def scratch(count, storage, **options):
    containers = [container(cpu="100m", **{"ephemeral-storage": storage})]
    return workload(containers=containers, nodeSelector={SSDS: count} if count else {}, **options)


@pytest.mark.parametrize(
    ("in_pool", "in_pod", "replicas"),
    [
        ((), None, 49 // 40),
        ((), "4", 0),
        (("Exists",), None, 0),
        (("Exists",), "0", 49 // 40),
        (("Exists",), "3", 0),
        (("Gt", "0"), "1", (375 - 50 - 37) // 40),
        (("In", "2"), None, (750 - 75 - 75) // 40),
        (("In", "2", "4"), None, 0),
        (("In", "2", "4"), "4", (1500 - 100 - 150) // 40),
    ],
)
def test_a_launch_needs_one_count(in_pool, in_pod, replicas, ask, bundled):
    """Source: the provider's pkg/cloudprovider/localssd_exact_count_test.go"""
    lines = [line(TYPE, "In", "n2d-standard-8")]
    if in_pool:
        lines.append(line(SSDS, *in_pool))
    objects = (pool(*lines, cloud="gcp"), node_class("gcp", localSsdMode="Ephemeral"))
    answer = ask(*objects, scratch(in_pod, "40Gi"), catalog=bundled)
    assert answer.replicas("app", "n2d-standard-8") == replicas
    assert ("fits-nowhere" in answer.codes) == (replicas == 0)


def test_a_plan_packs_by_the_chosen_ssds(plan, write):
    table = "name,region,hour,hourSpot\nn2d-standard-8,us-central1,0.3,0.1\n"
    catalog = load_catalog(["bundled:gcp"], prices=[write("prices.csv", table)])
    lines = (line(TYPE, "In", "n2d-standard-8"), line(SSDS, "Exists"))
    objects = (pool(*lines, cloud="gcp"), node_class("gcp", localSsdMode="Ephemeral"))
    planned = plan(*objects, scratch("4", "600Gi", replicas=3), catalog=catalog)
    assert sorted(node["pods"]["app"] for node in planned["nodes"]) == [1, 2]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("n1-standard-96", "0 1 2 3 4 5 6 7 8 16 24"),
        ("n2-standard-8", "0 1 2 4 8 16 24"),
        ("n2-standard-16", "0 2 4 8 16 24"),
        ("n2-standard-80", "0 8 16 24"),
        ("n2-standard-96", "0 16 24"),
        ("n2d-standard-16", "0 1 2 4 8 16 24"),
        ("n2d-standard-64", "0 4 8 16 24"),
        ("c2-standard-30", "0 4 8"),
        ("c2d-standard-112", "0 8"),
        ("c3-standard-8-lssd", "2"),
        ("e2-standard-4", "0"),
    ],
)
def test_the_numbers_of_ssds(name, counts, newest):
    assert set(newest.find(name).karpenter.labels[SSDS]) == set(counts.split())


@pytest.fixture(scope="module")
def newest():
    return load_catalog(["bundled:gcp"], models=["karpenter"])


@pytest.mark.parametrize(
    ("name", "partitions", "mode", "gib"),
    [
        ("c3-standard-8-lssd", 2, "RawBlock", 50),
        ("c3-standard-8-lssd", 2, "Ephemeral", 750),
        ("c4d-highmem-8-lssd", 1, "Ephemeral", 375),
        ("z3-highmem-8-highlssd", 1, "Ephemeral", 3000),
        ("e2-standard-4", 0, "Ephemeral", 50),
    ],
)
def test_the_mode_decides_which_disk_holds_pods_storage(name, partitions, mode, gib, compute):
    record = machine_type(name, bundledLocalSsds={"partitionCount": partitions})
    disks = [{"boot": True, "sizeGiB": 50}]
    view = compute(record, model="karpenter", localSsdMode=mode, disks=disks)
    assert view.capacity["ephemeral-storage"].value == gib * GIB


@pytest.mark.parametrize(
    ("release", "spec", "found"),
    [
        ("0.6", {"disks": [{"category": "local-ssd", "sizeGiB": 375}]}, ["wrong-volume"]),
        ("0.7", {"disks": [{"category": "local-ssd", "sizeGiB": 375}]}, ["invalid-value"]),
        ("0.6", {"localSsdMode": "Ephemeral"}, ["not-in-release"]),
        ("0.7", {"localSsdMode": "ephemeral"}, ["invalid-value"]),
        ("0.7", {"subnetRangeName": "a", "subnetRangeNames": ["b"]}, ["invalid-value"]),
        ("0.7", {"linuxNodeConfig": {"hugepages": {"hugepageSize2m": 512}}}, []),
        ("0.5", {"gvnic": {"enabled": True}}, ["unknown-field"]),
        ("0.7", {"gvnic": {"enabled": True}}, ["newer-than-known"]),
    ],
)
def test_each_release_has_its_own_fields(release, spec, found, ask, bundled):
    objects = (pool(line(TYPE, "In", "n2-standard-4"), cloud="gcp"), node_class("gcp", **spec))
    answer = ask(*objects, controller(release), catalog=bundled)
    assert [code for code in answer.codes if code != "controller"] == found


@pytest.mark.parametrize(("release", "answered"), [("0.4", "0.5"), ("0.8", "0.7")])
def test_a_release_without_a_model_gets_the_nearest(release, answered, ask, bundled):
    deployment = controller(release, "ghcr.io/karpenter-gcp/karpenter-provider-gcp")
    objects = (pool(line(TYPE, "In", "n2-standard-4"), cloud="gcp"), node_class("gcp"))
    finding = ask(*objects, deployment, catalog=bundled).finding("controller")
    assert finding["level"] == "warning"
    assert finding["message"].endswith(f"The answer is for Karpenter GCP {answered}.")


def test_a_pod_that_selects_a_removed_label_is_told(ask, bundled):
    pod = workload(nodeSelector={f"{GCP}category": "n"})
    assert "removed-key" in ask(pool(cloud="gcp"), node_class("gcp"), pod, catalog=bundled).codes


def test_an_overlay_adds_huge_pages(ask, bundled):
    spec = {"requirements": [], "capacity": {"hugepages-2Mi": "4Gi"}}
    overlay = resource("karpenter.sh/v1alpha1", "NodeOverlay", "pages", spec)
    objects = (pool(line(TYPE, "In", "n2-standard-4"), cloud="gcp"), node_class("gcp"), overlay)
    answer = ask(*objects, workload(limits={"hugepages-2Mi": "1Gi"}), catalog=bundled)
    assert answer.replicas("app", "n2-standard-4") == 4
