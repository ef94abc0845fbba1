"""Ordinary mistakes that no pool's fit shows, and the harmless edits that resemble them."""

from pathlib import Path

import pytest

from tests.support.commands import git, run, run_json
from tests.support.manifests import TYPE, dump, line, node_class, pool, resource, workload
from tests.support.repositories import CHART, application, flux, pool_of

POOL = pool(line(TYPE, "In", "m5.xlarge"))
GROUP_LABEL = "eks.amazonaws.com/nodegroup"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
UNCHECKED = "Not checked in full"


@pytest.fixture
def review(write, cached_catalogs):
    def answer(before, after, *options):
        base, path = write("old/all.yaml", dump(*before)), write("new/all.yaml", dump(*after))
        return run_json("explain", path, "--base", base, *options, status=None)

    return answer


def outcome(answer):
    findings = [(f["level"], f["code"]) for f in answer["findings"] if f["level"] != "note"]
    return answer["verdict"].partition(":")[0], findings


def messages(answer):
    return [finding["message"] for finding in answer["findings"]]


def named(kind, name, api="v1", **fields):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name}, **fields}


def groups(*names):
    entries = [{"name": name, "instanceType": "m5.large", "desiredCapacity": 2} for name in names]
    config = named("ClusterConfig", "demo", "eksctl.io/v1alpha5", managedNodeGroups=entries)
    config["metadata"]["region"] = "us-east-1"
    return config


def on_group(group, **more):
    return workload(nodeSelector={GROUP_LABEL: group}, **more)


@pytest.mark.parametrize(
    ("group", "selected", "name"),
    [("web-v2", "web", "app"), ("web", "wbe", "app"), ("web-v2", "web", "renamed")],
)
def test_a_workload_that_loses_its_node_group_fails(review, group, selected, name):
    answer = review(
        [groups("web"), on_group("web")], [groups(group), on_group(selected, name=name)]
    )
    assert outcome(answer) == ("Fails", [("error", "loses-pool")])
    assert messages(answer) == [
        f"Deployment {name} had a pool, and now fits none: it requires {GROUP_LABEL} In "
        f"[{selected}], and no pool's nodes have that label. They have {group}."
    ]


def test_a_deleted_group_is_not_replaced_and_saves_nothing(write):
    base = write("old.yaml", dump(groups("web", "rest"), on_group("web")))
    path = write("new.yaml", dump(groups("rest"), on_group("web")))
    said = run("explain", path, "--base", base, status=1).stdout
    assert said.startswith("Fails: 1 new error; 1 pool is deleted.")
    assert "Pool web is deleted with all its nodes." in said
    assert "A month" not in said


def test_a_move_to_nodes_that_are_made_elsewhere_is_unchecked_until_accepted(review):
    sides = [POOL, workload()], [POOL, on_group("system")]
    assert outcome(review(*sides)) == (UNCHECKED, [("warning", "loses-pool")])
    assert outcome(review(*sides, "--ignore=loses-pool")) == ("Passes", [])


def test_a_new_workload_may_only_ask_for_a_group_that_is_known(review):
    before = [groups("web"), on_group("system", name="dns")]
    answer = review(before, [*before, on_group("wbe")])
    assert outcome(answer) == (UNCHECKED, [("warning", "loses-pool")])
    assert outcome(review(before, [*before, on_group("system")])) == ("Passes", [])


def test_a_daemon_set_of_a_renamed_group_is_left_behind(review):
    agent = on_group("web", kind="DaemonSet")
    answer = review([groups("web", "rest"), agent], [groups("web-v2", "rest"), agent])
    assert messages(answer) == [
        "DaemonSet app ran on pool web, which is deleted, and now runs on no pool."
    ]


def claiming(name):
    return {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]}


def with_storage_class(name):
    claim = {"volumeClaimTemplate": {"spec": {"storageClassName": name}}}
    return {"volumes": [{"name": "data", "ephemeral": claim}]}


