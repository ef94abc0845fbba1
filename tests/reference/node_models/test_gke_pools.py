"""GKE's node pools, as gcloud and Terraform give them."""

import json

import pytest

from skuref import load_catalog
from tests.support.commands import run, run_json
from tests.support.explaining import Answer
from tests.support.manifests import container, dump, resource, workload

GKE = "cloud.google.com/gke-"


def node_pool(machine_type="n2-standard-4", name="work", config=None, **fields):
    return {"name": name, "config": {"machineType": machine_type, **(config or {})}, **fields}


def cluster(*pools, **fields):
    return {"name": "c", "currentMasterVersion": "1.33.1", "nodePools": list(pools), **fields}


def asking(**limits):
    pod = workload()
    pod["spec"]["template"]["spec"]["containers"] = [container(limits=limits)]
    return pod


@pytest.fixture(scope="module")
def gcp():
    return load_catalog(["bundled:gcp"])


@pytest.fixture
def replicas(ask, gcp):
    return lambda *objects: sum(
        fit["replicas"] for fit in ask(*objects, catalog=gcp).types.values()
    )


ARM = {"nodeSelector": {"kubernetes.io/arch": "arm64"}}
T4 = {"accelerators": [{"acceleratorType": "nvidia-tesla-t4", "acceleratorCount": "2"}]}
SHARED = {
    "gpuPartitionSize": "1g.5gb",
    "gpuSharingConfig": {"maxSharedClientsPerGpu": "3", "gpuSharingStrategy": "TIME_SHARING"},
}
RESERVED = {"reservedResourcesConfig": {"effectiveCpuReservedMillicore": "1000"}}
ONE_GPU = asking(**{"nvidia.com/gpu": 1})
ONE_CPU = workload("1")


@pytest.mark.parametrize(
    ("pool", "pod", "expected"),
    [
        (node_pool(), ONE_CPU, 3),
        (node_pool("n2-custom-6-24576"), ONE_CPU, 5),
        (node_pool("custom-2-4096"), ONE_CPU, 1),
        (node_pool(config={"advancedMachineFeatures": {"threadsPerCore": "1"}}), ONE_CPU, 1),
        (node_pool(maxPodsConstraint={"maxPodsPerNode": "8"}), workload(), 8),
        (node_pool(config={"kubeletConfig": RESERVED}), workload("1100m"), 2),
        (node_pool(config={"diskSizeGb": 50}), asking(**{"ephemeral-storage": "8Gi"}), 2),
        (
            node_pool(config={"bootDisk": {"sizeGb": "200"}}),
            asking(**{"ephemeral-storage": "40Gi"}),
            2,
        ),
        (
            node_pool(config={"ephemeralStorageLocalSsdConfig": {"localSsdCount": 1}}),
            asking(**{"ephemeral-storage": "90Gi"}),
            3,
        ),
        (
            node_pool(config={"linuxNodeConfig": {"hugepages": {"hugepageSize1g": 8}}}),
            workload(memory="2Gi"),
            2,
        ),
        (node_pool("t2a-standard-4"), ONE_CPU, 0),
        (node_pool("t2a-standard-4"), workload("1", **ARM), 3),
        (
            node_pool(
                "t2a-standard-4", config={"taintConfig": {"architectureTaintBehavior": "NONE"}}
            ),
            ONE_CPU,
            3,
        ),
        (node_pool(config={"taints": [{"key": "a", "effect": "NO_SCHEDULE"}]}), ONE_CPU, 0),
        (node_pool("n1-standard-8", config=T4), ONE_GPU, 2),
        (node_pool("n1-standard-8", config=T4), ONE_CPU, 0),
        (cluster(node_pool("n1-standard-8", config=T4)), ONE_CPU, 7),
        (node_pool("a2-highgpu-1g", config={"accelerators": [SHARED]}), ONE_GPU, 21),
        (node_pool("ct5lp-hightpu-4t"), asking(**{"google.com/tpu": 4}), 1),
        (node_pool("ct5lp-hightpu-4t"), ONE_GPU, 0),
        (node_pool(config={"spot": True}), workload("1", nodeSelector={f"{GKE}spot": "true"}), 3),
        (node_pool(), workload("1", nodeSelector={f"{GKE}nodepool": "work"}), 3),
        (node_pool(config={"imageType": "WINDOWS_LTSC_CONTAINERD"}), ONE_CPU, 0),
        (
            node_pool(locations=["us-central1-a"]),
            workload(nodeSelector={"topology.gke.io/zone": "us-central1-b"}),
            0,
        ),
        (cluster(node_pool(), defaultMaxPodsConstraint={"maxPodsPerNode": "16"}), workload(), 16),
        ({"clusters": [cluster(node_pool())]}, ONE_CPU, 3),
    ],
)
def test_how_many_replicas_a_node_holds(pool, pod, expected, replicas):
    assert replicas(pool, pod) == expected


