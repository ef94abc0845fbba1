"""Flux's and Argo CD's fields: each is followed as upstream does, is harmless, or is named."""

import subprocess

import pytest

from tests.support.commands import run_json
from tests.support.manifests import resource, workload
from tests.support.repositories import application, flux, pool_chart, pool_of

HERE, ELSEWHERE = "https://example.com/org/infra.git", "https://example.com/vendor/add-ons.git"
OWN_SOURCE = {"kind": "GitRepository", "name": "flux-system"}
POOL = {"pools/pool.yaml": pool_of("m5.large")}
LARGE, XLARGE = "type: m5.large\n", "type: m5.xlarge\n"


def kustomization(**spec):
    return flux("Kustomization", "pools", **({"path": "./pools", "sourceRef": OWN_SOURCE} | spec))


def release(chart=None, **spec):
    chart = {"chart": "./chart", "sourceRef": OWN_SOURCE, **(chart or {})}
    return flux("HelmRelease", "pools", chart={"spec": chart}, **spec)


def argo(path="chart", **source):
    return application("pools", source={"repoURL": HERE, "path": path, **source})


def config_map(data, **other):
    return resource("v1", "ConfigMap", "given", None) | {"data": data, **other}


def reasons(answer):
    return [reason for _, reason in answer.unread]


@pytest.mark.parametrize(
    ("folder", "selected", "status"),
    [
        ("upstream-argo-api-versions", ["m6i.4xlarge"], 0),
        ("upstream-argo-comma", ["m6i.4xlarge", "m6i.large"], 0),
        ("upstream-argo-force-string", ["m6i.4xlarge"], 0),
        ("upstream-argo-last-source", ["m6i.large"], 1),
        ("upstream-argo-values-glob", ["m6i.4xlarge"], 0),
        ("upstream-flux-empty-variable", ["m6i.4xlarge"], 0),
        ("upstream-flux-values-files", ["m6i.4xlarge"], 0),
        ("upstream-flux-values-namespace", ["m6i.4xlarge"], 0),
    ],
)
def test_a_pool_is_what_upstream_deploys(explained, program, folder, selected, status):
    program("helm")
    answer = explained(folder, ".", status=status)
    assert [sorted(pool["selected"]) for pool in answer.pools if pool["name"] == "apps"] == [
        selected
    ]
    assert answer.complete


def test_a_target_namespace_overrides_an_objects_own(in_fault):
    in_fault("upstream-flux-target-namespace")
    assert [entry["replicas"] for entry in run_json("plan", ".")["workloads"]] == [2, 2]


FROM_CONFIG_MAP = {"kind": "ConfigMap", "name": "given"}
WAYS_TO_XLARGE = {
    "a pattern takes a folder's own files first": {
        "chart/conf/z.yaml": LARGE,
        "chart/conf/nested/a.yaml": XLARGE,
        "argo.yaml": argo(helm={"valueFiles": ["conf/**/*.yaml"]}),
    },
    "a listed file keeps its place": {
        "chart/conf/a.yaml": XLARGE,
        "chart/conf/z.yaml": LARGE,
        "argo.yaml": argo(helm={"valueFiles": ["conf/z.yaml", "conf/*.yaml"]}),
    },
    "the Application's name in a path": {
        "conf/pools.yaml": XLARGE,
        "argo.yaml": argo(helm={"valueFiles": ["/conf/$ARGOCD_APP_NAME.yaml"]}),
    },
    "a file of another source": {
        "conf/a.yaml": XLARGE,
        "argo.yaml": application(
            "pools",
            sources=[
                {"repoURL": HERE, "ref": "values"},
                {"repoURL": HERE, "path": "chart", "helm": {"valueFiles": ["$values/conf/*"]}},
            ],
        ),
    },
    "an override in the folder": {
        "chart/.argocd-source.yaml": {
            "helm": {"parameters": [{"name": "type", "value": "m5.xlarge"}]}
        },
        "argo.yaml": argo(helm={"parameters": [{"name": "type", "value": "m5.large"}]}),
    },
    "a values file that may be missing": {
        "large.yaml": XLARGE,
        "flux.yaml": release(
            {"valuesFiles": ["large.yaml", "gone.yaml"], "ignoreMissingValuesFiles": True}
        ),
    },
    "a key that may be missing": {
        "flux.yaml": [
            config_map({"other": "x"}),
            release(
                valuesFrom=[FROM_CONFIG_MAP | {"optional": True, "targetPath": "type"}],
                values={"type": "m5.xlarge"},
            ),
        ]
    },
    "harmless fields": {
        "flux.yaml": [
            flux("GitRepository", "flux-system", url=HERE, ref={"branch": "main"}, ignore="/docs"),
            release(
                values={"type": "m5.xlarge"},
                install={"remediation": {"retries": 3}},
                upgrade={"preserveValues": False},
                postRenderers=[{"kustomize": {"images": [{"name": "a", "newTag": "b"}]}}],
            ),
        ]
    },
}