REFERENCES = {
    "PriorityClass": ("error", lambda name: {"priorityClassName": name}),
    "RuntimeClass": ("error", lambda name: {"runtimeClassName": name}),
    "PersistentVolumeClaim": ("error", claiming),
    "StorageClass": ("error", with_storage_class),
    "ServiceAccount": ("warning", lambda name: {"serviceAccountName": name}),
    "ConfigMap": ("warning", lambda name: {"volumes": [{"configMap": {"name": name}}]}),
    "Secret": ("warning", lambda name: {"volumes": [{"secret": {"secretName": name}}]}),
}


@pytest.mark.parametrize("kind", REFERENCES)
def test_a_reference_must_still_resolve(review, kind):
    level, naming = REFERENCES[kind]

    def side(defined, used):
        return [POOL, named(kind, defined), workload(**naming(used))]

    removed = review(side("a", "a"), side("b", "a"))
    assert outcome(removed) == (
        "Fails" if level == "error" else UNCHECKED,
        [(level, "missing-reference")],
    )
    assert f"Deployment app needs {kind} a, which this change removes." in messages(removed)[0]
    misspelt = review(side("a", "a"), side("a", "b"))
    assert outcome(misspelt) == (UNCHECKED, [("warning", "missing-reference")])
    assert outcome(review(side("a", "a"), side("b", "b"))) == ("Passes", [])


