from operator import itemgetter

import pytest

from tests.support.commands import run_json
from tests.support.manifests import (
    AWS,
    AZURE,
    TYPE,
    affinity,
    dump,
    line,
    node_class,
    pool,
    workload,
)

NVME = AWS + "local-nvme"


@pytest.mark.parametrize(
    ("cloud", "lines", "level", "code", "fix"),
    [
        ("aws", [line("example.com/tier", "In", "a")], "note", "unknown-key", "filters nothing"),
        (
            "aws",
            [line("kubernetes.io/instance-cpu", "Gt", 2)],
            "warning",
            "wrong-prefix",
            f"key is {AWS}cpu. Use that key.",
        ),
        (
            "aws",
            [line(AZURE + "cpu", "Gt", 2)],
            "warning",
            "wrong-prefix",
            f"key is {AWS}cpu. Use that key.",
        ),
        (
            "aws",
            [line("kubernetes.io/Arch", "In", "arm64")],
            "warning",
            "letter-case",
            "key is kubernetes.io/arch. Use that key.",
        ),
        ("aws", [line(TYPE, "In", "M5.Large")], "warning", "letter-case", "write m5.large"),
        ("aws", [line(TYPE, "in", "m5.large")], "error", "letter-case", "Write In"),
        ("aws", [line(TYPE, "In", "m5.larg")], "warning", "unknown-value", "Did you mean m5.large"),
        ("aws", [line(AWS + "memory", "Lt", 64)], "warning", "wrong-unit", "64 GiB is 65536"),
        ("aws", [line(AWS + "memory", "Gt", "8Gi")], "error", "wrong-unit", "8 GiB is 8192"),
        ("aws", [line(NVME, "In", "true")], "warning", "wrong-unit", "number of GB"),
        (
            "aws",
            [line(AWS + "category", "In", "m5")],
            "warning",
            "value-of-other-key",
            f"{AWS}family",
        ),
        (
            "aws",
            [line(NVME, "Gt", 900), line(NVME, "Lt", 100)],
            "error",
            "contradiction",
            "DoesNotExist",
        ),
        (
            "aws",
            [line(NVME, "Gt", 0), line(NVME, "NotIn", 118)],
            "warning",
            "negative-merge",
            "by family",
        ),
        ("aws", [line(AWS + "size", "NotIn", "metal")], "note", "partial-exclusion", "metal-24xl"),
        ("aws", [line(AWS + "gpu-count", "In", 0)], "warning", "gpu-idiom", "Write DoesNotExist"),
        (
            "azure",
            [line(AZURE + "gpu-count", "DoesNotExist")],
            "warning",
            "gpu-idiom",
            'Write In ["0"]',
        ),
        ("aws", [line("kubernetes.io/hostname", "Exists")], "error", "restricted-key", "Remove it"),
        (
            "aws",
            [line(AWS + "famly", "In", "m5")],
            "error",
            "restricted-key",
            f"Did you mean {AWS}family",
        ),
        (
            "aws",
            [line("karpenter.sh/instance-local-ssd", "Gt", 0)],
            "error",
            "corrected-only-key",
            "skuref list",
        ),
        (
            "aws",
            [line(AWS + "cpu", "Gt", 9000)],
            "error",
            "selects-nothing",
            "Without the requirement on instance-cpu, it would select",
        ),
        ("azure", [line(TYPE, "In", "Standard_B1s")], "error", "selects-nothing", "Standard_B1s: "),
        (
            "aws",
            [line("eks.amazonaws.com/instance-cpu", "Gt", 2)],
            "warning",
            "wrong-prefix",
            AWS + "cpu",
        ),
        ("azure", [line(TYPE, "In", "Harvest_E8s_v3")], "warning", "correction", "by name"),
    ],
)
def test_a_mistake_in_a_pool(ask, cloud, lines, level, code, fix):
    found = ask(pool(*lines, cloud=cloud)).finding(code)
    assert found["level"] == level
    assert fix in found["message"]


def test_a_usual_pool_has_no_errors_or_warnings(ask):
    usual = pool(
        line("kubernetes.io/arch", "In", "amd64"),
        line("kubernetes.io/os", "In", "linux"),
        line("karpenter.sh/capacity-type", "In", "spot", "on-demand"),
        line(AWS + "category", "In", "c", "m"),
        line(AWS + "generation", "Gt", 2),
        labels={"team": "web"},
    )
    assert {
        finding["level"] for finding in ask(usual, workload(nodeSelector={"team": "web"})).findings
    } == {"note"}


def test_a_finding_has_the_line_of_its_requirement(ask):
    text = dump(workload(), pool(line(AWS + "cpu", "Gt", 1), line("example.com/tier", "Exists")))
    found = ask(text=text).finding("unknown-key")
    assert found["file"].endswith("cluster.yaml")
    assert "example.com/tier" in text.splitlines()[found["line"] - 1]


def test_labels_on_the_pool_itself_never_reach_nodes(ask):
    labelled = pool()
    labelled["metadata"]["labels"] = {"team": "web"}
    answer = ask(labelled, workload(nodeSelector={"team": "web"}))
    assert "spec.template.metadata.labels" in answer.finding("misplaced-labels")["message"]
    assert "a label that the pool does not define" in answer.finding("fits-nowhere")["message"]


def test_requirements_in_the_wrong_place(ask):
    found = ask(pool(outer={"requirements": [line(TYPE, "In", "m5.large")]})).finding(
        "misplaced-field"
    )
    assert "Move it to spec.template.spec.requirements" in found["message"]


def test_a_misspelt_field_does_not_pass_for_a_pool_of_everything(ask):
    found = ask(pool(requirments=[line(TYPE, "In", "m5.large")])).finding("unknown-field")
    assert "Write requirements" in found["message"]


def test_pod_affinity_has_no_gte(ask):
    answer = ask(pool(), workload(affinity=affinity([line(AWS + "cpu", "Gte", 4)])))
    assert answer.finding("invalid-operator")["level"] == "error"


def test_what_is_not_evaluated_is_listed(ask):
    spread = workload(
        topologySpreadConstraints=[{"maxSkew": 1, "topologyKey": "topology.kubernetes.io/zone"}],
        volumes=[{"persistentVolumeClaim": {"claimName": "a"}}],
    )
    listed = ask(pool(), spread).not_evaluated
    assert {"topology spread", "volume zones", "live capacity, quotas and reservations"} <= set(
        listed
    )


def test_the_cheapest_type_may_be_of_an_older_generation(write):
    objects = pool(line(TYPE, "In", "m5.xlarge", "d3en.xlarge")), node_class(), workload("1", "1Gi")
    (entry,) = run_json("explain", write("a.yaml", dump(*objects)))["workloads"]
    assert itemgetter("type", "hourly_per_replica")(entry["cheapest"][0]) == ("m5.xlarge", "0.064")
