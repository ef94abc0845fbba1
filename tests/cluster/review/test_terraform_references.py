"""Two values that only the cloud knows are not the same for that."""

import pytest

MODULE = """
variable "name" {}
variable "role" {}
variable "subnets" {}
resource "aws_eks_node_group" "this" {
  cluster_name = "c"
  node_group_name = var.name
  node_role_arn = var.role
  subnet_ids = var.subnets
  instance_types = ["m5.large"]
}
"""
FIRST_SUBNETS = 'slice(module.vpc.private_subnets, 0, lookup(each.value, "zones", 3))'
LOST_SUBNET = (
    "subnet_ids of aws_eks_node_group.this may have lost a subnet. A subnet is in one zone, so a "
    "pool may lose a zone that pods or volumes need"
)
OTHER_ROLE = (
    "node_role_arn of aws_eks_node_group.this takes aws_iam_role.b.arn instead of "
    "aws_iam_role.a.arn, and skuref cannot tell whether its new nodes will launch"
)


def root(groups="apps = {}", role="aws_iam_role.a.arn", subnets=FIRST_SUBNETS):
    main = f"""
    resource "aws_iam_role" "a" {{}}
    resource "aws_iam_role" "b" {{}}
    locals {{
      groups = {{ {groups} }}
    }}
    module "groups" {{
      source = "./group"
      for_each = local.groups
      name = each.key
      role = {role}
      subnets = {subnets}
    }}
    """
    return {"main.tf": main, "group/main.tf": MODULE}


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        (root(), root(role="aws_iam_role.b.arn"), OTHER_ROLE),
        (
            root("apps = { role = aws_iam_role.a.arn }", "each.value.role"),
            root("apps = { role = aws_iam_role.b.arn }", "each.value.role"),
            OTHER_ROLE,
        ),
        (root(), root("apps = { zones = 2 }"), LOST_SUBNET),
        (root("apps = { zones = 3 }"), root("apps = { zones = 2 }"), LOST_SUBNET),
        (root(), root(subnets="[module.vpc.private_subnets[0]]"), LOST_SUBNET),
        (root(), root('apps = { owner = "shop" }'), None),
        (root(), root("apps = {}, jobs = { zones = 1 }"), None),
    ],
)
def test_an_unknown_argument_is_compared_through_calls_and_instances(
    reasons_for, before, after, reason
):
    assert reasons_for(before, after) == ([reason] if reason else [])


NETWORK = """
variable "subnets" {}
resource "aws_subnet" "nodes" {
  for_each = var.subnets
  cidr_block = each.value
}
resource "aws_eks_node_group" "apps" {
  node_group_name = "apps"
  instance_types = ["m5.large"]
}
"""


@pytest.mark.parametrize(
    ("name", "holding"),
    [
        ("envs/prod/terraform.tfvars", lambda cidr: f'subnets = {{ a = "{cidr}" }}'),
        ("terraform.tfvars.json", lambda cidr: {"subnets": {"a": cidr}}),
        ("terraform.tfvars", lambda cidr: f'\ufeffsubnets = {{ a = "{cidr}" }}'),
    ],
)
def test_a_network_takes_its_values_from_any_variable_file(reasons_for, name, holding):
    before, after = ({name: holding(cidr)} for cidr in ("10.0.0.0/20", "10.0.0.0/28"))
    assert reasons_for(before | {"main.tf": NETWORK}, after) == [
        "aws_subnet.nodes changes for_each, and skuref cannot tell whether nodes will still launch "
        "and join the cluster"
    ]
