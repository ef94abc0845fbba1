"""A cost that leaves out attached GPUs or local SSDs is a floor. The prices are made up."""

import pytest

from tests.support.commands import run, run_json
from tests.support.manifests import dump, workload

GPUS = "The cost does not include the attached GPUs."
SSDS = "The cost does not include the attached local SSDs."
V100S = {"accelerators": [{"acceleratorCount": "4", "acceleratorType": "nvidia-tesla-v100"}]}
L4 = {"accelerators": [{"acceleratorCount": "1", "acceleratorType": "nvidia-l4"}]}
SSD = {"ephemeralStorageLocalSsdConfig": {"localSsdCount": 1}}
GKE = "cloud.google.com/gke-"


@pytest.fixture
def priced(write):
    rows = [
        f"{name},us-central1,0.2,0.05,146,73"
        for name in ("n1-standard-4", "g2-standard-4", "c3-standard-4-lssd")
    ]
    table = "\n".join(["name,region,hour,hourSpot,month,month1yCud", *rows, ""])
    return "--source=bundled:gcp", "--prices", write("prices.csv", table)


def pools(name, config):
    pool = {"name": "a", "initialNodeCount": 1, "locations": ["us-central1-a"]}
    return [pool | {"version": "1.31.2-gke.1", "config": {"machineType": name, **config}}]


@pytest.mark.parametrize(
    ("name", "config", "caveats"),
    [
        ("n1-standard-4", {}, []),
        ("n1-standard-4", V100S, [GPUS]),
        ("n1-standard-4", {"guestAccelerator": [{"type": "nvidia-tesla-t4", "count": 0}]}, []),
        ("n1-standard-4", V100S | SSD, [GPUS, SSDS]),
        ("n1-standard-4", {"localSsdCount": 2}, [SSDS]),
        ("n1-standard-4", {"localNvmeSsdBlockConfig": {"localSsdCount": 2}}, [SSDS]),
        ("g2-standard-4", L4, []),
        ("g2-standard-4", L4 | SSD, [SSDS]),
        ("c3-standard-4-lssd", SSD, []),
    ],
)
def test_a_plan_is_a_floor_if_a_pool_attaches_hardware(name, config, caveats, priced, write):
    plan = run_json("plan", write("pools.json", pools(name, config)), *priced)
    assert (plan["hourly"], plan["caveats"]) == ("0.2", caveats)
    assert plan["bound"] == ("lower" if caveats else None)


@pytest.mark.parametrize(
    ("name", "labels", "devices", "caveats"),
    [
        ("n1-standard-4", {}, {}, []),
        ("n1-standard-4", {}, {"nvidia.com/gpu": "4"}, [GPUS]),
        ("n1-standard-4", {f"{GKE}accelerator": "nvidia-tesla-t4"}, {}, [GPUS]),
        ("n1-standard-4", {f"{GKE}local-nvme-ssd": "true"}, {}, [SSDS]),
        ("n1-standard-4", {}, {"ephemeral-storage": "385926528Ki"}, [SSDS]),
        ("g2-standard-4", {f"{GKE}accelerator": "nvidia-l4"}, {"nvidia.com/gpu": "1"}, []),
    ],
)
def test_a_bill_is_a_floor_if_a_node_shows_attached_hardware(
    name, labels, devices, caveats, priced, write
):
    labels = labels | {"node.kubernetes.io/instance-type": name, f"{GKE}nodepool": "a"}
    resources = {"cpu": "4", "memory": "15358000Ki", "pods": "110", **devices}
    node = {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": "a", "labels": labels},
        "status": {"capacity": resources, "allocatable": resources},
    }
    bill = run_json("nodes", write("node.json", node), *priced, status=None)
    assert (bill["hourly"], bill["caveats"]) == ("0.2", caveats)


def test_a_types_price_is_a_floor_where_a_setting_attaches_gpus(priced):
    attaching = (
        "--set=gcp.accelerator=nvidia-tesla-v100",
        "--set=gcp.accelerator-count=4",
        *priced,
    )
    n1, g2 = (run_json("show", n, *attaching)["type"] for n in ("n1-standard-4", "g2-standard-4"))
    assert (n1["price"]["leaves_out"], g2["price"].get("leaves_out")) == (["GPUs"], None)
    gpus = [n1["hardware"][field] for field in ("gpus", "gpu_model", "gpu_memory_gb")]
    assert gpus == [4, "NVIDIA V100", 16]
    assert "on demand: at least $0.2000 an hour" in run("show", "n1-standard-4", *attaching).stdout
    assert "on demand: $0.2000 an hour" in run("show", "n1-standard-4", *priced).stdout
    assert "leaves out attached GPUs" in run("list", "--where=family=n1", *attaching).output


def test_a_commitment_on_google_cloud_is_a_committed_use_discount(priced, write):
    path = write("pools.json", pools("n1-standard-4", {}))
    planned = run("plan", path, "--commitment=1y", *priced).stdout
    assert "$0.1000 an hour, $73.00 a month, under a 1-year committed use discount" in planned
    shown = run("show", "n1-standard-4", *priced).stdout
    assert "1-year committed use discount: $0.1000 an hour" in shown
    assert "savings plan" not in planned + shown


def test_the_cheapest_type_for_a_workload_is_a_floor_too(priced, write):
    app = dump(workload(tolerations=[{"operator": "Exists"}]))
    files = write("pools.json", pools("n1-standard-4", V100S)), write("app.yaml", app)
    assert "at $0.2000 an hour, $146.00 a month, plus its GPUs" in " ".join(
        run("explain", *files, *priced).stdout.split()
    )


def test_a_review_says_that_newly_attached_gpus_are_left_out(priced, write):
    before = write("before/pools.json", pools("n1-standard-4", {}))
    after = write("after/pools.json", pools("n1-standard-4", V100S))
    assert GPUS in run("explain", after, "--base", before, *priced).stdout
