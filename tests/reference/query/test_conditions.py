import pytest
from hypothesis import given
from hypothesis import strategies as st

from skuref import InputError
from skuref.reference.query import columns, conditions
from tests.support.commands import run


@pytest.fixture(scope="module")
def rows(small):
    return columns.rows(small, "corrected")


@pytest.fixture(scope="module")
def known(rows, small):
    return columns.columns(rows, small)


@pytest.mark.parametrize(
    ("where", "names"),
    [
        (["family=M5", "cpu<=4"], "m5.large m5.xlarge"),
        (["family == m5", "memory = 8192Mi, 32"], "m5.large m5.2xlarge"),
        (["family=m5", "allocatable-cpu<3920m"], "m5.large"),
        (["family=t3", "pods<=8"], "t3.nano t3.micro"),
        (["disk=hdd", "!local-nvme", "cpu=4"], "d2.xlarge d3en.xlarge"),
        (["name~harvest", "cpu>8"], "Harvest_E8s_v3"),
        (["cloud=azure", "gpus>1"], "Standard_ND96isr_H100_v5"),
        (["generation>=7", "arch!=amd64"], "c7g.medium"),
        (["cloud=azure", "gpu-model=H100"], "Standard_ND96isr_H100_v5"),
        (["cloud=azure", "gpu-model=nvidia h100,nvidia a10"], "Standard_ND96isr_H100_v5"),
        (["name~NC6s", "retires<2025-10-01", "retires>=2025-09-30"], "Standard_NC6s_v3"),
        (["name~NC6s", "retires<2025-09-30"], ""),
        (["family=m5", "cpu=2", "!retires", "!accelerators", "!gpu-share"], "m5.large"),
    ],
)
def test_filters(rows, known, where, names):
    asked = [conditions.parse(text, known) for text in where]
    assert [row.type.name for row in conditions.matching(rows, asked)] == names.split()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("memroy>4", "Did you mean memory"),
        ("memory>lots", "needs a number in GiB"),
        ("memory>1,024", "no comma"),
        ("cpu>4Gi", "needs a number"),
        ("!cpu=4", "not a condition"),
        ("retires<2028", "needs a date such as"),
        ("retires=2028-02-30", "needs a date such as"),
    ],
)
def test_a_bad_condition_says_why(known, text, message):
    with pytest.raises(InputError, match=message):
        conditions.parse(text, known)


@given(
    st.sampled_from(["cpu", "memory", "name", "zone", "retires", "!", ""]),
    st.text("<>=!~,.019eGim %\n-", max_size=12),
)
def test_any_text_is_refused_or_can_be_evaluated(rows, known, column, rest):
    try:
        condition = conditions.parse(column + rest, known)
    except InputError as error:
        assert repr(column + rest) in str(error) or "no column" in str(error)
    else:
        assert len(conditions.matching(rows, [condition])) <= len(rows)


def test_an_unknown_value_satisfies_nothing_and_is_counted():
    for condition in ("volumes=8", "volumes!=8"):
        result = run(
            "list",
            "--where=cloud=azure",
            "--where",
            condition,
            "--format=names",
            sources=["bundled:azure"],
        )
        assert (result.stdout, result.stderr) == (
            "",
            "Note: 1,163 types are left out because volumes is unknown.\n",
        )


@pytest.mark.parametrize(
    ("where", "held", "left_out"),
    [
        ("memory-per-gpu>=24Gi", "g6.xlarge g5.xlarge", "g4dn.xlarge"),
        ("memory-per-gpu=24GB", "g6.xlarge g5.xlarge", "g4dn.xlarge"),
        ("memory-per-gpu>=24", "g6.xlarge g5.xlarge g2-standard-4", "g4dn.xlarge g6f.4xlarge"),
        ("gpu-model=A10", "Standard_NV36ads_A10_v5", "g5.xlarge p4d.24xlarge"),
        ("gpu-model=NVIDIA RTX PRO Server 6000", "g7e.2xlarge g4-standard-48", "g7.2xlarge"),
        ("gpu-share<1", "g6f.large Standard_NV6ads_A10_v5", "g6.xlarge m5.large"),
        ("gpu-share=0.167", "Standard_NV6ads_A10_v5", "g6f.large"),
        ("gpu-share=1/6", "Standard_NV6ads_A10_v5", "g6f.large"),
        ("accelerators>=4", "inf2.24xlarge ct5lp-hightpu-4t", "inf2.xlarge p5.48xlarge"),
        ("accelerator-model~tpu", "ct5lp-hightpu-4t", "trn1.2xlarge"),
    ],
)
def test_accelerators_are_filtered_alike_on_every_cloud(where, held, left_out):
    listed = set(run("list", "--where", where, "--format=names").stdout.split())
    assert listed >= set(held.split())
    assert listed.isdisjoint(left_out.split())


def test_what_a_node_pool_attaches_counts_in_every_column():
    attached = ("--set=gcp.accelerator=nvidia-tesla-t4", "--set=gcp.local-ssd-count=1")
    where = ("name=n1-standard-4", "gpus=1", "gpu-model=T4", "disk=ssd", "disk-size>375")
    options = (*attached, *(f"--where={text}" for text in where), "--format=names")
    assert run("list", *options, sources=["bundled:gcp"]).stdout == "n1-standard-4\n"


def test_sorting(small_sources):
    options = ("--where=family=t3", "--where=memory<=2", "--sort=-memory", "--format=names")
    assert run("list", *options, sources=small_sources).stdout.split() == [
        "t3.small",
        "t3.micro",
        "t3.nano",
    ]
