"""Telling the clusters of a repository apart."""

import pytest
import yaml

from tests.support.commands import run, run_json
from tests.support.dumps import live_pod, running_node
from tests.support.manifests import CAPACITY, TYPE, line, pool, workload
from tests.support.repositories import application, flux, pool_chart, pool_of

SMALL, LARGE = pool_of("m5.large"), pool_of("m5.xlarge")
OTHER = pool_of("m5.xlarge", name="other")
NEEDS_LARGE = workload(cpu="3")

LAYOUTS = {
    "one cluster": ({"a/pool.yaml": SMALL, "b/pool.yaml": OTHER}, {"default": ["other", "apps"]}),
    "regions of one environment": (
        {"prod-eu/pool.yaml": SMALL, "prod-us/pool.yaml": LARGE},
        {"prod-eu": ["apps"], "prod-us": ["apps"]},
    ),
    "folders of folders": (
        {f"clusters/{path}/pool.yaml": SMALL for path in ("aws/dev", "aws/prod", "edge")},
        {"aws/dev": ["apps"], "aws/prod": ["apps"], "edge": ["apps"]},
    ),
    "environments": (
        {"dev/pool.yaml": SMALL, "production/pool.yaml": OTHER},
        {"dev": ["apps"], "production": ["other"]},
    ),
    "namespaces": (
        {"pool.yaml": SMALL, "dev/a.yaml": workload(name="a"), "prod/b.yaml": workload(name="b")},
        {"default": ["apps"]},
    ),
    "one name inside another": (
        {"clusters/prod/pool.yaml": SMALL, "clusters/prod-eu/pool.yaml": OTHER},
        {"prod": ["apps"], "prod-eu": ["other"]},
    ),
    "an environment in two trees": (
        {
            "clusters/prod-eu/pool.yaml": SMALL,
            "clusters/dev/pool.yaml": SMALL,
            "infra/production/pool.yaml": OTHER,
        },
        {"dev": ["apps"], "prod-eu": ["other", "apps"]},
    ),
    "overlays of one base": (
        {"base/pool.yaml": SMALL, "base/kustomization.yaml": {"resources": ["pool.yaml"]}}
        | {
            f"overlays/{name}/kustomization.yaml": {"resources": ["../../base"]}
            for name in ("blue", "green")
        },
        {"blue": ["apps"], "green": ["apps"]},
    ),
    "a chart's environments": (
        pool_chart() | {f"chart/values-{name}.yaml": "{}" for name in ("dev", "prod")},
        {"dev": ["apps"], "prod": ["apps"]},
    ),
    "Flux": (
        {"pools/pool.yaml": SMALL}
        | {
            f"clusters/{name}/pools.yaml": flux("Kustomization", "pools", path="pools")
            for name in "ab"
        },
        {"a": ["apps"], "b": ["apps"]},
    ),
    "Argo CD's destinations": (
        {
            "pools/pool.yaml": SMALL,
            "hub.yaml": [
                application(name, {"name": name}, source={"path": "pools"}) for name in "ab"
            ],
        },
        {"a": ["apps"], "b": ["apps"]},
    ),
    "addresses of the same numbers": (
        {
            "pools/pool.yaml": SMALL,
            "hub.yaml": [
                application(host, {"server": f"https://{host}"}, source={"path": "pools"})
                for host in ("192.0.2.1", "192.1.2.0")
            ],
        },
        {"192.0.2.1": ["apps"], "192.1.2.0": ["apps"]},
    ),
    "Argo CD's own cluster and another": (
        {
            "small/pool.yaml": SMALL,
            "other/pool.yaml": OTHER,
            "hub.yaml": [
                application("a", {"name": "edge"}, source={"path": "small"}),
                application("b", {"name": "in-cluster"}, source={"path": "other"}),
            ],
        },
        {"edge": ["apps"], "in-cluster": ["other"]},
    ),
}


