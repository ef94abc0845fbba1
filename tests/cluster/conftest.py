import json
from types import SimpleNamespace

import pytest

from skuref.cluster import explain_json
from skuref.cluster.explain import explain, read_cluster
from skuref.cluster.shelves import CatalogShelves
from tests.support.manifests import dump


class Answer(SimpleNamespace):
    """What `explain --format json` prints, with short ways to its parts."""

    @property
    def selected(self):
        return self.pools[0]["selected"]

    @property
    def types(self):
        return self.workloads[0]["types"]

    @property
    def fitting(self):
        return [name for name, fit in self.types.items() if fit["replicas"]]

    @property
    def codes(self):
        return [each["code"] for each in self.findings]

    def finding(self, code):
        (found,) = (each for each in self.findings if each["code"] == code)
        return found


@pytest.fixture(scope="session")
def shelves():
    """Kept between tests, since indexing a catalog takes longer than asking it."""
    return {}


@pytest.fixture
def ask(small, shelves, write):
    """Explains objects, YAML text or a path."""

    def answer(*objects, text=None, path=None, catalog=small, only=None):
        if catalog not in shelves:
            shelves[catalog] = CatalogShelves(catalog)
        cluster = read_cluster([str(path or write("cluster.yaml", text or dump(*objects)))])
        printed = explain_json.stream(explain(cluster, shelves[catalog]), only)
        return Answer(**json.loads(b"".join(printed)))

    return answer
