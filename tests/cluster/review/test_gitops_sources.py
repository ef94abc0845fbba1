"""Only the cluster knows whether a source exists, so a changed reference is never "no change"."""

import pytest

from tests.support.commands import git, run_json
from tests.support.repositories import flux, pool_of


def deployer(interval="10m", **reference):
    source = {"kind": "GitRepository", "name": "flux-system"} | reference
    spec = {"path": "./pools", "sourceRef": source, "interval": interval}
    return {"sync.yaml": flux("Kustomization", "pools", **spec)}


@pytest.mark.parametrize(
    ("edit", "verdict"),
    [
        ({"name": "flux-sytem"}, "Not checked in full"),
        ({"namespace": "other"}, "Not checked in full"),
        ({"kind": "OCIRepository"}, "Not checked in full"),
        ({"interval": "1m"}, "Passes"),
    ],
)
def test_a_changed_source_is_unchecked(repository, edit, verdict):
    repository.write({"pools/pool.yaml": pool_of("m5.large")} | deployer())
    git("init")
    git("add", ".")
    git("commit", "-m", "Start")
    repository.write(deployer(**edit))
    arguments = ("explain", ".", "--base=git:HEAD", "--fail-on=warning")
    answer = run_json(*arguments, status=int(verdict != "Passes"), sources=repository.sources)
    assert answer["verdict"].partition(":")[0] == verdict