@pytest.mark.parametrize(("files", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_cluster_has_its_own_pools(repository, files, expected):
    answer = repository.explain(files)
    names = [cluster["name"] for cluster in answer.clusters]
    assert {
        name: [p["name"] for p in answer.pools if p["cluster"] == name] for name in names
    } == expected
    assert answer.complete


TWO = {"clusters/east/pool.yaml": SMALL, "clusters/west/pool.yaml": LARGE}
COLLIDING = {"east/pool.yaml": SMALL, "west/pool.yaml": LARGE}


def questions(answer):
    return [entry["reason"] for entry in answer.skipped if entry["cause"] == "cluster"]


def block_of(answer):
    (block,) = {f["yaml"] for f in answer.findings if f["code"] == "which-cluster"}
    return block


@pytest.mark.parametrize(
    ("folder", "level"), [("clusters/east", "error"), ("common", "error"), ("apps", "note")]
)
def test_a_pod_is_an_error_only_where_it_surely_runs(repository, folder, level):
    files = TWO | {f"{folder}/app.yaml": NEEDS_LARGE}
    answer = repository.explain(files, status=int(level == "error"))
    of_pod = [f for f in answer.findings if f["code"] != "which-cluster"]
    assert [(f["level"], f["cluster"]) for f in of_pod] == [(level, "east")]
    assert answer.complete == (level == "error")


def test_a_workload_of_a_custom_kind_is_asked_about_too(repository):
    service = workload(name="web") | {"apiVersion": "serving.knative.dev/v1", "kind": "Service"}
    plan = repository.explain(TWO | {"run/web.yaml": service}, ".", "--no-savings", command="plan")
    assert questions(plan) == ["skuref cannot tell which clusters have Service web"]
    assert plan.nodes == []


def test_a_pod_of_no_known_cluster_is_named_and_not_priced_in_each(repository):
    files = TWO | {"apps/app.yaml": workload(name="web")}
    plan = repository.explain(files, ".", "--no-savings", command="plan")
    assert questions(plan) == ["skuref cannot tell which clusters have Deployment web"]
    assert (plan.nodes, plan.bound) == ([], "lower")
    assert run("explain", ".", sources=repository.sources).stdout.splitlines()[0] == (
        "A partial answer; it is unclear which files belong to which cluster. Found 2 clusters. "
        "Each is told apart by the name of its folder or overlay."
    )


def test_a_collision_is_named_and_the_block_that_is_offered_removes_it(repository):
    files = COLLIDING | {"west/app.yaml": NEEDS_LARGE, "apps/web.yaml": workload(name="web")}
    answer = repository.explain(files)
    assert questions(answer) == [
        "NodePool apps is defined twice, at east/pool.yaml:1, west/pool.yaml:1"
    ]
    assert (len(answer.clusters), len(answer.pools), answer.complete) == (1, 2, False)
    assert yaml.safe_load(block_of(answer))["plugins"][0]["skuref"] == {
        "manifests": [],
        "clusters": {"east": ["east"], "west": ["west"]},
    }
    pasted = repository.explain({"mkdocs.yml": block_of(answer)}, "-v")
    assert (list(pasted.selections), pasted.complete, pasted.findings) == (
        [("east", "apps"), ("west", "apps")],
        True,
        [],
    )


def test_the_block_names_overlays_and_not_their_base(repository):
    files = {"base/pool.yaml": SMALL, "base/kustomization.yaml": {"resources": ["pool.yaml"]}}
    files |= {f"{name}/kustomization.yaml": {"resources": ["../base"]} for name in ("a", "b")}
    answer = repository.explain(files)
    assert questions(answer) == [
        "NodePool apps is defined twice, at base/pool.yaml:1 (for a and b)"
    ]
    assert yaml.safe_load(block_of(answer))["plugins"][0]["skuref"] == {
        "manifests": [],
        "clusters": {"a": ["a"], "b": ["b"]},
    }


def test_the_block_keeps_a_variable_file_that_was_named(repository):
    answer = repository.explain(COLLIDING | {"sizes.tfvars": "size = 2\n"}, ".", "sizes.tfvars")
    keys = yaml.safe_load(block_of(answer))["plugins"][0]["skuref"]
    assert keys["manifests"] == ["sizes.tfvars"]


def test_the_block_gives_each_cluster_its_variable_file(repository):
    module = (
        'variable "type" {}\nresource "aws_eks_node_group" "a" {\n instance_types = [var.type]\n}'
    )
    files = {"tf/main.tf": module, "k8s/web.yaml": workload(name="web")}
    files |= {f"tf/envs/{name}.tfvars": 'type = "m5.large"' for name in ("dev", "prod")}
    block = block_of(repository.explain(files))
    assert "# paths: [k8s]\n" in block
    assert yaml.safe_load(block)["plugins"][0]["skuref"] == {
        "manifests": ["tf"],
        "clusters": {"dev": ["tf/envs/dev.tfvars"], "prod": ["tf/envs/prod.tfvars"]},
    }


def test_no_block_is_offered_that_would_leave_the_collision(repository):
    answer = repository.explain({"pools.yaml": f"{SMALL}\n---\n{LARGE}"})
    assert (len(questions(answer)), block_of(answer)) == (1, None)


def test_a_workload_that_is_defined_twice_is_planned_once(repository):
    files = {"pool.yaml": SMALL} | {f"{name}/web.yaml": workload(cpu="1") for name in "ab"}
    plan = repository.explain(files, ".", "--no-savings", command="plan")
    assert (plan.hourly, plan.bound, plan.complete) == ("0.096", "none", False)


@pytest.mark.parametrize("command", ["explain", "plan"])
def test_every_format_says_what_a_later_file_replaces(repository, command):
    repository.write(
        {"cluster/pool.yaml": SMALL, "cluster/app.yaml": NEEDS_LARGE, "new.yaml": LARGE}
    )
    formats = ["text", "json", "markdown"]
    if command == "explain":
        formats += ["github", "sarif"]
    for name in formats:
        printed = run(command, "cluster", "new.yaml", "--format", name, sources=repository.sources)
        said = "NodePool apps in new.yaml replaces the one in cluster/pool.yaml."
        assert said in " ".join(printed.stdout.split()), name


def test_only_a_later_file_replaces(repository):
    repository.write({"old/pool.yaml": SMALL, "new.yaml": LARGE})
    later = repository.explain({}, "new.yaml", "old/pool.yaml")
    assert (later.selected, later.complete) == (["m5.large"], True)
    assert len(questions(repository.explain({}, "new.yaml", "old"))) == 1


def test_files_of_two_clusters_do_not_replace_each_other(repository):
    answer = repository.explain(TWO, *TWO)
    assert (list(answer.selections), answer.findings) == ([("east", "apps"), ("west", "apps")], [])


def test_the_files_of_a_project_collide(repository):
    project = {"plugins": [{"skuref": {"manifests": ["*/pool.yaml"]}}]}
    answer = repository.explain(COLLIDING | {"mkdocs.yml": project}, "-v")
    assert (len(answer.pools), len(questions(answer))) == (2, 1)


def test_a_folder_that_makes_no_cluster_is_still_accounted_for(repository):
    answer = repository.explain(TWO | {"clusters/notes/owners.yaml": {"team": "web"}})
    assert [cluster["name"] for cluster in answer.clusters] == ["east", "west"]
    assert [entry["file"] for entry in answer.skipped] == ["clusters/notes/owners.yaml"]


def test_the_first_line_says_that_there_is_no_pool(repository):
    repository.write({"app.yaml": workload()})
    assert run("explain", ".", sources=repository.sources).stdout.splitlines()[0] == (
        "No pool was found, so every instance type is considered."
    )


def test_the_project_settles_it(repository):
    keys = {"clusters": {"one": "east", "two": ["west", "apps"]}}
    files = {"east/pool.yaml": SMALL, "west/pool.yaml": LARGE, "apps/app.yaml": NEEDS_LARGE}
    answer = repository.explain(files | {"mkdocs.yml": {"plugins": [{"skuref": keys}]}}, "-v")
    assert [(w["cluster"], w["chosen"]) for w in answer.workloads] == [("two", True)]
    assert list(repository.explain({}, "--cluster", "one").selections) == [("one", "apps")]
    assert "Did you mean two?" in run("explain", "--cluster", "twoo", status=2).output


def test_a_plan_adds_its_clusters_up(repository):
    files = {"dev/pool.yaml": SMALL, "prod/pool.yaml": LARGE, "common/app.yaml": workload()}
    plan = repository.explain(files, ".", "--no-savings", command="plan")
    assert [(c["name"], c["hourly"]) for c in plan.clusters] == [
        ("dev", "0.096"),
        ("prod", "0.192"),
    ]
    assert plan.hourly == "0.288"
    assert (
        "## Cluster prod"
        in run("plan", ".", "--format=markdown", sources=repository.sources).stdout
    )


def test_overlays_that_run_side_by_side_are_one_cluster(in_fault, program):
    program("kustomize")
    in_fault("repo-overlays-are-roles")
    plan = run_json("plan", ".", "--no-savings")
    assert [cluster["name"] for cluster in plan["clusters"]] == ["default"]
    assert [node["type"] for node in plan["running"]] == ["m6i.large", "m6i.large"]
    assert (plan["hourly"], plan["complete"]) == ("0.192", True)


def test_a_dump_is_planned_with_the_pool_of_a_later_file(repository):
    nodes = [running_node(f"node-{number}", pool="apps") for number in range(3)]
    pods = [live_pod(f"web-{number}", f"node-{number}", cpu="1", app="web") for number in range(3)]
    on_demand = line(CAPACITY, "In", "on-demand")
    live, edited = (
        pool(line(TYPE, "In", name), on_demand, name="apps") for name in ("m5.large", "m5.xlarge")
    )
    files = {"dump.yaml": [live, *nodes, *pods], "pools.yaml": [edited]}
    plan = repository.explain(files, "dump.yaml", "pools.yaml", "--repack", command="plan")
    assert [node["type"] for node in plan.nodes] == ["m5.xlarge"]
    assert (plan.today_hourly, plan.hourly, plan.complete) == ("0.288", "0.192", True)


def test_the_block_leaves_a_pod_of_no_known_cluster_to_the_user(repository):
    files = TWO | {"apps/app.yaml": NEEDS_LARGE, "common/web.yaml": workload(name="web")}
    block = block_of(repository.explain(files))
    assert block.splitlines()[:2] == [
        "# Add each path below to the clusters that use it. skuref does not read it until then.",
        "# paths: [apps]",
    ]
    assert yaml.safe_load(block)["plugins"][0]["skuref"] == {
        "manifests": ["common"],
        "clusters": {"east": ["clusters/east"], "west": ["clusters/west"]},
    }
    assert repository.explain({"mkdocs.yml": block}, "-v").findings == []


@pytest.mark.parametrize(("cpu", "code"), [("1500m", "fit-unknown"), ("3", "fits-nowhere")])
def test_a_daemon_set_of_no_known_cluster_excuses_only_the_room_it_takes(repository, cpu, code):
    """An m5.large has 2 CPUs."""
    files = TWO | {
        "agents/agent.yaml": workload(cpu="1", name="agent") | {"kind": "DaemonSet"},
        "clusters/east/app.yaml": workload(cpu=cpu),
    }
    answer = repository.explain(files, status=int(code == "fits-nowhere"))
    assert [f["code"] for f in answer.findings if f["file"] == "clusters/east/app.yaml"] == [code]


def test_a_cluster_that_is_left_without_a_path_makes_the_answer_partial(repository):
    project = {"plugins": [{"skuref": {"clusters": {"east": "east", "west": []}}}]}
    answer = repository.explain(COLLIDING | {"mkdocs.yml": project}, "-v")
    assert answer.unread == [("west", "mkdocs.yml lists no path for this cluster")]
    assert not answer.complete


def test_an_environment_that_nothing_deploys_is_not_added_in_silence(repository):
    files = {
        "pool.yaml": SMALL,
        "app.yaml": application("web", source={"path": "overlays/prod"}),
        "overlays/prod/web.yaml": workload(name="web"),
        "overlays/dev/web.yaml": workload(name="web-dev"),
        "overlays/dev/kustomization.yaml": {"resources": ["web.yaml"]},
    }
    plan = repository.explain(files, ".", "--no-savings", command="plan")
    assert [entry["file"] for entry in plan.skipped if entry["cause"]] == ["overlays/dev"]
    assert [entry["name"] for entry in plan.workloads] == ["web"]
