"""A workload that stops fitting is explained by the pool that it was in."""

from tests.support.manifests import TYPE, dump, line, pool, workload

SMALL = line(TYPE, "In", "m5.large")
OTHER = pool(SMALL, name="a-other", labels={"team": "other"})


def errors(answer):
    return [finding["message"] for finding in answer["findings"] if finding["level"] == "error"]


def test_the_pool_that_lost_a_label_is_named(review):
    files = {
        "app.yaml": dump(workload(nodeSelector={"team": "web"}), OTHER),
        "web.yaml": dump(pool(SMALL, name="web", labels={"team": "web"})),
    }
    [error] = errors(review(files, {"web.yaml": dump(pool(SMALL, name="web"))}))
    assert error.startswith("Deployment app fits no pool. In pool web, ")


def test_a_workload_that_selects_another_pool_is_explained_by_that(review):
    files = {
        "app.yaml": dump(workload(nodeSelector={"team": "web"})),
        "pools.yaml": dump(pool(SMALL, name="web", labels={"team": "web"}), OTHER),
    }
    moved = workload(cpu="3", nodeSelector={"team": "other"})
    [error] = errors(review(files, {"app.yaml": dump(moved)}))
    assert error.startswith("Deployment app fits no pool. In pool a-other, ")