def test_a_label_that_no_pool_has_is_an_error_and_another_pools_name_is_not(ask, gcp):
    def codes(key):
        return ask(node_pool(), workload(nodeSelector={key: "true"}), catalog=gcp).codes

    assert codes(f"{GKE}spot") == ["fits-nowhere"]
    assert codes(f"{GKE}nodepool") == ["runs-elsewhere"]


@pytest.mark.parametrize(
    ("objects", "named"),
    [
        ([cluster(node_pool(), autopilot={"enabled": True})], "GKE Autopilot"),
        ([resource("cloud.google.com/v1", "ComputeClass", "cheap", {})], "a GKE compute class"),
        (
            [cluster(node_pool("e2-medium"), autoscaling={"enableNodeAutoprovisioning": True})],
            "GKE's node auto-provisioning",
        ),
    ],
)
def test_what_is_not_modelled_is_named_and_not_answered(objects, named, ask, gcp):
    answer = ask(*objects, ONE_CPU, catalog=gcp)
    assert named in answer.finding("not-modelled")["message"]
    assert not answer.complete
    assert not answer.chosen
    assert "fits-nowhere" not in answer.codes


def test_a_pod_that_asks_for_a_compute_class_is_not_answered(ask, gcp):
    answer = ask(workload(nodeSelector={"cloud.google.com/compute-class": "Balanced"}), catalog=gcp)
    assert "a GKE compute class, which is not modelled" in answer.messages
    assert (answer.fitting, answer.complete) == ([], False)


@pytest.mark.parametrize("wrapped", [list, lambda clusters: {"clusters": clusters}])
def test_each_cluster_of_a_list_is_answered_by_itself(wrapped, write, cached_catalogs):
    clusters = [
        cluster(node_pool(), name="a", location="us-east1"),
        cluster(node_pool("e2-medium", name="small"), name="b", location="us-east1"),
    ]
    paths = write("clusters.json", wrapped(clusters)), write("app.yaml", dump(ONE_CPU))
    answer = Answer(**run_json("explain", *paths, status=None))
    assert answer.selections == {
        ("a@us-east1", "work"): ["n2-standard-4"],
        ("b@us-east1", "small"): ["e2-medium"],
    }
    assert answer.chosen == ["work"]


def test_a_pod_for_another_architecture_than_a_groups_fits_nowhere(ask, gcp):
    assert ask(node_pool(), workload(**ARM), catalog=gcp).codes == ["fits-nowhere"]


def test_a_pool_is_costed_at_its_size_in_its_region(plan, write):
    table = "name,region,hour,hourSpot\nn2-standard-4,us-central1,0.2,0.1\n"
    table += "n2-standard-4,europe-west4,0.3,0.05\n"
    catalog = load_catalog(["bundled:gcp"], prices=[write("prices.csv", table)])
    scaling = {"enabled": True, "minNodeCount": 2, "maxNodeCount": 5}
    pool = node_pool(locations=["europe-west4-a", "europe-west4-b"], autoscaling=scaling)
    assert plan(pool, catalog=catalog)["hourly"] == "1.2"
    pool["config"]["preemptible"] = True
    assert plan(pool, catalog=catalog)["hourly"] == "0.2"


