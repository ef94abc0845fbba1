"""The gate on repositories that are rendered."""

import json

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.support.commands import git, run
from tests.support.manifests import workload
from tests.support.repositories import flux, pool_chart, pool_of

FAULT = "live/size.yaml"
REPOSITORY = pool_chart() | {
    "base/app.yaml": workload(),
    "base/kustomization.yaml": {"resources": ["app.yaml"]},
    "live/kustomization.yaml": {"resources": ["../base"], "patches": [{"path": "size.yaml"}]},
    FAULT: workload(cpu="1"),
    "clusters/only/apps.yaml": flux("Kustomization", "apps", path="./live"),
    "clusters/only/pools.yaml": flux("HelmRelease", "pools", chart={"spec": {"chart": "./chart"}}),
}


def commit(repository, files):
    repository.write(files)
    git("init")
    git("add", ".")
    git("commit", "-m", "Start")


def verdict(repository, *paths, base="HEAD", status=None):
    result = run(
        "explain", *(paths or "."), f"--base=git:{base}", status=status, sources=repository.sources
    )
    return result.stdout.partition("\n")[0]


def test_what_a_path_deploys_is_taken_from_the_base_too(repository, cached_renderings):
    commit(repository, REPOSITORY)
    assert verdict(repository, "clusters") == "Passes: no change to pools, fit, findings or cost."
    repository.write({FAULT: workload(cpu="3")})
    assert verdict(repository, "clusters", status=1) == "Fails: 1 new error."


@settings(max_examples=30)
@given(
    file=st.sampled_from(sorted(REPOSITORY)),
    damage=st.sampled_from([None, "", "a: [\n", "{{ broken", "\0"]),
    is_in_base_too=st.booleans(),
)
def test_no_lost_or_broken_file_makes_a_failing_review_pass(
    repository, cached_renderings, file, damage, is_in_base_too
):
    assume((file, damage) != (FAULT, ""))  # An empty patch is valid, and has no fault.
    # Without its values the pool selects nothing, so the workload's error would be an old one.
    assume(not (is_in_base_too and file == "chart/values.yaml" and not damage))

    def spoil():
        if damage is None:
            (repository.top / file).unlink(missing_ok=True)
        else:
            repository.write({file: damage})

    if not (repository.top / ".git").exists():
        commit(repository, REPOSITORY)
        git("tag", "whole")
    repository.write(REPOSITORY)
    if is_in_base_too:
        spoil()
        git("add", ".")
        git("commit", "--allow-empty", "-m", "Spoil")
    repository.write({FAULT: workload(cpu="3")})
    spoil()
    assert "Passes" not in verdict(repository, base="HEAD" if is_in_base_too else "whole")


def test_a_remote_release_that_has_not_changed_is_mentioned_and_passes(repository):
    remote = flux("HelmRelease", "search", chart={"spec": {"chart": "search"}})
    commit(repository, {"pool.yaml": pool_of("m5.large"), "search.yaml": remote})
    repository.write({"README.md": "Hello"})
    assert verdict(repository) == (
        "Passes in what was read: no change to pools, fit, findings or cost; not read: 1 remote "
        "chart, base or module (search.yaml)."
    )
    (repository.top / "search.yaml").unlink()
    assert verdict(repository).startswith("Not checked in full: ")


def test_a_second_cluster_is_new_and_the_first_is_as_it_was(repository):
    east = {"pool.yaml": pool_of("m5.large"), "app.yaml": workload(cpu="3")}
    commit(repository, {f"clusters/east/{name}": content for name, content in east.items()})
    west = {"clusters/west/pool.yaml": pool_of("m5.xlarge")}
    answer = repository.explain(west, ".", "--base", "git:HEAD")
    assert [(pool["cluster"], pool["before"], pool["after"]) for pool in answer.pools] == [
        ("west", None, 1)
    ]
    assert (answer.findings, answer.kept) == ([], 1)


def test_sarif_has_a_place_on_each_result_and_says_what_was_not_read(repository):
    remote = flux("HelmRelease", "search", chart={"spec": {"chart": "search"}})
    repository.write({"pool.yaml": pool_of("m5.large"), "search.yaml": remote})
    printed = run(
        "explain", ".", "--ignore=wrong-unit", "--format=sarif", sources=repository.sources
    ).stdout
    (log,) = json.loads(printed)["runs"]
    assert [len(result["locations"]) for result in log["results"]] == [1]
    assert log["properties"] == {"complete": False}


def test_a_link_out_is_unread_on_both_sides_and_so_unchanged(repository):
    repository.write({"../outside/app.yaml": workload(cpu="3")})
    (repository.top / "apps").symlink_to("../outside")
    commit(repository, {"pool.yaml": pool_of("m5.large")})
    assert verdict(repository) == (
        "Passes in what was read: no change to pools, fit, findings or cost (1 finding "
        "unchanged); not read: 1 reference that is not followed (apps)."
    )
