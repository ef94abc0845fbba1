"""Expected figures are from real nodes, and from Google's pages on GKE's reservations."""

import json

import pytest

from skuref import load_catalog
from skuref.base.core.errors import InputError
from skuref.base.core.quantity import Quantity
from tests.support.commands import run, run_json
from tests.support.manifests import listing, node

GKE = "cloud.google.com/gke-"


def view(name, model="gke", **settings):
    given = {f"gcp.{key}": value for key, value in settings.items()}
    return load_catalog(["bundled:gcp"], models=[model], settings=given).find(name).corrected


def reserved(resource, name, **options):
    return str(view(name, **options).overhead.kube_reserved[resource])


@pytest.mark.parametrize(
    ("name", "options", "resource", "amount"),
    [
        ("n2-standard-4", {}, "cpu", "80m"),
        ("n2-standard-4", {"max_pods": 111}, "cpu", "480m"),
        ("n2-standard-4", {"threads_per_core": 1}, "cpu", "70m"),
        ("t2d-standard-4", {"threads_per_core": 1}, "cpu", "80m"),
        ("e2-small", {}, "cpu", "1060m"),
        ("e2-medium", {"model": "gke-1.37", "max_pods": 200}, "cpu", "1460m"),
        ("m2-ultramem-416", {}, "cpu", "1110m"),
        ("m2-ultramem-416", {"model": "gke-1.37"}, "cpu", "1"),
        ("f1-micro", {}, "memory", "255Mi"),
        ("e2-medium", {}, "memory", "1019Mi"),
        ("n2-standard-8", {}, "memory", "3606Mi"),
        ("n1-standard-16", {"image_streaming": True}, "memory", "5539Mi"),
        ("n2-standard-8", {"reservations": "gke-1.37"}, "memory", "2150Mi"),
        ("e2-medium", {"model": "gke-1.37"}, "memory", "1019Mi"),
        ("n2-standard-4", {}, "ephemeral-storage", "41Gi"),
        ("n2-standard-4", {"boot_disk_gib": 25}, "ephemeral-storage", "12Gi"),
        ("n2-standard-4", {"boot_disk_gib": 500}, "ephemeral-storage", "100Gi"),
        ("n2-standard-4", {"local_ssd_count": 2}, "ephemeral-storage", "75Gi"),
        ("c3-standard-4-lssd", {}, "ephemeral-storage", "50Gi"),
        ("c3-standard-4-lssd", {"local_ssd_count": 0}, "ephemeral-storage", "41Gi"),
        ("a3-highgpu-8g", {}, "ephemeral-storage", "100Gi"),
    ],
)
def test_reservations(name, options, resource, amount):
    assert reserved(resource, name, **options) == amount


def test_gpus_attach_to_n1_alone():
    options = {"accelerator": "nvidia-tesla-t4", "accelerator_count": 2}
    attached = view("n1-standard-8", **options)
    assert attached.labels[f"{GKE}accelerator"] == ("nvidia-tesla-t4",)
    assert attached.allocatable["nvidia.com/gpu"].value == 2
    assert "nvidia.com/gpu" not in view("n2-standard-8", **options).capacity
    assert view("g2-standard-48", **options).capacity["nvidia.com/gpu"].value == 4
    with pytest.raises(InputError, match=r"needs gcp\.accelerator"):
        view("n1-standard-8", accelerator_count=2)


def test_labels():
    labels = view("c4a-highmem-8-lssd").labels
    assert {key.removeprefix(GKE): labels[key] for key in labels if key.startswith(GKE)} == {
        "boot-disk": ("hyperdisk-balanced",),
        "cpu-scaling-level": ("8",),
        "ephemeral-storage-local-ssd": ("true",),
        "max-pods-per-node": ("110",),
        "memory-gb-scaling-level": ("65",),
        "os-distribution": ("cos",),
        "provisioning": ("standard", "spot", "preemptible"),
    }
    assert labels["beta.kubernetes.io/arch"] == ("arm64",)


