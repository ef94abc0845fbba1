"""Microsoft retires the Dsv2 series on 1 May 2028, and has no date for Dsv5."""

import pytest

from tests.support.manifests import TYPE, line, node_class, pool, workload


@pytest.fixture
def told(ask, bundled):
    def findings(*names, cpu="1"):
        objects = pool(line(TYPE, "In", *names), cloud="azure"), node_class("azure"), workload(cpu)
        answer = ask(*objects, catalog=bundled)
        return [(f["level"], f["message"]) for f in answer.findings if f["code"] == "type-retires"]

    return findings


def test_a_pool_whose_every_size_retires_gets_one_warning(told):
    assert told("Standard_DS3_v2") == [
        (
            "warning",
            "Pool pool can launch only types that Azure will retire: Standard_DS3_v2 on "
            "2028-05-01. Allow a newer series.",
        )
    ]


def test_a_named_size_beside_a_current_one_gets_a_note(told):
    assert [level for level, _ in told("Standard_DS3_v2", "Standard_D4s_v5")] == ["note"]


def test_a_workload_that_fits_only_the_retiring_size_gets_a_warning(told):
    warning, _ = told("Standard_DS4_v2", "Standard_D4s_v5", cpu="6")
    assert warning[0] == "warning"
    assert "fits only on types that will be retired: Standard_DS4_v2 on 2028-05-01." in warning[1]


def test_current_sizes_and_wide_pools_get_nothing(told, ask, bundled):
    assert told("Standard_D4s_v5") == []
    wide = ask(pool(cloud="azure"), node_class("azure"), catalog=bundled)
    assert "type-retires" not in wide.codes


def test_a_retired_size_beside_a_current_one_gets_a_note(told):
    assert told("Standard_NC6s_v3", "Standard_D4s_v5") == [
        (
            "note",
            "Pool pool names types that Azure has retired: Standard_NC6s_v3 on 2025-09-30. "
            "Remove them from the list.",
        )
    ]


@pytest.mark.parametrize(
    ("size", "is_current"), [("NC6s_v3", False), ("F4s_v2", False), ("D4s_v5", True)]
)
def test_a_size_with_a_retirement_date_is_not_current(bundled, size, is_current):
    assert bundled.computed(f"Standard_{size}").type.current_generation is is_current
