"""What `explain` says of Karpenter's releases, and of objects that an API server refuses."""

import json
from pathlib import Path

import pytest

import skuref
from tests.support.manifests import node_class, pool

REFUSALS = {
    *("invalid-value", "letter-case", "min-values", "misplaced-field", "missing-field"),
    *("restricted-key", "unknown-field", "unquoted-value", "unreadable", "wrong-unit"),
}


def test_the_recorded_verdicts_of_an_api_server(reference, ask, small_sources):
    catalog = skuref.load_catalog(small_sources[:1], models=["karpenter-1.14"])
    disagreements = []
    for verdict in json.loads((reference / "api-server/verdicts.json").read_text()):
        if verdict["rejected"] and not verdict["bears_on_answers"]:
            continue
        trial = verdict["object"] | {"metadata": {"name": "default"}}
        other = node_class() if trial["kind"] == "NodePool" else pool()
        try:
            findings = ask(trial, other, catalog=catalog).findings
            told = {found["code"] for found in findings if found["level"] != "note"}
        except skuref.InputError:
            told = {"unreadable"}
        agrees = told & REFUSALS if verdict["rejected"] else told <= {"correction"}
        if not agrees:
            disagreements.append((verdict["change"], told))
    assert disagreements == []


def budget(**fields):
    return pool(outer={"disruption": {"consolidateAfter": "0s", "budgets": [fields]}})


@pytest.mark.parametrize(
    ("objects", "level", "message"),
    [
        (
            [budget(nodes="0", schedule="@daily")],
            "warning",
            "requires spec.disruption.budgets[0].duration.",
        ),
        (
            [budget(nodes=1)],
            "warning",
            "needs a string for this value of spec.disruption.budgets[0].nodes.",
        ),
        ([pool(outer={"weight": "10"})], "warning", "takes only a number for spec.weight."),
        (
            [pool(), node_class(amiSelectorTerms=[{"alias": "al2023@latest"}, {"id": "ami-1"}])],
            "error",
            "rejects an alias together with any other image selector.",
        ),
        (
            [pool(), node_class(amiSelectorTerms=[{"alias": "al2@latest"}], amiFamily="AL2023")],
            "error",
            "rejects amiFamily AL2023 with an alias of AL2.",
        ),
        (
            [pool(), node_class(blockDeviceMappings=[{"ebs": {"volumeType": "gp3"}}])],
            "error",
            "rejects a volume that has neither volumeSize nor snapshotID.",
        ),
        (
            [pool(), node_class(kubelet={"evictionSoft": {"memory.available": "5%"}})],
            "error",
            "rejects a signal in evictionSoft that evictionSoftGracePeriod lacks.",
        ),
    ],
)
def test_a_refusal(ask, objects, level, message):
    """Source: aws/karpenter-provider-aws 1.14, pkg/apis/crds"""
    (found,) = (finding for finding in ask(*objects).findings if finding["code"] in REFUSALS)
    assert found["level"] == level
    assert found["message"].startswith(f"The API server {message}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["report-azure-linux-arm-image", "input.yaml"],
            "1.7, but skuref knows no such release on this cloud. The answer is for Karpenter 1.14",
        ),
        (
            ["report-azure-zone-zero-before-1.12", "input.yaml", "--source", "skus.json"],
            "1.5, but skuref knows no such release on this cloud. The answer is for Karpenter 1.14",
        ),
        (
            ["report-gcp-n4a-taken-for-amd64", "input.yaml"],
            "0.2, but skuref knows 0.5 to 0.7. The answer is for Karpenter GCP 0.5",
        ),
    ],
)
def test_a_release_without_a_model_gets_a_warning(explained, arguments, message):
    found = explained(*arguments).finding("controller")
    assert (found["level"], found["message"]) == ("warning", f"This is Karpenter {message}.")


def test_numbers_in_json_need_no_other_quoting(ask, write):
    sound = budget(nodes="1")
    sound["spec"] |= {"weight": 10, "limits": {"cpu": "100.5", "nodes": 9}}
    assert not REFUSALS & set(ask(path=write("pool.json", sound)).codes)


def test_azures_modelled_release_gets_no_warning(ask, in_fault):
    in_fault("report-azure-linux-arm-image")
    text = Path("input.yaml").read_text().replace("1.7.1", "1.14.2")
    found = ask(text=text).finding("controller")
    assert found["level"] == "note"
    assert "takes release 1.14" in found["message"]


@pytest.mark.parametrize(("release", "is_required"), [("1.14", True), ("1.15", False)])
def test_consolidate_after_has_a_default_from_1_15(explained, release, is_required):
    """Source: cloudpilot-ai/karpenter-provider-gcp, MIGRATION.md at c3b32685"""
    answer = explained("upstream-consolidate-after-optional", ".", f"--model=karpenter-{release}")
    assert answer.told == [("warning", "missing-field", 14)] * is_required


def test_a_pod_whose_resize_is_infeasible_counts_with_its_status(planned):
    """Source: kubernetes/component-helpers, resource/helpers.go (determineContainerReqs)"""
    answer = planned("upstream-resize-infeasible", file=".")
    assert (answer["nodes"], answer["pending"]) == ([], [])
    assert [node["pods"] for node in answer["running"]] == [{"api": 1, "db": 1}]
