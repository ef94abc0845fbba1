import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from skuref import load_catalog
from skuref.cluster.explain.explanation import explain
from skuref.cluster.scheduling.type_providers import CatalogTypes
from skuref.reference.query import columns, conditions, requirements
from tests.support.commands import run
from tests.support.filters import CONDITIONS
from tests.support.manifests import AWS, line, load_cluster


@pytest.fixture(scope="module")
def bundled():
    return load_catalog(models=["karpenter"])


@pytest.fixture(scope="module")
def table(bundled):
    """A function, since Hypothesis prints every argument of a test."""
    rows = columns.rows(bundled, "corrected")
    parts = rows, columns.columns(rows, bundled), CatalogTypes(bundled)
    return lambda: parts


@given(st.lists(st.sampled_from(CONDITIONS), max_size=3))
def test_exported_pools_select_exactly_the_launchable_types_of_the_filter(
    bundled, table, write, where
):
    rows, known, providers = table()
    asked = [conditions.parse(text, known) for text in where]
    chosen = [row.type for row in conditions.matching(rows, asked)]
    found = requirements.selectors(bundled, {item.name for item in chosen}, asked, labelled=True)
    selected = set()
    if found:
        path = write("pools.yaml", requirements.as_node_pools(found))
        explanation = explain(load_cluster([path]), providers)
        selected = {
            name for pool in explanation.pools for name in pool.index.names(pool.selected.sure)
        }
        assert not [finding for finding in explanation.findings if finding.level == "error"]
    assert selected == {item.name for item in chosen if item.launchable}
    assert not {item.operator for pool in found for item in pool.lines} & {"Gte", "Lte"}


def test_local_nvme_without_hard_disks():
    where = ("--where=local-nvme>0", "--format=requirements")
    printed = run("list", *where, sources=["bundled:aws"]).stdout
    assert yaml.safe_load(printed)["requirements"] == [
        line(AWS + "local-nvme", "Gt", 0),
        line(AWS + "category", "NotIn", "d"),
    ]
    assert "This will also allow types that the cloud adds later, even unsuitable ones" in printed


def test_an_empty_set_is_never_printed_as_a_pool_that_selects_all(small_sources):
    result = run("list", "--where=cpu>9000", "--format=requirements", sources=small_sources)
    assert result.stdout == ""
    assert "No type" in result.stderr


def test_a_cloud_whose_model_has_no_node_pools_gets_a_comment(cached_catalogs):
    printed = run("list", "--where=cpu=96", "--format=nodepool").stdout
    assert [pool["metadata"]["name"] for pool in yaml.safe_load_all(printed)] == ["aws", "azure"]
    assert "GKE has no NodePools. Use --model karpenter" in printed
    run("list", "--where=cloud=gcp", "--format=nodepool", status=2)
