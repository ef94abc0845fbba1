import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from skuref.cluster.explain import explain, read_cluster
from skuref.cluster.shelves import CatalogShelves
from skuref.tables import columns, conditions, selector
from tests.support.commands import run
from tests.support.filters import CONDITIONS
from tests.support.manifests import AWS, line


@pytest.fixture(scope="module")
def table(bundled):
    rows = columns.rows(bundled, "corrected")
    return rows, columns.columns(rows), CatalogShelves(bundled)


@given(st.lists(st.sampled_from(CONDITIONS), max_size=3))
def test_exported_pools_select_exactly_the_launchable_types_of_the_filter(
    bundled, table, write, where
):
    rows, known, shelves = table
    asked = [conditions.parse(text, known) for text in where]
    chosen = [row.type for row in conditions.matching(rows, asked)]
    found = selector.selectors(bundled.types, {each.name for each in chosen}, asked)
    selected = set()
    if found:
        path = write("pools.yaml", "---\n".join(each.as_node_pool() for each in found))
        explanation = explain(read_cluster([path]), shelves)
        selected = {
            name for pool in explanation.pools for name in pool.index.names(pool.match.sure)
        }
        assert not [each for each in explanation.findings if each.level == "error"]
    assert selected == {each.name for each in chosen if each.launchable}
    assert not {each.operator for pool in found for each in pool.lines} & {"Gte", "Lte"}


def test_local_nvme_without_hard_disks():
    where = ("--where=local-nvme>0", "--format=requirements")
    printed = run("list", *where, sources=["bundled:aws"]).stdout
    assert yaml.safe_load(printed)["requirements"] == [
        line(AWS + "local-nvme", "Gt", 0),
        line(AWS + "category", "NotIn", "d"),
    ]
    assert "A NotIn list lets in types that appear later" in printed


def test_an_empty_set_is_never_printed_as_a_pool_that_selects_all(small_sources):
    result = run("list", "--where=cpu>9000", "--format=requirements", sources=small_sources)
    assert result.stdout == ""
    assert "No type" in result.stderr
