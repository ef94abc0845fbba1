"""Terraform's variable files and workspaces, and the makers of nodes that are not read."""

import json
import subprocess

import pytest

from tests.support.commands import run, run_json
from tests.support.manifests import workload

GROUP = """\
variable "type" { default = "m5.large" }
variable "size" { default = 2 }
variable "owner" { default = "a" }
resource "aws_eks_node_group" "work" {
  cluster_name    = "shop-${var.owner}"
  node_group_name = "work"
  instance_types  = [var.type]
  tags            = { owner = var.owner }
  scaling_config {
    desired_size = var.size
    min_size     = 0
    max_size     = 40
  }
}
"""
LARGER = 'type = "m5.xlarge"\n'
BY_WORKSPACE = GROUP.replace(
    "[var.type]", '[lookup({ live = "m5.xlarge" }, terraform.workspace, "m5.large")]'
)


def files_to_give(answer):
    return [file for file, reason in answer.unread if "Name it with the other paths" in reason]


def test_files_are_loaded_in_terraforms_order(repository):
    """Source: Terraform's manual, "Variable definition precedence"."""
    repository.write({"main.tf": GROUP})
    for name, kind in [
        ("terraform.tfvars", "m5.xlarge"),
        ("terraform.tfvars.json", "m5.large"),
        ("a.auto.tfvars.json", "m5.xlarge"),
        ("b.auto.tfvars", "m5.large"),
    ]:
        content = {"type": kind} if name.endswith(".json") else f'type = "{kind}"\n'
        answer = repository.explain({name: content})
        assert (answer.selected, answer.unread) == ([kind], [])


def test_named_files_come_last_in_the_order_given(repository):
    files = {"main.tf": GROUP, "z.tfvars": 'type = "m5.large"'}
    files |= {"a.tfvars.json": {"type": "m5.xlarge"}, "other.tfvars": "size = 9"}
    answer = repository.explain(files, ".", "z.tfvars", "a.tfvars.json")
    assert (answer.selected, answer.unread) == (["m5.xlarge"], [])


@pytest.mark.parametrize("values", [LARGER, "size = 10\n"])
@pytest.mark.parametrize("name", ["stack/prod.tfvars", "settings/live/terraform.tfvars"])
def test_a_default_that_an_unread_file_sets_is_unknown(repository, name, values):
    answer = repository.explain({"stack/main.tf": GROUP, name: values})
    assert files_to_give(answer) == [name]
    assert (answer.selected == ["m5.large"]) == (values != LARGER)
    assert "m5.xlarge" not in str(answer.unread)
    assert repository.explain({}, ".", "--exclude", "*.tfvars").complete


def test_a_file_beyond_the_paths_counts_in_a_git_repository(repository):
    subprocess.run(["git", "init", "-q"], check=True)
    answer = repository.explain({"stack/main.tf": GROUP, "settings/a.tfvars": LARGER}, "stack")
    assert files_to_give(answer) == ["settings/a.tfvars"]
    assert repository.explain({}, "stack", "--exclude", "*.tfvars").complete


def test_a_variable_that_nothing_rests_on_raises_nothing(repository):
    files = {"stack/main.tf": GROUP, "stack/prod.tfvars": 'owner = "b"'}
    files |= {"db/main.tf": 'variable "type" {}', "db/prod.tfvars": 'type = "db.m5.large"'}
    answer = repository.explain(files)
    assert (answer.selected, answer.unread) == (["m5.large"], [])


def test_a_roots_folder_of_environments_gives_a_cluster_for_each(repository):
    files = {"main.tf": GROUP, "envs/prod.tfvars": LARGER, "envs/dev.tfvars": "size = 1"}
    answer = repository.explain(files)
    assert answer.selections == {("dev", "work"): ["m5.large"], ("prod", "work"): ["m5.xlarge"]}
    assert answer.complete