@pytest.mark.parametrize("files", WAYS_TO_XLARGE.values(), ids=WAYS_TO_XLARGE)
def test_values_reach_the_chart_as_upstream_gives_them(repository, files):
    answer = repository.explain(pool_chart() | files)
    assert ([pool["selected"] for pool in answer.pools], answer.unread) == ([["m5.xlarge"]], [])


def test_a_deployers_edits_go_into_the_folders_own_kustomization(repository):
    """Source: fluxcd/pkg, kustomize/kustomize_generator.go"""
    own = {"resources": ["pool.yaml"], "namePrefix": "own-"}
    deployer = kustomization(namePrefix="flux-", components=["gone"], ignoreMissingComponents=True)
    answer = repository.explain(
        {"pools/pool.yaml": workload(name="api"), "pools/kustomization.yaml": own}
        | {"flux.yaml": deployer, "pool.yaml": pool_of("m5.large")}
    )
    assert ([entry["name"] for entry in answer.workloads], answer.unread) == (["flux-api"], [])


def test_argo_takes_the_files_of_a_directory_that_its_patterns_match(repository):
    directory = {"recurse": True, "include": "*.{yml,json}"}
    files = {
        "pools/deep/pool.yml": pool_of("m5.large"),
        "pools/deep/old.yml": "# +argocd:skip-file-rendering\n" + pool_of("m5.xlarge"),
        "argo.yaml": argo("pools", directory=directory),
    }
    answer = repository.explain(files)
    assert ([pool["selected"] for pool in answer.pools], answer.unread) == ([["m5.large"]], [])


def own_source(**spec):
    return [flux("GitRepository", "flux-system", url=HERE, **spec), release()]


OTHER_FIELDS = {
    "HelmRelease pools sets spec.postRenderers[0].kustomize.patches": release(
        postRenderers=[{"kustomize": {"patches": [{"patch": "secret"}]}}]
    ),
    "HelmRelease pools sets spec.upgrade.preserveValues": release(upgrade={"preserveValues": True}),
    "HelmRelease pools sets spec.chart.spec.valuesFile": release({"valuesFile": "a.yaml"}),
    "HelmRelease pools sets spec.invented": release(invented="secret"),
    "GitRepository flux-system sets spec.include": own_source(include=[{"toPath": "chart"}]),
    "GitRepository flux-system sets spec.ref.tag": own_source(ref={"tag": "v1"}),
    "GitRepository flux-system sets spec.ignore": own_source(ignore="/chart/templates/"),
    "Application pools sets spec.source.targetRevision": argo(targetRevision="v1.2.0"),
    "Application pools sets spec.source.helm.fileParameters": argo(
        helm={"fileParameters": [{"name": "type", "path": "type.txt"}]}
    ),
}


@pytest.mark.parametrize("named", OTHER_FIELDS)
def test_any_other_field_is_named_and_may_hide_a_pool(repository, named):
    files = {"deployer.yaml": OTHER_FIELDS[named], "app.yaml": workload(cpu="3")}
    answer = repository.explain(pool_chart() | files)
    assert answer.unread == [("deployer.yaml", f"{named}, which is not modelled")]


def test_a_field_hides_no_pool_where_none_is_deployed(repository):
    files = {"app/app.yaml": workload(cpu="3"), "flux.yaml": kustomization(path="app", new="x")}
    answer = repository.explain(POOL | files, status=1)
    assert reasons(answer) == ["Kustomization pools sets spec.new, which is not modelled"]


def test_a_kustomizations_chart_names_its_other_fields(repository):
    charts = [{"name": "pools", "includeCRDs": True, "valuesMerge": "replace"}]
    answer = repository.explain(
        pool_chart("charts/pools") | {"kustomization.yaml": {"helmCharts": charts}}
    )
    assert reasons(answer) == [
        "the kustomization's chart pools sets helmCharts[0].valuesMerge, which is not modelled"
    ]


@pytest.mark.parametrize("files", [{}, {"chart/a.yaml": "type: [m5"}], ids=["missing", "broken"])
def test_a_values_file_that_helm_would_refuse_is_a_failed_rendering(repository, files):
    deployer = {"argo.yaml": argo(helm={"valueFiles": ["a.yaml"]})}
    other = {"other.yaml": pool_of("m5.large", name="other")}
    answer = repository.explain(pool_chart() | files | deployer | other)
    assert [entry["cause"] for entry in answer.skipped if entry["cause"]] == ["failed"]
    assert [pool["name"] for pool in answer.pools] == ["other"]


