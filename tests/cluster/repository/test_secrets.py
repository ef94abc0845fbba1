"""A rendering that fails is told in skuref's own words, and shows no value."""

import json
import random
import string
from itertools import cycle

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config

from skuref.cli import main
from tests.support.commands import files_in, git, run
from tests.support.manifests import dump, resource, workload
from tests.support.repositories import CHART, application, flux, pool_of

OWN = {"pool.yaml": pool_of("m5.large"), "app.yaml": workload()}
FAILS = "at {}:2, the template fails with these values"
FAILURES = {
    "{{ range .Values.secret }}{{ end }}": "at {}:2, a value has the wrong type",
    "{{ fail .Values.secret }}": "at {}:2, the chart refuses its values, with `required` or `fail`",
    '{{ tpl (printf "{{ %s }}" .Values.secret) . }}': FAILS,
    "{{ include .Values.secret . }}": "at {}:2, the template includes one that is not defined",
    "{{ mustFromJson .Values.secret | semver }}": FAILS,
    "password: *{{ .Values.secret }}": "in {}, the template's output is not valid YAML",
    "{{ .Values.no.such }}": "at {}:2, the template uses a value that is not set",
    "{{ if }}": "at {}:2, the template has a syntax error",
}
NO_MANIFEST = "? [{{ .Values.secret }}]\n: 1\n---\nitems: {{ .Values.secret }}\nkind: [List]"


def chart(name, template, **values):
    return {
        f"{name}/Chart.yaml": CHART,
        f"{name}/values.yaml": values,
        f"{name}/templates/a.yaml": f"# A comment\n{template}\n",
    }


def in_defaults(name, secret):
    return {f"{name}/values.yaml": {"secret": secret}}


def in_a_values_file(name, secret):
    source = {"path": name, "helm": {"valueFiles": ["given.yaml"]}}
    return {
        f"{name}/given.yaml": {"secret": secret},
        f"{name}.yaml": application(name, source=source),
    }


def in_flux_values(name, secret):
    spec = {"chart": {"spec": {"chart": f"./{name}"}}, "values": {"secret": secret}}
    return {f"{name}.yaml": flux("HelmRelease", name, **spec)}


def in_a_flux_parameter(name, secret):
    source = {"kind": "ConfigMap", "name": name, "valuesKey": "key", "targetPath": "secret"}
    release = flux("HelmRelease", name, chart={"spec": {"chart": name}}, valuesFrom=[source])
    data = resource("v1", "ConfigMap", name, None) | {"data": {"key": secret}}
    return {f"{name}.yaml": [release, data]}


def in_an_argo_parameter(name, secret):
    source = {"path": name, "helm": {"parameters": [{"name": "secret", "value": secret}]}}
    return {f"{name}.yaml": application(name, source=source)}


def in_a_terraform_variable(name, secret):
    release = f'chart = "./{name}"\nset {{\nname = "secret"\nvalue = var.{name}\n}}'
    module = f'variable "{name}" {{}}\nresource "helm_release" "{name}" {{\n{release}\n}}\n'
    return {f"{name}.tf": module, f"{name}.auto.tfvars": f"{name} = {json.dumps(secret)}\n"}


CARRIERS = (
    *(in_defaults, in_a_values_file, in_flux_values),
    *(in_a_flux_parameter, in_an_argo_parameter, in_a_terraform_variable),
)


def formats_of(command):
    (option,) = (p for p in main.get_command(None, command).params if "--format" in p.opts)
    return option.type.choices


