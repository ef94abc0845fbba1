"""Every name that docs/python.md promises."""

import copy
import gc
import pickle
import re

import pytest

import skuref
from tests.support.commands import ROOT, run
from tests.support.manifests import dump, node, node_class


def test_the_manual_and_the_package_name_the_same_things():
    table = (ROOT / "docs/python.md").read_text().partition("| Name | Is |")[2]
    cells = re.findall(r"(?m)^\| (`.*?) \|", table)
    named = {name for cell in cells for name in re.findall(r"`(\w+)[`(]", cell)}
    assert named == set(skuref.__all__) - {"__version__"}


def test_each_promised_name_works(small_sources, write):
    catalog = skuref.load_catalog(
        small_sources,
        rules=[write("rules.yaml", "disable: [aws-local-disk-labels]")],
        node_classes=[write("class.yaml", dump(node_class(kubelet={"maxPods": 10})))],
        nodes=[write("nodes.yaml", dump(node("m5.large", 2, "7700Mi")))],
        settings={"azure.network": "kubenet"},
    )
    assert isinstance(catalog, skuref.Catalog)
    assert "M5.large" in catalog and catalog.warnings == []
    assert [source.cloud for source in catalog.sources] == ["aws", "azure"]
    found = catalog.find("m5.large")
    assert found in catalog.types and isinstance(found, skuref.InstanceType)
    assert isinstance(found.karpenter, skuref.View) and found.real_memory.basis == "measured"
    pods = found.karpenter.allocatable["pods"]
    assert str(pods + pods - skuref.Quantity.parse("1")) == "19" and pods < pods + pods
    with pytest.raises(skuref.InputError, match=r"rules.yaml:1"):
        skuref.load_catalog(small_sources, rules=[write("rules.yaml", "rule: []")])
    assert re.fullmatch(r"\d+\.\d+\.\d+", skuref.__version__)


def test_shared_values_cannot_be_changed_but_can_be_copied(small):
    found = small.find("m5.large")
    with pytest.raises(TypeError):
        found.karpenter.overhead.kube_reserved["cpu"] = skuref.Quantity()
    with pytest.raises(AttributeError):
        found.karpenter.capacity["cpu"].milli = 0
    assert pickle.loads(pickle.dumps(found)) == copy.deepcopy(found) == found


def test_a_build_leaves_the_collector_as_it_was(small_sources, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = gc.isenabled(), gc.get_threshold()
    run("build", sources=small_sources[1:])
    assert (gc.isenabled(), gc.get_threshold()) == before