@pytest.mark.parametrize(
    ("spec", "verdict"),
    [
        ({"priorityClassName": "critical"}, UNCHECKED),
        ({"priorityClassName": "system-cluster-critical"}, "Passes"),
        ({"priorityClassName": "used"}, "Passes"),
        ({"serviceAccountName": "made-by-terraform"}, "Passes"),
        ({"schedulerName": "volcano"}, UNCHECKED),
        ({"schedulerName": "default-scheduler"}, "Passes"),
        ({"schedulingGates": [{"name": "wait"}]}, UNCHECKED),
        ({"nodeName": "node-1"}, UNCHECKED),
        ({"resourceClaims": [{"name": "gpu"}]}, UNCHECKED),
        ({"toleration": [{"key": "a"}]}, UNCHECKED),
        ({"affinity": {"nodeAffinity": {"required": {"a": "b"}}}}, UNCHECKED),
        (
            {"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [{"match": "a"}]}}}},
            UNCHECKED,
        ),
        ({"containers": [{"name": "main", "requests": {"cpu": "1"}}]}, UNCHECKED),
        ({"terminationGracePeriodSeconds": 5, "securityContext": {"runAsUser": 1}}, "Passes"),
    ],
)
def test_a_new_pod_field_is_modelled_harmless_or_unchecked(review, spec, verdict):
    others = [POOL, workload(name="other", priorityClassName="used")]
    after = [*others, workload(**spec)]
    assert outcome(review([*others, workload()], after))[0] == verdict
    assert outcome(review(after, after)) == ("Passes", [])


def test_a_field_at_the_wrong_level_is_unchecked(review):
    slipped = workload()
    slipped["spec"]["nodeSelector"] = {"team": "a"}
    (entry,) = review([POOL, workload()], [POOL, slipped])["unchecked"]
    assert entry["reason"].startswith("Deployment app sets spec.nodeSelector.")


def test_the_default_storage_class_may_change_but_not_go(review):
    def default(name):
        marks = {"storageclass.kubernetes.io/is-default-class": "true"}
        return named("StorageClass", name, metadata={"name": name, "annotations": marks})

    assert outcome(review([POOL, default("a")], [POOL, default("b")]))[0] == "Passes"
    assert outcome(review([POOL, default("a")], [POOL]))[0] == UNCHECKED


def test_a_secret_may_become_an_external_secret(review):
    user = workload(volumes=[{"secret": {"secretName": "db"}}])
    maker = named("ExternalSecret", "db", "external-secrets.io/v1")
    assert outcome(review([POOL, user, named("Secret", "db")], [POOL, user, maker]))[0] == "Passes"


def autoscaler(target="app", least=1, most=20):
    spec = {"minReplicas": least, "maxReplicas": most}
    spec["scaleTargetRef"] = {"kind": "Deployment", "name": target}
    return resource("autoscaling/v2", "HorizontalPodAutoscaler", "app", spec)


@pytest.mark.parametrize(
    ("after", "code"),
    [(autoscaler("ap"), "missing-reference"), (autoscaler(most=2), "workload-reduced")],
)
def test_an_autoscaler_that_loses_its_target_or_its_room(review, after, code):
    rest = [POOL, workload(replicas=8)]
    assert outcome(review([*rest, autoscaler()], [*rest, after]))[1] == [("warning", code)]


def test_an_autoscalers_minimum_outranks_the_stated_replicas(review):
    """An m5.xlarge has 4 vCPUs, and holds one of these pods."""
    rest = [
        pool(line(TYPE, "In", "m5.xlarge"), outer={"limits": {"cpu": "16"}}),
        workload("3", replicas=2),
    ]
    answer = review([*rest, autoscaler()], [*rest, autoscaler(least=10)])
    assert (answer["failed"], answer["plan"]["after"]["pending"]) == (True, 6)
    answer = review([*rest, autoscaler()], [*rest, autoscaler(least=3, most=2)])
    assert outcome(answer) == ("Fails", [("error", "pods-rejected")])


def quota(cpu):
    return resource("v1", "ResourceQuota", "team", {"hard": {"requests.cpu": cpu}})


RANGE = resource("v1", "LimitRange", "a", {"limits": [{"type": "Container", "max": {"cpu": "2"}}]})
RELABELLED = workload()
RELABELLED["spec"]["selector"] = {"matchLabels": {"app": "web"}}


@pytest.mark.parametrize(
    ("beside", "after", "words"),
    [
        ([], workload("2", limits={"cpu": "1"}), "main requests 2 of cpu, above its limit of 1."),
        ([RANGE], workload(limits={"cpu": "3"}), "above the LimitRange's maximum of 2."),
        ([quota("4")], workload("1", replicas=5), "allows 4 of requests.cpu, and the workloads in"),
        ([], workload() | {"apiVersion": "apps/v1beta1"}, "its apiVersion must be apps/v1."),
        ([quota("4")], workload(containers=[{"name": "a"}]), "a lacks requests.cpu, which a"),
        ([], RELABELLED, "its selector asks for app=web, which its pods lack."),
    ],
)
def test_what_the_api_server_rejects_fails_once(review, beside, after, words):
    answer = review([POOL, *beside, workload()], [POOL, *beside, after])
    assert outcome(answer) == ("Fails", [("error", "pods-rejected")])
    assert words in messages(answer)[0]
    assert outcome(review([POOL, *beside, after], [POOL, *beside, after])) == ("Passes", [])


@pytest.mark.parametrize(
    ("after", "verdict"),
    [
        ([quota("80")], "Passes"),
        ([], "Passes"),
        ([quota("50")], UNCHECKED),
        ([quota("0")], "Fails"),
    ],
)
def test_a_quota_that_only_goes_up_passes(review, after, verdict):
    rest = [POOL, workload()]
    assert outcome(review([*rest, quota("60")], [*rest, *after]))[0] == verdict


def subnets(*values):
    return node_class(subnetSelectorTerms=[{"tags": {"discovery": value}} for value in values])


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        (pool(), pool(startupTaints=[{"key": "a", "effect": "NoSchedule"}]), UNCHECKED),
        (pool(startupTaints=[{"key": "a", "effect": "NoSchedule"}]), pool(), "Passes"),
        (subnets("prod"), subnets("prd"), UNCHECKED),
        (subnets("prod"), subnets("prod", "more"), "Passes"),
        (*(named("StorageClass", "a", provisioner=name) for name in ("ebs", "ebz")), UNCHECKED),
        (*(named("StorageClass", "a", reclaimPolicy=p) for p in ("Delete", "Retain")), "Passes"),
    ],
)
def test_what_only_the_cluster_can_confirm_is_unchecked(review, before, after, verdict):
    rest = [pool(name="other"), workload()]
    assert outcome(review([*rest, before], [*rest, after]))[0] == verdict