def test_a_planted_secret_is_in_no_output(repository, cached_renderings):
    draw = random.Random(29)
    secret = "S" + "".join(draw.choices(string.ascii_letters, k=15))
    templates = [*FAILURES, NO_MANIFEST]
    shapes = ["{}", "{}", "a,{}", "{}: b", "Error: {}", "a\n\n{}", "pools/templates/{}:1"]
    cases = list(zip(cycle(CARRIERS), draw.sample(templates, len(templates))))
    repository.write(OWN)
    git("init")
    git("add", ".")
    git("commit", "-m", "Start")
    for number, (carrier, template) in enumerate(cases):
        repository.write(chart(f"c{number}", template))
        repository.write(carrier(f"c{number}", draw.choice(shapes).format(secret)))
    assert len(repository.explain({}).unread) == len(cases)

    outputs = []
    for command, *options in (["explain", "-v"], ["explain", "--base=git:HEAD"], ["plan"]):
        for name in formats_of(command):
            arguments = (command, ".", *options, f"--format={name}")
            result = run(*arguments, status=None, sources=repository.sources)
            outputs.append(result.stdout + result.stderr)
    keys = {"sources": list(map(str, repository.sources)), "manifests": "../repository"}
    site = {
        "site_name": "Site",
        "theme": "mkdocs",
        "plugins": [{"skuref": keys | {"pages": "none"}}],
    }
    repository.write({"../site/mkdocs.yml": site, "../site/docs/index.md": "Hello"})
    config = load_config(str(repository.top.parent / "site/mkdocs.yml"))
    config.plugins.on_startup(command="build", dirty=False)
    build(config)
    pages = b"".join(files_in(repository.top.parent / "site/site").values()).decode("latin-1")
    assert "was not rendered" in pages
    assert [text for text in (*outputs, pages) if secret.lower() in text.lower()] == []


@pytest.mark.parametrize(("template", "cause"), FAILURES.items())
def test_helms_failure_has_a_place_a_cause_and_a_command(repository, template, cause):
    answer = repository.explain(OWN | chart("web", template, secret="hunter2"))
    said = cause.format("web/templates/a.yaml")
    assert answer.unread == [
        (
            "web/Chart.yaml",
            f"chart web was not rendered: {said}. For details, run `helm template web`",
        )
    ]


def test_the_command_names_the_files_of_values_and_no_value(repository):
    helm = {"valueFiles": ["a b.yaml"], "parameters": [{"name": "secret[x]", "value": "hunter2"}]}
    files = {
        "web/a b.yaml": "a: b",
        "a.yaml": application("a", source={"path": "web", "helm": helm}),
    }
    ((_, reason),) = repository.explain(OWN | chart("web", "") | files).unread
    assert reason == (
        "Application a was not rendered: helm cannot parse a parameter. For details, run "
        "`helm template web '--values=web/a b.yaml'` with the values that the release sets"
    )


SECRET = {"apiVersion": "v1", "kind": "Secret", "stringData": {"password": "hunter2"}}


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"resources": ["secret.yaml"]}, "in live/secret.yaml, an object has no kind or no name"),
        (
            {"patches": [{"patch": "password: hunter2"}]},
            "in live/kustomization.yaml, a patch is not valid",
        ),
        (
            {"hunter2": "a"},
            "in live/kustomization.yaml, a kustomization has a field that is unknown or of the "
            "wrong type",
        ),
        (
            {"patchesStrategicMerge": ["patch.yaml"]},
            "at live/patch.yaml:1, a patch matches no object, or several",
        ),
    ],
)
def test_kustomizes_failure_has_a_place_a_cause_and_a_command(repository, config, cause):
    files = {
        "live/kustomization.yaml": config,
        "live/secret.yaml": SECRET,
        "live/patch.yaml": dump(workload(name="hunter2")),
    }
    assert repository.explain(OWN | files).unread == [
        (
            "live/kustomization.yaml",
            f"this kustomization was not built, so skuref read its files without patches: "
            f"{cause}. For details, run "
            "`kustomize build --load-restrictor=LoadRestrictionsNone live`",
        )
    ]
    assert "hunter2" not in run("explain", ".", "-v", sources=repository.sources).output


def test_a_generated_secret_is_made_without_its_data(repository):
    config = {"secretGenerator": [{"name": "s", "literals": ["hunter2"]}]}
    repository.write(OWN | {"live/kustomization.yaml": config})
    assert "hunter2" not in run("explain", ".", "-v", sources=repository.sources).output


def test_tfparses_failure_has_a_place_a_cause_and_a_command(repository):
    files = {
        "live/main.tf": 'variable "hunter2" {}\nresource "helm_release" "a" {}\n',
        "live/prod.tfvars": "\nhunter2 = 1\nhunter2 = 2\n",
    }
    ((_, reason),) = repository.explain(OWN | files, ".", "live/prod.tfvars").unread
    assert reason == (
        "skuref could not evaluate this Terraform module: at live/prod.tfvars:3, "
        "the variables are not valid HCL. "
        "For details, run `terraform -chdir=live plan -var-file=prod.tfvars`"
    )
