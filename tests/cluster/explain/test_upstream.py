"""What the makers of nodes document, and what may be newer than skuref."""

import pytest

from tests.support.manifests import TYPE, line, node_class, pool, resource


def test_the_kubelet_overrides_of_aks_apply(explained):
    answer = explained("upstream-aks-kubelet", "pools.json", "api.yaml", status=1)
    assert answer.fitting == []


def test_aks_nodes_have_their_documented_labels_and_zones(explained):
    assert "fits-nowhere" not in explained("upstream-aks-labels", "pools.json", "fit.yaml").codes
    answer = explained("upstream-aks-labels", "pools.json", "zone.yaml", status=1)
    assert "zone In [0] (zone.yaml:10), but the group has no nodes there" in answer.messages


def test_an_aks_pool_of_virtual_machines(explained):
    answer = explained("upstream-aks-virtual-machines", "pools.json", "api.yaml")
    assert answer.selected == ["Standard_D16s_v5"]


def test_bootstrap_sh_fails_on_al2023(explained):
    assert "wrong-bootstrap" in explained("upstream-al2023-bootstrap", "input.yaml").codes


def test_auto_mode_has_its_newest_families(explained):
    families = {
        name.split(".")[0]
        for name in explained("upstream-auto-mode-families", "input.yaml").selected
    }
    assert families == {"c9g", "m9gd"}


def test_a_capacity_block_labels_its_nodes(explained):
    answer = explained("upstream-capacity-block", "input.yaml")
    assert answer.fitting == answer.selected != []


def test_eksctls_selector_takes_a_pattern_and_a_unit(explained):
    answer = explained("upstream-eksctl-selector", "input.yaml")
    assert all(entry["selected"] and "m5.large" not in entry["selected"] for entry in answer.pools)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("kind.yaml", "Write ClusterConfig"),
        ("zero.yaml", "maximum size is 0"),
        ("region.yaml", "sa-east-1 does not offer it"),
    ],
)
def test_a_slip_in_eksctls_file_is_told(explained, file, cause):
    assert cause in explained("upstream-eksctl-slips", file, "api.yaml", status=1).messages


def test_the_fields_of_1_15_are_errors_only_in_an_earlier_release(explained):
    assert "not-in-release" not in explained("upstream-karpenter-1.15", "input.yaml").codes
    old = explained("upstream-karpenter-1.15", "input.yaml", "--model=karpenter-1.14", status=1)
    assert old.codes.count("not-in-release") == 3


def test_a_move_to_auto_mode_lists_the_keys_to_rewrite(explained):
    answer = explained("upstream-model-flag", "input.yaml", "--model=eks-auto")
    assert "as eks.amazonaws.com/instance-family" in answer.finding("other-maker")["message"]


def test_what_may_be_newer_is_no_error_unless_it_is_a_near_miss(explained):
    for file in ("new.yaml", "value.yaml"):
        assert explained("upstream-newer-than-us", file).finding("newer-than-known")
    typo = explained("upstream-newer-than-us", "typo.yaml", status=1)
    assert "Write blockDeviceMappings" in typo.finding("unknown-field")["message"]


@pytest.mark.parametrize(("field", "is_known"), [("warmPool", True), ("coldPool", False)])
def test_a_crd_in_the_input_decides(ask, field, is_known):
    fields = {"warmPool": {"type": "object", "properties": {"size": {"type": "integer"}}}}
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}}
    spec = {
        "group": "karpenter.k8s.aws",
        "names": {"kind": "EC2NodeClass"},
        "versions": [{"name": "v1", "schema": {"openAPIV3Schema": schema}}],
    }
    crd = resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "classes", spec)
    answer = ask(crd, pool(line(TYPE, "In", "m5.large")), node_class(**{field: {"size": 1}}))
    assert ("unknown-field" not in answer.codes) is is_known