def test_a_pool_that_only_an_unread_file_defines_raises_no_error(repository):
    module = """\
variable "groups" { default = {} }
resource "aws_eks_node_group" "this" {
  for_each        = var.groups
  node_group_name = each.key
  instance_types  = [each.value]
  labels          = { role = each.key }
}
"""
    files = {"main.tf": GROUP + module, "soak/aws.tfvars": 'groups = { load = "m5.xlarge" }'}
    files["loader.yaml"] = workload(nodeSelector={"role": "load"})
    assert files_to_give(repository.explain(files)) == ["soak/aws.tfvars"]
    answer = repository.explain({}, ".", "soak/aws.tfvars")
    assert (answer.selections["default", "load"], answer.unread) == (["m5.xlarge"], [])


def test_a_local_modules_count_may_rest_on_an_unread_file(repository):
    call = 'variable "on" { default = true }\n'
    call += 'module "pool" {\n  source = "./pool"\n  count = var.on ? 1 : 0\n}\n'
    answer = repository.explain({"main.tf": call, "pool/main.tf": GROUP, "a.tfvars": "on = false"})
    assert files_to_give(answer) == ["a.tfvars"]


def test_an_encrypted_file_is_named_and_the_root_is_read(repository):
    (repository.top / "terraform.tfvars").write_bytes(b"\0GITCRYPT\0\xff\x9b")
    fixed = GROUP.replace("[var.type]", '["m5.xlarge"]').replace("var.size", "3")
    answer = repository.explain({"main.tf": fixed})
    reason = "it is encrypted or cannot be read, so the variables that it may set are unknown"
    assert (answer.selected, answer.unread) == (["m5.xlarge"], [("terraform.tfvars", reason)])
    assert repository.explain({}, ".", "--exclude", "*.tfvars").complete
    assert repository.explain({"main.tf": GROUP}).selected == []


def test_a_pool_with_no_instances_by_default_is_named(repository):
    switched = GROUP.replace("  tags", '  count = var.owner == "a" ? 0 : 1\n  tags')
    answer = repository.explain({"main.tf": switched, "app.yaml": workload()})
    assert answer.unread == [
        (
            "main.tf",
            "aws_eks_node_group.work is not created with the values that skuref loaded. "
            "If another .tfvars file turns it on, pass that file",
        )
    ]
    assert repository.explain({"terraform.tfvars": 'owner = "a"'}).unread == []


def test_the_workspace_is_asked_for_only_if_the_answer_rests_on_it(repository):
    answer = repository.explain({"main.tf": BY_WORKSPACE})
    assert answer.selected == []
    assert any("Pass `--workspace NAME`" in reason for _, reason in answer.unread)
    answer = repository.explain({}, ".", "--workspace", "live")
    assert (answer.selected, answer.unread) == (["m5.xlarge"], [])
    answer = repository.explain({"main.tf": GROUP.replace("var.owner", "terraform.workspace")})
    assert (answer.selected, answer.unread) == (["m5.large"], [])


def test_a_plan_gives_no_cost_for_a_default_that_may_not_hold(repository):
    files = {"main.tf": GROUP, "live.tfvars": LARGER + "size = 10"}
    repository.write(files)
    answer = run_json("plan", ".", sources=repository.sources)
    assert (answer["complete"], answer["running"]) == (False, [])
    answer = run_json("plan", ".", "live.tfvars", sources=repository.sources)
    assert [node["type"] for node in answer["running"]] == ["m5.xlarge"] * 10


def test_each_cluster_has_its_own_files_and_workspace(repository):
    clusters = {
        "one": ["a", "large.tfvars"],
        "two": {"paths": "b", "workspace": "live"},
        "three": {"paths": ["b"], "workspace": "default"},
    }
    files = {"a/main.tf": GROUP, "large.tfvars": LARGER, "b/main.tf": BY_WORKSPACE}
    files["mkdocs.yml"] = {"site_name": "x", "plugins": [{"skuref": {"clusters": clusters}}]}
    assert repository.explain(files, "--cloud", "aws").selections == {
        ("one", "work"): ["m5.xlarge"],
        ("two", "work"): ["m5.xlarge"],
        ("three", "work"): ["m5.large"],
    }


