import pytest
from hypothesis import given
from hypothesis import strategies as st

from skuref.cluster.explain.autoscaling import trigger
from tests.support.manifests import TYPE, container, hpa, line, pool, workload

POOL = pool(line(TYPE, "In", "m5.large"))


def test_a_target_above_100_is_a_warning_and_is_not_clamped(ask):
    answer = ask(POOL, workload("100m"), hpa(150))
    (target,) = answer.autoscalers
    assert (target["target_percent"], target["target_cpu"], target["scales_up_from_percent"]) == (
        150,
        "150m",
        166,
    )
    assert (answer.types["m5.large"]["replicas"], answer.types["m5.large"]["sustainable"]) == (
        19,
        12,
    )
    assert "valid" in answer.finding("hpa-above-100")["message"]
    assert {"hpa-overcommitted", "hpa-full-node"} < set(answer.codes)
    assert "error" not in {workload["level"] for workload in answer.findings}


def test_a_usual_target_has_no_findings(ask):
    assert ask(POOL, workload(), hpa(70)).codes == ["node-class-missing"]


@given(st.integers(1, 2**31 - 1), st.sampled_from([0, 0.01, 0.05, 0.1, 0.5]))
def test_the_trigger_is_the_first_utilization_past_the_tolerance(percent, tolerance):
    found = trigger(percent, tolerance)
    assert (found - 1) / percent <= 1 + tolerance < found / percent


def test_the_request_counts_sidecars_but_not_init_containers(ask):
    starters = [
        container("a", cpu="900m"),
        container("b", cpu="200m") | {"restartPolicy": "Always"},
        container("c", cpu="800m"),
    ]
    answer = ask(POOL, workload("500m", initContainers=starters), hpa(100))
    assert answer.workloads[0]["requests"]["cpu"] == "1"
    assert answer.autoscalers[0]["request_cpu"] == "700m"


def test_a_container_metric_counts_that_container_alone(ask):
    metric = {"name": "cpu", "container": "b", "target": {"averageUtilization": 200}}
    app = workload(containers=[container("a", cpu="1"), container("b", cpu="50m")])
    answer = ask(app, hpa(0, metrics=[{"type": "ContainerResource", "containerResource": metric}]))
    assert answer.autoscalers[0]["target_cpu"] == "100m"


def test_no_metric_means_80_percent_and_tolerance_may_be_set(ask):
    (target,) = ask(
        workload(), hpa(0, metrics=None, behavior={"scaleUp": {"tolerance": "0.05"}})
    ).autoscalers
    assert (target["target_percent"], target["scales_up_from_percent"]) == (80, 85)


@pytest.mark.parametrize(
    ("objects", "code", "level"),
    [
        ([workload(limits={"cpu": "165m"}), hpa(150)], "hpa-limit-below-target", "warning"),
        ([workload(containers=[container()]), hpa(50)], "hpa-no-request", "warning"),
        ([hpa(50)], "hpa-no-workload", "note"),
        ([workload(), hpa("${TARGET}")], "placeholder", "warning"),
        *(([workload(), hpa(bad)], "hpa-invalid-target", "error") for bad in (0, 70.5, "70%")),
    ],
)
def test_what_keeps_an_hpa_from_working(ask, objects, code, level):
    assert ask(*objects).finding(code)["level"] == level


def test_a_fragment_with_no_containers_is_not_said_to_lack_a_request(ask):
    assert "hpa-no-request" not in ask(workload(containers=[]), hpa(50)).codes
