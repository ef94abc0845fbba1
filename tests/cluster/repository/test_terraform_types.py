"""A variable takes its declared type. The known values are those that OpenTofu's console gives."""

import pytest

from skuref.cluster.reading.manifests import Manifests

UNKNOWN = "<unknown>"
POOL = "object({ size = optional(number, 1), zones = optional(list(string), []), id = string })"
CASES = [
    ("bool", '"false"', "var.x == false", "true"),
    ("number", '"3"', "var.x == 3", "true"),
    ("string", "3", 'var.x == "3"', "true"),
    ("set(string)", '["b", "a", "b"]', "[for key, value in var.x : key]", ["a", "b"]),
    ("map(string)", "{ a = 1 }", 'var.x["a"] == "1"', "true"),
    ("list(string)", "null", "var.x == null", "true"),
    ("object({ a = number })", "{ a = 1, typo = 2 }", "keys(var.x)", ["a"]),
    (POOL, '{ id = "a", size = null }', "var.x", {"id": "a", "size": "1", "zones": []}),
    ("object({ a = optional(object({ b = optional(number, 7) }), {}) })", "{}", "var.x.a.b", "7"),
    ("any", '{ a = "1", b = [2] }', "var.x", {"a": "1", "b": ["2"]}),
]


def module(constraint, expression):
    return f"""
        variable "x" {{ type = {constraint} }}
        resource "aws_eks_node_group" "a" {{
          instance_types = ["m5.large"]
          tags = {{ result = {expression} }}
        }}
    """


def called_with(value, text):
    return {"main.tf": f'module "m" {{\n source = "./m"\n x = {value}\n}}', "m/main.tf": text}


@pytest.fixture
def result(repository):
    def of(files):
        repository.write(files)
        [cluster] = Manifests(["."]).load()
        [pool] = cluster.pools
        return pool.at.value["tags"]["result"]

    return of


@pytest.mark.parametrize(("constraint", "value", "expression", "expected"), CASES)
def test_a_root_variable_is_converted(result, constraint, value, expression, expected):
    files = {"main.tf": module(constraint, expression), "terraform.tfvars": f"x = {value}"}
    assert result(files) == expected


@pytest.mark.parametrize(("constraint", "value", "expression", "expected"), CASES)
def test_a_modules_argument_is_converted(result, constraint, value, expression, expected):
    assert result(called_with(value, module(constraint, expression))) == expected


def test_an_unknown_attribute_takes_no_default_and_hides_no_other(result):
    value = '{ a = { id = "a", size = data.a.b.size, zones = ["x", data.a.b.zone] } }'
    assert result(called_with(value, module(f"map({POOL})", "var.x"))) == {
        "a": {"id": "a", "size": UNKNOWN, "zones": ["x", UNKNOWN]}
    }


def test_a_set_names_the_instances(repository):
    repository.write(
        {
            "main.tf": """
        variable "teams" {
          type = set(string)
          default = ["web", "api"]
        }
        resource "aws_eks_node_group" "a" {
          for_each = var.teams
          node_group_name = each.key
        }
    """
        }
    )
    [cluster] = Manifests(["."]).load()
    assert sorted(pool.name for pool in cluster.pools) == ["api", "web"]
