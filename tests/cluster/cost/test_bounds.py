"""A cost that rests on a price which skuref lacks is marked as a bound."""

import pytest

from tests.support.manifests import CAPACITY, TYPE, line, pool, workload


@pytest.mark.parametrize(
    ("allowed", "bound"), [(["on-demand"], None), (["spot", "on-demand"], "upper")]
)
def test_a_node_that_may_be_spot_costs_at_most_its_price_on_demand(repository, allowed, bound):
    nodes = pool(line(TYPE, "In", "m5.large"), line(CAPACITY, "In", *allowed))
    plan = repository.explain({"all.yaml": [nodes, workload()]}, ".", command="plan")
    assert (plan.hourly, plan.bound) == ("0.096", bound)