def test_a_named_file_that_is_missing_or_unused_is_said(repository):
    repository.write({"main.tf": GROUP, "other.tfvars": "colour = 1"})
    result = run("explain", ".", "gone.tfvars", sources=repository.sources, status=2)
    assert "gone.tfvars: there is no such file" in result.output
    assert repository.explain({}, ".", "other.tfvars").unread == [
        ("other.tfvars", "no Terraform module in the given paths declares this file's variables")
    ]


@pytest.mark.parametrize(
    "kind",
    [
        "aws_autoscaling_group",
        "aws_eks_fargate_profile",
        "azurerm_linux_virtual_machine_scale_set",
        "google_compute_region_instance_group_manager",
        "spotinst_ocean_aws",
    ],
)
def test_another_maker_of_nodes_is_named(repository, kind):
    reason = (
        f"{kind}.gpu may create nodes, and skuref does not read it. "
        "To see its nodes, pass the output of `kubectl get nodes,pods -A -o json`"
    )
    answer = repository.explain({"main.tf": GROUP, "gpu.tf": f'resource "{kind}" "gpu" {{}}'})
    assert (answer.selected, answer.unread) == (["m5.large"], [("gpu.tf", reason)])
    entry = {"mode": "managed", "type": kind, "name": "gpu", "instances": [{"attributes": {}}]}
    cluster = entry | {"type": "aws_eks_cluster"}
    state = {"terraform_version": "1.9.0", "resources": [entry, cluster]}
    answer = repository.explain({"s.json": state, "app.yaml": workload()}, "s.json", "app.yaml")
    assert answer.unread == [("s.json", reason)]


def test_machines_that_serve_no_cluster_raise_nothing(repository):
    group = 'resource "aws_autoscaling_group" "%s" {}\n'
    files = {"eks/main.tf": GROUP + group % "bastion", "shop/main.tf": group % "web"}
    assert repository.explain(files).unread == []


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("b.tf.json", {"resource": {"aws_eks_node_group": {}}}, "does not read .tf.json"),
        ("a_override.tf", 'variable "type" { default = "t3.small" }', "does not merge"),
        ("live/terragrunt.hcl", 'inputs = { type = "t3.small" }', "`terragrunt show -json`"),
    ],
)
def test_other_forms_of_terraform_are_named(repository, name, content, reason):
    answer = repository.explain({"main.tf": GROUP, name: content})
    assert any(file == name and reason in text for file, text in answer.unread)
    assert "t3.small" not in json.dumps(answer.unread)


@pytest.mark.parametrize(("namespace", "status"), [('"karpenter"', 1), ("var.owner", 0)])
def test_a_fargate_profile_may_take_only_the_pods_of_its_namespaces(repository, namespace, status):
    profile = (
        f'resource "aws_eks_fargate_profile" "a" {{\nselector {{\nnamespace = {namespace}\n}}\n}}'
    )
    files = {"main.tf": GROUP + profile, "app.yaml": workload(cpu="8")}
    assert not repository.explain(files, status=status).complete


@pytest.mark.parametrize("others", [{}, {"live.tfvars": 'family = "m5"'}])
def test_a_variable_with_no_value_stays_unknown_in_a_local_module(repository, others):
    call = 'variable "family" {}\nmodule "pool" {\n  source = "./pool"\n  type = var.family\n}\n'
    module = GROUP.replace("[var.type]", '["${var.type}.large"]')
    answer = repository.explain({"main.tf": call, "pool/main.tf": module} | others)
    reason = "a placeholder hides part of pool work"
    if not others:
        reason = (
            "part of pool work is unknown, and no value is given for the required variable family. "
            "Pass a .tfvars file that sets it"
        )
    assert ("pool/main.tf", reason) in answer.unread
    assert (answer.selected, files_to_give(answer)) == ([], list(others))


