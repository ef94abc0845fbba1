"""Why users' pods were Pending, each rebuilt in a folder of tests/faults."""

import re

from tests.support.planning import launched, pending


def test_a_gpu_of_another_maker(explained, july_recording):
    answer = explained("report-amd-gpu", "input.yaml", f"--source={july_recording}", status=1)
    assert "amd.com/gpu" in answer.finding("fits-nowhere")["message"]


def test_auto_mode_mounts_only_its_own_drivers_volumes(explained):
    answer = explained("report-auto-mode-other-driver", "input.yaml", status=1)
    assert "needs the driver ebs.csi.aws.com" in answer.finding("fits-nowhere")["message"]


def test_a_bare_number_is_no_zone_of_azures(explained, planned):
    """Source: https://github.com/Azure/karpenter-provider-azure/issues/800"""
    answer = explained("report-azure-bare-zone-numbers", "input.yaml", status=1)
    assert answer.selected == []
    assert "as eastus-1 does" in answer.finding("unknown-value")["message"]
    assert planned("report-azure-bare-zone-numbers", status=1)["nodes"] == []


def test_a_plan_tells_a_gap_in_the_catalog_from_an_empty_pool(planned):
    """Source: https://github.com/Azure/karpenter-provider-azure/issues/1364"""
    (waiting,) = planned("report-azure-rtx", status=1)["pending"]
    assert "is not in this catalog, but may exist" in waiting["because"]


def test_a_custom_image_reserves_for_every_address(explained):
    answer = explained("report-custom-image-reservation", "input.yaml", status=1)
    message = answer.finding("fits-nowhere")["message"]
    assert "short by 3547Mi" in message
    assert "8362Mi on this type, because its network interfaces allow 737 pods" in message


def test_an_old_release_counts_a_daemon_set_on_every_type(explained):
    answer = explained("report-daemon-sets-by-type", "input.yaml")
    assert re.search(
        "agent-large does not run on m6i.xlarge.* on every type of pool general", answer.messages
    )


def test_one_type_caps_a_groups_pods(explained):
    answer = explained("report-group-takes-least-pods", "input.yaml")
    assert (
        "10 pods, because d3en.xlarge holds no more" in answer.finding("group-pod-limit")["message"]
    )


def test_a_type_needs_an_image_of_its_architecture(explained, planned):
    """Source: https://github.com/aws/karpenter-provider-aws/issues/7211"""
    folder = "report-image-of-other-architecture"
    answer = explained(folder, "input.yaml", status=1)
    assert "has images only for amd64" in answer.finding("selects-nothing")["message"]
    assert [name for name, _ in launched(planned(folder, file="mixed.yaml"))] == ["m6i.xlarge"]


def test_max_pods_expression_sets_the_reservation(explained):
    answer = explained("report-max-pods-expression", "input.yaml", status=1)
    assert "7647Mi, for 672 pods" in answer.finding("group-pod-limit")["message"]
    assert "reservations alone" in answer.finding("fits-nowhere")["message"]


def test_a_reservation_that_no_term_selects(explained):
    answer = explained("report-open-reservation-unused", "input.yaml")
    assert answer.finding("no-reservation")["level"] == "warning"


def test_karpenter_ignores_a_pod_that_prefers_no_pool(explained, planned):
    """Source: https://github.com/kubernetes-sigs/karpenter/issues/1265"""
    assert "prefers-no-pool" in explained("report-prefers-no-pool", "input.yaml").codes
    answer = planned("report-prefers-no-pool", status=1)
    assert (answer["nodes"], pending(answer)) == ([], 2)


def test_a_runtime_class_adds_its_overhead(explained):
    """Source: https://github.com/aws/karpenter-provider-aws/issues/4392"""
    answer = explained("report-runtime-class-overhead", "input.yaml")
    assert [answer.replicas("builder", name) for name in ("m6i.xlarge", "m6i.2xlarge")] == [0, 1]


def test_a_node_attaches_only_so_many_volumes(explained):
    answer = explained("report-volume-attachments", "input.yaml")
    assert "volumes for only 26 (fewer" in answer.finding("volume-limit")["message"]


def test_volumes_in_two_zones_leave_no_node(explained, planned):
    """Source: https://github.com/aws/karpenter-provider-aws/issues/4192"""
    answer = explained("report-volumes-in-two-zones", "input.yaml", status=1)
    assert re.search(
        r"pages in us-east-1a \(input.yaml:\d+\), uploads in us-east-1c", answer.messages
    )
    assert pending(planned("report-volumes-in-two-zones", status=1)) == 1


def test_another_pools_zone_is_a_domain_of_a_spread(planned):
    """Source: https://github.com/kubernetes-sigs/karpenter/issues/3272"""
    for file in ("input.yaml", "listed.yaml"):
        answer = planned("report-zone-of-another-pool", file=file, status=1)
        assert [node["zone"][-1] for node in answer["nodes"]] == ["a", "b", "c"]
        assert pending(answer) == 3
        assert (
            "counts us-east-1d in the spread because pool leftover allows it"
            in answer["pending"][0]["because"]
        )