def test_karpenters_mistakes_are_not_gkes(bundled):
    member = bundled.find("a2-megagpu-16g")
    assert member.karpenter.capacity["nvidia.com/gpu"].value == 16
    assert member.corrections == ()


def real_nodes(reference):
    return json.loads((reference / "gcp/gke-nodes.json").read_text())


def test_given_their_capacity_real_nodes_match_exactly(reference):
    rows = real_nodes(reference)
    assert len(rows) > 20
    for row in rows:
        catalog = load_catalog(["bundled:gcp"], settings=row["settings"], prices=["none"])
        breakdowns = catalog.computed(row["type"]).corrected.breakdowns
        for resource, text in row["capacity"].items():
            capacity, predicted = Quantity.parse(text), breakdowns[resource]
            assert predicted.allocatable_of(capacity) == Quantity.parse(
                row["allocatable"][resource]
            )
            assert 0.97 * capacity.milli < predicted.capacity.milli <= capacity.milli, row


def as_node(row):
    settings = row["settings"]
    labels = {f"{GKE}nodepool": "pool"}
    if settings.get("gcp.image-streaming"):
        labels[f"{GKE}image-streaming"] = "true"
    made = node(row["type"], 0, "", labels=labels)
    made["status"] = {key: row[key] for key in ("capacity", "allocatable")}
    return made


def test_real_nodes_need_no_settings(reference, write):
    for row in real_nodes(reference):
        report = run_json("nodes", write("node.json", as_node(row)), sources=["bundled:gcp"])
        (of_type,) = report["types"]
        left = [figure for figure in of_type["figures"] if figure["section"] == "allocatable"]
        assert {figure["resource"] for figure in left} == set(row["allocatable"])
        assert {figure["difference"] for figure in left} == {"0"}, row
        assert (of_type["overestimated"], of_type["wrong_labels"]) == (False, [])
        assert (of_type["reservation_rules"], report["safe_overhead"]) == ({"gke-1.36": 1}, [])


def gke_node(name="gke-a", version="v1.33.1-gke.1", left_mib=28_404, cpu=8, **labels):
    labels = {f"{GKE}nodepool": "pool", f"{GKE}cpu-scaling-level": "8", **labels}
    made = node(
        "n2-standard-8", cpu, "32110Mi", name, labels, {"memory": f"{left_mib}Mi"}, pods="110"
    )
    made["status"]["nodeInfo"] = {"kubeletVersion": version}
    return made


def test_a_node_with_one_thread_to_a_core_corrects_nothing(write):
    path = write("nodes.json", gke_node(cpu=4))
    assert load_catalog(["bundled:gcp"], nodes=[path]).find("n2-standard-8").corrections == ()
    assert run_json("nodes", path)["types"][0]["wrong_labels"] == []


@pytest.mark.parametrize(("left_mib", "rule"), [(28_404, "gke-1.36"), (29_860, "gke-1.37")])
def test_on_1_37_what_a_node_holds_back_tells_its_rule(left_mib, rule, write):
    path = write("nodes.json", gke_node(version="v1.37.0-gke.1", left_mib=left_mib))
    assert run_json("nodes", path)["types"][0]["reservation_rules"] == {rule: 1}


def test_spot_nodes_are_priced_as_spot_and_autopilots_not_at_all(write):
    prices = write("prices.csv", "name,region,hour,hourSpot\nn2-standard-8,us-central1,0.4,0.1\n")
    nodes = [gke_node(), gke_node("gke-b", **{f"{GKE}spot": "true"})]
    assert (
        run_json("nodes", write("a.json", listing(*nodes)), "--prices", prices)["hourly"] == "0.5"
    )
    result = run("nodes", write("b.json", gke_node("gk3-c")), "--prices", prices, "--format=json")
    assert json.loads(result.stdout)["hourly"] is None
    assert "skuref does not model GKE Autopilot, which made 1 node." in result.stderr
