"""Small repositories, modelled on public ones."""

import pytest

from tests.support.commands import run, run_json


@pytest.fixture(autouse=True)
def renderers(program):
    program("kustomize")
    program("helm")


def families(answer):
    (only,) = answer.pools
    return {name.partition(".")[0] for name in only["selected"]}


def test_a_helm_release_overrides_its_local_chart(explained):
    assert families(explained("repo-flux-local-chart", ".")) == {"r6i"}


def test_a_chart_that_nothing_releases_takes_its_defaults(explained):
    answer = explained("repo-helm-chart", ".")
    assert (families(answer), answer.complete) == ({"m6i"}, True)
    assert answer.pools[0]["file"] == "chart/templates/pool.yaml"


@pytest.mark.parametrize("inside", ["", "/prod"])
def test_a_patch_that_asks_too_much_fails_at_the_patch(explained, inside):
    answer = explained(
        "repo-kustomize-patch", f"after{inside}", "--base", f"before{inside}", status=1
    )
    assert answer.finding("fits-nowhere")["file"] == "after/prod/size.yaml"


def test_a_base_is_no_second_cluster(explained):
    answer = explained("repo-kustomize-patch", "before")
    assert (len(answer.pools), answer.replicas("api", "m6i.xlarge")) == (1, 3)


def test_a_remote_base_is_named_and_the_rest_is_answered(explained):
    answer = explained("repo-kustomize-remote", ".")
    reason = (
        "this kustomization includes https://example.invalid/org/platform//base, "
        "which skuref does not download"
    )
    assert answer.unread == [("kustomization.yaml", reason)]
    assert (answer.complete, answer.replicas("api", "m6i.xlarge")) == (False, 3)


def test_karpenters_release_and_settings_come_from_its_helm_release(explained):
    answer = explained("repo-release-from-chart", ".", status=1)
    assert (
        "was added in 1.7, so Karpenter 1.0 lacks it" in answer.finding("not-in-release")["message"]
    )
    assert "vm-memory-overhead-percent 0.12" in answer.finding("controller")["message"]


@pytest.mark.parametrize("path", [".", "karpenter.tf"])
def test_a_heredoc_takes_variables_and_locals(explained, path):
    answer = explained("repo-terraform-heredoc", path)
    assert (families(answer), answer.pools[0]["name"], answer.complete) == ({"m6i"}, "apps", True)
    assert (answer.pools[0]["file"], answer.pools[0]["line"]) == ("karpenter.tf", 24)
    assert {level for level, _, _ in answer.told} <= {"note"}


def test_a_node_group_that_is_read_excuses_nothing(explained):
    assert (
        explained("repo-terraform-node-groups", "before").replicas("dns", "m6i.large", "system")
        == 3
    )
    answer = explained("repo-terraform-node-groups", "after", "--base", "before", status=1)
    assert answer.finding("fits-nowhere")["file"] == "after/api.yaml"


def test_a_pod_does_not_fit_another_clusters_pool(explained):
    answer = explained("repo-two-clusters", ".", status=1)
    assert list(answer.selections) == [("dev", "apps"), ("prod", "apps")]
    assert answer.finding("fits-nowhere")["cluster"] == "prod"


def test_a_remote_chart_makes_a_cost_a_floor_and_a_change_unchecked(in_fault):
    in_fault("repo-unread-release")
    missing = "not read: 1 remote chart, base or module"
    first = run("plan", "before", "--no-savings").stdout.splitlines()[0]
    assert ": at least " in first
    assert first.endswith(f"A partial answer; {missing} (before/search.yaml).")
    assert run_json("plan", "before", "--no-savings")["complete"] is False
    assert run("explain", "after", "--base", "before").stdout.splitlines()[0] == (
        "Not checked in full: no new error or warning; "
        f"could not check the effect on after/search.yaml; {missing} (after/search.yaml)."
    )
