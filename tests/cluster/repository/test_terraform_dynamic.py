"""A `dynamic` block gives the same pool as the blocks that it stands for."""

import pytest

from skuref.cluster.reading.manifests import Manifests
from skuref.reference.node_models.gke.configuration import Gpus

POOL = """\
variable "pools" {
  default = { work = { taints = { team = "a", tier = null }, gpus = ["nvidia-tesla-t4"] } }
}
resource "google_container_node_pool" "work" {
  for_each   = var.pools
  name       = each.key
  cluster    = "shop"
  location   = "us-east1-b"
  node_count = 1
  %s
}
"""
TYPE = 'machine_type = "n1-standard-4"'


def dynamic(name, collection, *lines, iterator=""):
    head = f"iterator = {iterator}\n" if iterator else ""
    content = "\n".join(lines)
    return f'dynamic "{name}" {{\nfor_each = {collection}\n{head}content {{\n{content}\n}}\n}}'


def taints(collection, key, value, iterator=""):
    lines = (f"key = {key}", f"value = {value}", 'effect = "NO_SCHEDULE"')
    return dynamic("taint", collection, *lines, iterator=iterator)


def node_config(*lines):
    return "\n".join(("node_config {", TYPE, *lines, "}"))


@pytest.fixture
def pool_of(repository):
    def read(body):
        repository.write({"main.tf": POOL % body})
        [cluster] = Manifests(["."]).load()
        [pool] = cluster.pools
        return pool

    return read


OF_MAP = taints("each.value.taints", "taint.key", "taint.value")
STATIC = 'taint {\nkey = "first"\nvalue = "x"\neffect = "NO_SCHEDULE"\n}'


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (node_config(OF_MAP), [("team", "a"), ("tier", "")]),
        (node_config(STATIC, OF_MAP), [("first", "x"), ("team", "a"), ("tier", "")]),
        (dynamic("node_config", "[1]", TYPE, OF_MAP), [("team", "a"), ("tier", "")]),
        (node_config(taints('["a"]', "t.value", '"v${t.key}"', "t")), [("a", "v0")]),
        (node_config(taints('toset(["a"])', "each.key", "each.value", "each")), [("a", "a")]),
        (node_config(taints('lookup(each.value, "none", [])', "taint.key", "taint.value")), []),
    ],
    ids=["a map", "beside a block", "in another", "a list", "a set", "nothing"],
)
def test_each_element_makes_a_block(pool_of, body, expected):
    assert [(taint.key, taint.value) for taint in pool_of(body).taints] == expected


def test_an_unknown_collection_leaves_the_blocks_unknown(pool_of):
    body = node_config(STATIC, taints("data.a.b.taints", "taint.key", "taint.value"))
    assert pool_of(body).taints is None


def test_a_block_inside_the_content_is_read(pool_of):
    sharing = 'gpu_sharing_strategy = "TIME_SHARING"\nmax_shared_clients_per_gpu = 4'
    lines = ("type = guest_accelerator.value", "count = 2", f"gpu_sharing_config {{\n{sharing}\n}}")
    pool = pool_of(node_config(dynamic("guest_accelerator", "each.value.gpus", *lines)))
    assert pool.group.chosen["gpus"] == Gpus("nvidia-tesla-t4", 2, 4)
