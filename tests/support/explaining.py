import json
from types import SimpleNamespace

import pytest

from skuref.cluster.reading import load_cluster
from skuref.explain import as_json
from skuref.explain.explanation import explain
from skuref.scheduling.type_providers import CatalogTypes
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
        return [finding["code"] for finding in self.findings]

    def finding(self, code):
        (found,) = (finding for finding in self.findings if finding["code"] == code)
        return found


@pytest.fixture(scope="session")
def providers():
    """Kept between tests, since indexing a catalog takes longer than asking it."""
    return {}


@pytest.fixture
def ask(small, providers, write):
    """Explains objects, YAML text or a path."""

    def answer(*objects, text=None, path=None, catalog=small, only=None):
        if catalog not in providers:
            providers[catalog] = CatalogTypes(catalog)
        cluster = load_cluster([str(path or write("cluster.yaml", text or dump(*objects)))])
        printed = as_json.stream(explain(cluster, providers[catalog]), only)
        return Answer(**json.loads(b"".join(printed)))

    return answer