APP = [workload()]
REMOTE = flux("HelmRelease", "cache", chart={"spec": {"chart": "cache"}})
GROUP = """resource "aws_eks_node_group" "a" {
  node_group_name = "a"
  instance_types  = ["m5.large"]
}
"""
ORPHANED = {
    "Flux": (
        {"sync.yaml": flux("Kustomization", "a", path="./a"), "a/app.yaml": APP},
        "a/app.yaml",
    ),
    "Argo CD": (
        {"sync.yaml": application("a", source={"path": "a"}), "a/app.yaml": APP},
        "a/app.yaml",
    ),
    "only releases": (
        {
            "sync.yaml": flux("Kustomization", "a", path="./a"),
            "a/kustomization.yaml": {"resources": ["cache.yaml"]},
            "a/cache.yaml": REMOTE,
        },
        "a",
    ),
    "chart": (
        {
            "sync.yaml": flux("HelmRelease", "a", chart={"spec": {"chart": "./a"}}),
            "a/Chart.yaml": CHART,
            "a/templates/app.yaml": APP,
        },
        "a",
    ),
    "module": ({"sync.tf": 'module "a" {\n source = "./a"\n}\n', "a/main.tf": GROUP}, "a"),
}


@pytest.fixture
def committed(repository):
    def commit(files):
        repository.write({"pool.yaml": pool_of("m5.large")} | files)
        git("init")
        git("add", ".")
        git("commit", "-m", "Start")

    return commit


def orphans(repository):
    answer = run_json("explain", ".", "--base=git:HEAD", status=None, sources=repository.sources)
    entries = answer["unchecked"]
    return [entry["file"] for entry in entries if "nothing deploys" in entry["reason"]]


@pytest.mark.parametrize("layout", ORPHANED)
def test_what_loses_its_deployer_is_unchecked(repository, committed, layout):
    files, orphan = ORPHANED[layout]
    committed(files)
    assert orphans(repository) == []
    Path(next(iter(files))).unlink()
    assert orphans(repository) == [orphan]


def waiting_for(name):
    return [
        flux("Kustomization", "infra", path="./a"),
        flux("Kustomization", "apps", path="./a", dependsOn=[{"name": name}]),
    ]


def at_revision(revision):
    return application("a", source={"path": "a", "targetRevision": revision})


def on_branch(branch):
    return flux("GitRepository", "flux-system", ref={"branch": branch})


def in_subnet(subnet):
    return GROUP.replace("}", f'  subnet_ids = ["{subnet}"]\n}}')


@pytest.mark.parametrize(
    ("name", "content", "before", "after", "words"),
    [
        ("sync.yaml", waiting_for, "infra", "base", "depends on Kustomization base, which no"),
        ("sync.yaml", at_revision, "HEAD", "old", "now takes its files from revision old,"),
        ("sync.yaml", on_branch, "main", "old", "now takes its files from branch old,"),
        ("main.tf", in_subnet, "subnet-1", "subnet-2", "pool a gets another subnet_ids."),
    ],
)
def test_a_new_name_of_something_outside_the_files_is_unchecked(
    repository, committed, name, content, before, after, words
):
    committed({name: content(before), "a/app.yaml": APP})
    repository.write({name: content(after)})
    answer = run_json("explain", ".", "--base=git:HEAD", sources=repository.sources)
    (entry,) = answer["unchecked"]
    assert words in entry["reason"]


def test_a_file_may_move_with_its_deployer_but_not_without(repository, committed):
    committed(ORPHANED["Flux"][0] | {"a/other.yaml": [workload(name="other")]})
    Path("b").mkdir()
    git("mv", "a/app.yaml", "b")
    assert orphans(repository) == ["b/app.yaml"]
    repository.write({"sync.yaml": flux("Kustomization", "a", path="./b")})
    assert orphans(repository) == ["a/other.yaml"]
    git("mv", "a/other.yaml", "b")
    assert orphans(repository) == []
