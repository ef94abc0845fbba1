"""Only the cluster knows whether a source exists, so a changed reference is never "no change"."""

import pytest

from tests.support.commands import git, run_json
from tests.support.manifests import workload
from tests.support.repositories import application, flux, pool_chart, pool_of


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


def test_a_mistyped_path_to_a_chart_is_the_only_error(repository):
    address = "https://example.com/team/infra.git"

    def deploying(path):
        source = {"repoURL": address, "path": path, "helm": {"releaseName": "pools"}}
        return {"app.yaml": application("base", source=source)}

    chart = {"apiVersion": "v2", "name": "base", "version": "1.0.0"}
    files = {"charts/base/Chart.yaml": chart, "charts/base/templates/a.yaml": pool_of("m5.large")}
    repository.write(files | deploying("charts/base"))
    git("init")
    git("remote", "add", "origin", address)
    git("add", ".")
    git("commit", "-m", "Start")
    repository.write(deploying("chart/base"))
    answer = run_json("explain", ".", "--base=git:HEAD", status=1, sources=repository.sources)
    assert [f["message"] for f in answer["findings"] if f["level"] == "error"] == [
        "Not read in full: Application base deploys chart/base, which does not exist. Check its "
        "path. It worked before this change."
    ]


@pytest.mark.parametrize("is_optional", [False, True])
def test_flux_waits_for_a_config_map_of_variables(reasons_for, is_optional):
    after = deployer()
    entry = {"kind": "ConfigMap", "name": "vars", "optional": is_optional}
    after["sync.yaml"]["spec"]["postBuild"] = {"substituteFrom": [entry]}
    reason = (
        "Kustomization pools depends on ConfigMap vars, which no manifest defines, and waits for it"
    )
    reasons = reasons_for({"pools/pool.yaml": pool_of("m5.large")} | deployer(), after)
    assert reasons == ([] if is_optional else [reason])


def test_workloads_are_not_removed_when_their_clusters_turn_out_to_be_one(review):
    before = {"common/pool.yaml": pool_of("m5.large"), "base/app.yaml": [workload()]}
    before["base/kustomization.yaml"] = {"resources": ["app.yaml"]}
    applications = []
    for name in ("dev", "prod"):
        overlay = {"namespace": name, "resources": ["../../base"]}
        before[f"overlays/{name}/kustomization.yaml"] = overlay
        source = {"repoURL": "https://example.com/a.git", "path": f"overlays/{name}"}
        applications.append(application(name, {"name": "in-cluster"}, source=source))
    answer = review(before, {"argo.yaml": applications})
    assert answer["findings"] == []


def test_a_kustomization_is_renamed_beside_its_namesake_in_another_cluster(reasons_for):
    def files(cluster, name):
        source = {"kind": "GitRepository", "name": "flux-system"}
        sync = flux("Kustomization", name, path=f"./apps/{cluster}", prune=True, sourceRef=source)
        pool = {f"apps/{cluster}/pool.yaml": pool_of("m5.large")}
        return pool | {f"clusters/{cluster}/apps.yaml": sync}

    before = files("production", "apps") | files("staging", "apps")
    assert reasons_for(before, files("production", "shop")) == [
        "Kustomization apps becomes Kustomization shop. Deleting the old one may delete all that "
        "it deployed, before the new one takes that over"
    ]


@pytest.mark.parametrize(
    ("namespace", "level", "codes"),
    [("store", "baseline", []), ("shop", "restricted", ["pods-rejected"])],
)
def test_argo_cd_creates_and_labels_a_namespace(review, namespace, level, codes):
    def files(namespace, level):
        metadata = {"labels": {"pod-security.kubernetes.io/enforce": level}}
        policy = {"syncOptions": ["CreateNamespace=true"], "managedNamespaceMetadata": metadata}
        source = {"repoURL": "https://example.com/a.git", "path": "web"}
        web = application("web", {"namespace": namespace}, source=source, syncPolicy=policy)
        return {"argo.yaml": web, "pool.yaml": pool_of("m5.large"), "web/app.yaml": [workload()]}

    findings = review(files("shop", "baseline"), files(namespace, level))["findings"]
    assert sorted({finding["code"] for finding in findings}) == codes


def test_a_file_leaves_a_folder_that_a_remote_chart_names(review):
    release = """resource "helm_release" "apps" {
      chart  = "argocd-apps"
      values = [yamlencode({ applications = { root = { source = { path = "apps" } } } })]
    }
    """
    apps = {f"apps/{name}.yaml": [workload(name=name)] for name in ("web", "api")}
    before = {"main.tf": release, "pool.yaml": pool_of("m5.large")} | apps
    answer = review(before, {}, moves=[("apps/web.yaml", "apps-off/web.yaml")])
    assert not answer["failed"]
    assert [entry["reason"] for entry in answer["unchecked"]] == [
        "Deployment web leaves apps. If Argo CD deploys that folder, it may delete what is no "
        "longer there"
    ]


@pytest.mark.parametrize(("cpu", "verdict"), [(20, "Passes in"), (9, "Not checked")])
def test_a_limit_may_rise_beside_a_chart_that_does_not_render(review, cpu, verdict):
    def limited(cpu):
        return {"pool.yaml": pool_of("m5.large", outer={"limits": {"cpu": cpu}})}

    before = pool_chart(template='{{ fail "x" }}') | {"app.yaml": [workload()]} | limited(10)
    assert review(before, limited(cpu))["verdict"].startswith(verdict)