def test_a_custom_type_is_named_on_a_pools_page_and_quoted_in_prose(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("pools.yaml", dump(node_pool("n2-custom-6-24576"), ONE_CPU))
    write("docs/index.md", "It has `skuref: n2-custom-6-24576 allocatable-cpu`.\n")
    keys = {"sources": ["bundled:gcp"], "manifests": ["pools.yaml"], "pages": "used"}
    write("mkdocs.yml", {"site_name": "s", "theme": "skuref", "plugins": [{"skuref": keys}]})
    run("build", "--out=site")
    text = (tmp_path / "site/pools/work/index.html").read_text()
    assert "n2-custom-6-24576: 5 per node" in " ".join(text.split())
    assert "5.92" in (tmp_path / "site/index.html").read_text()


RESOURCES = """
variable "size" { default = "n2-standard-8" }
resource "google_container_cluster" "main" {
  name                     = "main"
  location                 = "europe-west4"
  remove_default_node_pool = true
  initial_node_count       = 1
}
resource "google_container_node_pool" "work" {
  name              = "work"
  cluster           = google_container_cluster.main.id
  max_pods_per_node = 32
  node_config {
    machine_type = var.size
    advanced_machine_features { threads_per_core = 1 }
  }
}
resource "google_container_node_pool" "batch" {
  name    = "batch"
  cluster = google_container_cluster.main.id
  node_config {
    taint {
      key    = "batch"
      value  = "true"
      effect = "NO_SCHEDULE"
    }
  }
}
"""
MODULE = """
module "gke" {
  source = "terraform-google-modules/kubernetes-engine/google//modules/private-cluster"
  name   = "main"
  region = "europe-west4"
  node_pools = [
    { name = "work", machine_type = "n2-standard-8", threads_per_core = 1 },
    { name = "batch" },
  ]
  node_pools_taints = { batch = [{ key = "batch", value = true, effect = "NO_SCHEDULE" }] }
}
"""


@pytest.mark.parametrize("text", [RESOURCES, MODULE], ids=["resources", "module"])
def test_terraform(text, write, tmp_path, cached_catalogs):
    write("main.tf", text)
    write("app.yaml", dump(workload("500m")))
    answer = Answer(**run_json("explain", tmp_path))
    assert {pool["name"]: pool["selected"] for pool in answer.pools} == {
        "work": ["n2-standard-8"],
        "batch": ["e2-medium"],
    }
    assert answer.replicas("app", "n2-standard-8", "work") == 7
    assert answer.replicas("app", "e2-medium", "batch") == 0
    assert (answer.complete, answer.findings) == (True, [])


@pytest.mark.parametrize(
    ("text", "selected"),
    [
        ('resource "google_container_cluster" "c" { name = "c" }', {"default-pool": ["e2-medium"]}),
        ('resource "google_container_cluster" "c" { enable_autopilot = true }', {"autopilot": []}),
        (MODULE.replace("private-cluster", "beta-autopilot-public-cluster"), {"autopilot": []}),
        (
            MODULE.replace("  name   =", "  initial_node_count = 1\n  name   ="),
            {"work": ["n2-standard-8"], "batch": ["e2-medium"], "default-pool": ["n2-standard-8"]},
        ),
        (
            'variable "v" {\n  type = object({ a = optional(string) })\n  default = {}\n}\n'
            'resource "google_container_node_pool" "p" { version = var.v.a }',
            {"p": ["e2-medium"]},
        ),
    ],
)
def test_a_terraform_cluster_alone(text, selected, write, cached_catalogs):
    answer = run_json("explain", write("main.tf", text))
    assert {pool["name"]: pool["selected"] for pool in answer["pools"]} == selected


@pytest.mark.parametrize(
    ("file", "pods"),
    [
        ("gke-cluster.json", {"default-pool": 110}),
        ("gke-node-pools.json", {"default-pool": 110, "low-pod-per-node-pool": 8}),
        ("gke-node-pools-gpu.json", {"default-pool": 110}),
    ],
)
def test_recorded_pools(file, pods, reference, write):
    pod = write("pod.yaml", dump(workload("1m", "1Mi")))
    answer = json.loads(run("explain", reference / "gcp" / file, pod, "--format=json").stdout)
    fits = {each["pool"]: next(iter(each["types"].values())) for each in answer["workloads"]}
    assert {name: fit["replicas"] for name, fit in fits.items()} == pods
    assert answer["findings"] == []