@pytest.mark.parametrize(
    ("condition", "asked"),
    [
        ('.Capabilities.APIVersions.Has "karpenter.sh/v1"', ".Capabilities.APIVersions"),
        ('lookup "v1" "Namespace" "" "batch"', "lookup"),
        ('include "served" .', ".Capabilities.APIVersions"),
    ],
)
def test_a_pool_that_rests_on_the_cluster_is_named(repository, condition, asked):
    helper = '{{ define "served" }}{{ if .Capabilities.APIVersions.Has "a/v1" }}y{{ end }}{{ end }}'
    template = f"{{{{ if {condition} }}}}\n{pool_of('m5.large')}{{{{ end }}}}\n"
    answer = repository.explain(
        pool_chart(template=template)
        | {"chart/templates/_helpers.tpl": helper, "app.yaml": workload()}
    )
    reason = f"the template uses {asked}, which only the cluster can answer"
    assert answer.unread == [("chart/templates/pool.yaml", reason)]


def test_another_object_that_rests_on_the_cluster_raises_nothing(repository):
    monitor = '{{ if .Capabilities.APIVersions.Has "a/v1" }}\nkind: ServiceMonitor\n{{ end }}\n'
    assert repository.explain(pool_chart() | {"chart/templates/monitor.yaml": monitor}).complete


NOT_HERE = "pools deploys ./pools, which is not in this repository"


@pytest.mark.parametrize(
    ("remote", "address", "unread"),
    [
        ("git@example.com:org/infra", HERE, []),
        ("git@example.com:a-fork/infra.git", HERE, []),
        (HERE, ELSEWHERE, [f"Application {NOT_HERE}"]),
    ],
)
def test_gits_remotes_tell_whose_folder_a_path_is(repository, remote, address, unread):
    subprocess.run(["git", "init", "--quiet"], check=True)
    subprocess.run(["git", "remote", "add", "origin", remote], check=True)
    answer = repository.explain(POOL | {"argo.yaml": argo("./pools", repoURL=address)})
    assert reasons(answer) == unread


@pytest.mark.parametrize(
    ("kind", "address", "unread"),
    [
        ("GitRepository", "ssh://git@example.com/org/infra", []),
        ("GitRepository", "https://example.com/vendor/infra", [f"Kustomization {NOT_HERE}"]),
        ("OCIRepository", "oci://example.com/org/infra/manifests", []),
        ("OCIRepository", "oci://example.com/vendor/add-ons", [f"Kustomization {NOT_HERE}"]),
    ],
)
def test_fluxs_own_source_tells_whose_folder_a_path_is(repository, kind, address, unread):
    objects = [
        flux("GitRepository", "flux-system", url=HERE),
        flux(kind, "second", url=address),
        kustomization(sourceRef={"kind": kind, "name": "second"}),
    ]
    assert reasons(repository.explain(POOL | {"flux.yaml": objects})) == unread


def test_an_application_of_applications_tells_whose_folder_a_path_is(repository):
    files = {
        "root.yaml": application("root", source={"repoURL": HERE, "path": "apps"}),
        "apps/pools.yaml": argo("./pools", repoURL=ELSEWHERE),
    }
    assert reasons(repository.explain(POOL | files)) == [f"Application {NOT_HERE}"]


@pytest.mark.parametrize(("patterns", "files"), [("*.md\n", []), ("pools/\n", [".sourceignore"])])
def test_a_sourceignore_is_named_if_it_hides_what_is_deployed(repository, patterns, files):
    answer = repository.explain(POOL | {".sourceignore": patterns, "flux.yaml": kustomization()})
    assert [file for file, _ in answer.unread] == files


def test_a_kube_config_tells_a_cluster(repository):
    deployers = [
        kustomization(path=name, kubeConfig={"secretRef": {"name": name}}) for name in ("a", "b")
    ]
    pools = {"a/pool.yaml": pool_of("m5.large"), "b/pool.yaml": pool_of("m5.xlarge")}
    answer = repository.explain(pools | {"flux.yaml": deployers})
    assert answer.selections == {("a", "apps"): ["m5.large"], ("b", "apps"): ["m5.xlarge"]}


def test_a_chart_that_this_repository_lacks_is_not_called_remote(repository):
    answer = repository.explain(POOL | {"flux.yaml": release({"chart": "./chrat"})})
    assert reasons(answer) == [
        "HelmRelease pools uses the chart at ./chrat, which has no Chart.yaml"
    ]


def test_a_pool_that_a_release_turns_off_is_skipped_by_name(repository):
    template = f"{{{{ if .Values.on }}}}\n{pool_of('m5.large')}{{{{ end }}}}\n"
    answer = repository.explain(POOL | pool_chart(template=template) | {"flux.yaml": release()})
    assert answer.complete
    assert [(entry["file"], entry["reason"]) for entry in answer.skipped] == [
        ("chart/templates/pool.yaml", "it makes no pool with the values of HelmRelease pools")
    ]