@pytest.mark.parametrize(
    ("declaration", "argument", "expression"),
    [
        ('default = "m5.xlarge"', "", "var.given"),
        ('default = "m5.large"', "given = null", 'var.given == null ? "m5.xlarge" : var.given'),
        ('default = "m5.xlarge"\nnullable = false', "given = null", "var.given"),
        ('type = object({ a = optional(string, "m5.xlarge") })', "given = {}", "var.given.a"),
        ("default = true", "given = false", '!var.given ? "m5.xlarge" : "m5.large"'),
    ],
)
def test_a_local_module_takes_its_arguments_as_in_terraform(
    repository, declaration, argument, expression
):
    module = f'variable "given" {{\n{declaration}\n}}\n' + GROUP.replace("var.type", expression)
    call = f'module "pool" {{\nsource = "./pool"\n{argument}\n}}\n'
    answer = repository.explain({"main.tf": call, "pool/main.tf": module})
    assert (answer.selected, answer.unread) == (["m5.xlarge"], [])


@pytest.mark.parametrize("condition", ["!var.on", "true && var.on", "module.names.on == true"])
def test_a_condition_on_an_unknown_variable_is_unknown(repository, condition):
    root = 'variable "on" { default = true }\nmodule "names" {\nsource = "./n"\non = var.on\n}\n'
    root += GROUP.replace("var.type", f'{condition} ? "m5.large" : "m5.xlarge"')
    names = 'variable "on" {}\noutput "on" { value = var.on }\n'
    answer = repository.explain({"main.tf": root, "n/main.tf": names, "a.tfvars": "on = false"})
    assert (answer.selected, files_to_give(answer)) == ([], ["a.tfvars"])


@pytest.mark.parametrize(
    ("repetition", "expression"),
    [
        ("", '"${module.names.family}.xlarge"'),
        ("count = 1", '"${module.names[0].family}.xlarge"'),
        ("count = 1", '"${one(module.names[*].family)}.xlarge"'),
        ('for_each = toset(["a"])', '"${module.names["a"].family}.xlarge"'),
    ],
)
def test_a_local_modules_output_reaches_a_pool(repository, repetition, expression):
    root = f'module "names" {{\nsource = "./n"\n{repetition}\n}}\n'
    root += f'module "pool" {{\nsource = "./pool"\ntype = {expression}\n}}\n'
    names = 'output "family" { value = "m5" }\noutput "id" { value = data.a.b.id }\n'
    answer = repository.explain({"main.tf": root, "n/main.tf": names, "pool/main.tf": GROUP})
    assert (answer.selected, answer.unread) == (["m5.xlarge"], [])


@pytest.mark.parametrize(
    ("case", "files", "selected"),
    [
        ("repo-encrypted-var-file", {"terraform.tfvars"}, ["m6i.xlarge"]),
        (
            "repo-pool-in-unread-var-file",
            {"scenarios/soak/aws.tfvars", "modules/eks/main.tf"},
            ["m6i.large"],
        ),
        ("repo-pools-off-by-default", {"main.tf"}, ["m6i.large"]),
        ("repo-self-managed-nodes", {"gpu.tf"}, ["m6i.large"]),
        ("repo-terraform-workspaces", {"main.tf"}, []),
        (
            "repo-var-files-elsewhere",
            {
                "terraform/settings/production/cluster.tfvars",
                "terraform/settings/staging/cluster.tfvars",
                "terraform/stacks/cluster/main.tf",
            },
            [],
        ),
    ],
)
def test_a_sample_repository_is_partial_and_names_what_it_lacks(explained, case, files, selected):
    answer = explained(case, ".")
    assert ({file for file, _ in answer.unread}, answer.selected) == (files, selected)
