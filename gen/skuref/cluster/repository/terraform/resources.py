"""The resources that bear on nodes, as Kubernetes objects, node groups and Helm releases."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from skuref.base.core.errors import InputError
from skuref.base.documents import Document, Field, yaml_documents, yaml_tree
from skuref.base.kubernetes.manifests import Manifest, in_namespace, unpack
from skuref.cluster.repository.contents import (
    ANY_TEXT,
    Contents,
    Unread,
    bears_on_nodes,
    is_named_for_nodes,
    text_with_pools,
)
from skuref.cluster.repository.places import Overrides, Template, placed, placed_in_template
from skuref.cluster.repository.release import HelmRelease, Parameter, SetOption
from skuref.reference.node_models.registry import terraform_kinds

HELM_RELEASE = "helm_release"
LAUNCH_TEMPLATE = "aws_launch_template"
_LOCAL_FILE = "local_file"
_MANIFEST_ARGUMENTS = {
    "kubectl_manifest": "yaml_body",
    "kubernetes_manifest": "manifest",
    _LOCAL_FILE: "content",
}
_SET_OPTIONS: dict[str, SetOption] = {"string": "--set-string", "literal": "--set-literal"}
_WORKLOAD = re.compile(
    r"kubernetes_(deployment|stateful_set|daemon_?set|(cron_)?job|pod|horizontal_pod_autoscaler)"
    r"(_v\d\w*)?"
)
_PROVIDERS = {
    "aws": ("aws", "awscc"),
    "azure": ("azurerm", "azapi", "azure"),
    "gcp": ("google", "gcp"),
}
INDEX = r"\[[^\]]*\]"
MODULE = re.compile(rf"\bmodule\.[\w-]+(?:{INDEX})?\.")
_UNKNOWN_LINE = re.compile(rf"(?m)^[ \t]*{ANY_TEXT}[ \t]*$")


class Resource(NamedTuple):
    """One instance of a resource, or one call of a remote module, whose type is then its source."""

    type: str
    address: str
    arguments: Field
    instance: str
    """The whole address, with the modules that hold it and its index."""
    written: Callable[[str], str]
    """Gives a text with all that an argument refers to."""
    templates: Sequence[Template] = ()
    """The texts that the resource's manifest may have been rendered from."""
    provider: "Resource | None" = None


def module_of(instance: str) -> str:
    """The start of a whole address that names the instance of its module."""
    return "".join(MODULE.findall(instance))


def is_deployed_object(kind: str) -> bool:
    """Whether destroying a resource of this type deletes objects from a cluster."""
    return kind in (HELM_RELEASE, *_MANIFEST_ARGUMENTS) and kind != _LOCAL_FILE


def is_read(kind: str) -> bool:
    """Whether resources or modules of this type can bear on nodes."""
    own = kind in (HELM_RELEASE, *_MANIFEST_ARGUMENTS) or _WORKLOAD.fullmatch(kind) is not None
    return own or kind == LAUNCH_TEMPLATE or kind in terraform_kinds()


def clouds_of(kinds: Iterable[str]) -> set[str]:
    """The clouds that types of resources, or sources of modules, name as their providers."""
    words = {word for kind in kinds for word in re.split(r"[\W_]+", kind.lower())}
    return {cloud for cloud, providers in _PROVIDERS.items() if not words.isdisjoint(providers)}


def is_any_read(text: str) -> bool:
    """Whether a file that cannot be evaluated seems to have such a resource or module."""
    return any(map(is_read, re.findall(r'(?:resource|source\s*=)\s*"([^"]*)"', text)))


def as_tree(value: Any, line: int | None) -> Any:
    """JSON's values as the YAML parser gives them, all on one line."""
    if isinstance(value, dict):
        mapping = yaml_tree.Mapping({key: as_tree(item, line) for key, item in value.items()})
        mapping.lines = dict.fromkeys(mapping, line or 1)
        return mapping
    if isinstance(value, list):
        sequence = yaml_tree.Sequence(as_tree(item, line) for item in value)
        sequence.lines = [line or 1] * len(value)
        return sequence
    # Terraform converts a number where a text is wanted, so none counts as unquoted.
    if isinstance(value, bool | int | float):
        return yaml_tree.Typed(json.dumps(value))
    return value


def contents_of(resource: Resource) -> Contents:
    """What any resource but a Helm release defines."""
    if resource.type in _MANIFEST_ARGUMENTS:
        return _manifests(resource)
    if _WORKLOAD.fullmatch(resource.type):
        noun = "an autoscaler" if "autoscaler" in resource.type else "a workload"
        reason = f"{resource.address} is {noun} written in HCL, which skuref does not read"
        unread = Unread.at(resource.arguments, "template", reason)
        return Contents(unread=[replace(unread, is_resource=True)])
    if resource.type == LAUNCH_TEMPLATE:
        return Contents()
    return Contents(manifests=[Manifest(resource.type, resource.arguments)])


def release_of(resource: Resource, folder: Path | None) -> HelmRelease:
    """A `helm_release` resource as a release. `folder` is its chart's, if the chart is local."""
    arguments = resource.arguments
    release = HelmRelease(
        at=arguments,
        title=resource.address,
        name=arguments["name"].prose(),
        namespace=arguments["namespace"].prose(),
        folder=folder,
        chart=arguments["chart"].prose(),
        repository=arguments["repository"].prose(),
        version=arguments["version"].prose(),
    )
    for values in arguments["values"].listed():
        try:
            roots = list(_roots(values, resource))
        except InputError:
            roots = []
        for root in roots or [values]:
            release.add_values(root)
    for key in ("set", "set_list", "set_sensitive"):
        for entry in arguments[key].blocks():
            if entry["name"].is_placeholder:
                release.unknown.append(key)
            else:
                release.parameters[entry["name"].prose()] = _parameter(key, entry)
    return release


def _parameter(key: str, entry: Field) -> Parameter:
    """Terraform's Helm provider escapes nothing, so users escape commas themselves."""
    value = entry["value"]
    if key == "set_sensitive":
        value = value.holding(ANY_TEXT)
    elif key == "set_list":
        items = filter(None, map(Field.prose, value.listed()))
        value = value.holding(f"{{{','.join(items)}}}")
    return Parameter(value, value.prose(), _SET_OPTIONS.get(entry["type"].prose(), "--set"))


def _manifests(resource: Resource) -> Contents:
    body = resource.arguments[_MANIFEST_ARGUMENTS[resource.type]]
    namespace = resource.arguments.get("override_namespace").prose()
    try:
        objects = [
            in_namespace(m, namespace) for root in _roots(body, resource) for m in unpack(root)
        ]
    except InputError:
        objects = []
    objects = [m for m in objects if m.kind and not m.root["kind"].is_placeholder]
    text = str(body.value)
    if resource.type == _LOCAL_FILE:
        return Contents(manifests=objects)
    if objects and not (_UNKNOWN_LINE.search(text) and text_with_pools(text)):
        return Contents(manifests=objects)
    if "kind:" in text and not bears_on_nodes(text):
        return Contents()
    reason = f"the manifest of {resource.address} is known only at apply"
    written = [template.text for template in resource.templates]
    may_hold_pools = bool(text_with_pools(text)) or is_named_for_nodes(resource.address)
    unread = Unread.at(
        resource.arguments, "unknown", reason, written, may_hold_pools=may_hold_pools
    )
    return Contents(unread=[replace(unread, is_resource=True)])


def _roots(body: Field, resource: Resource) -> Iterator[Field]:
    at = resource.arguments.holding({})
    if not isinstance(body.value, str):
        yield Field(body.value, at.file, at.line)
        return
    lines = {line.strip() for line in body.value.split("\n")} - {""}

    def shared_lines(template: Template) -> int:
        return len(lines.intersection(map(str.strip, template.text.split("\n"))))

    template = max(resource.templates, key=shared_lines, default=None)
    for root in yaml_documents(Document(at.file, body.value), last_key_wins=True):
        if not isinstance(root.value, dict):
            continue
        if template and shared_lines(template) > 1:
            yield placed_in_template(root, body.value, template, Overrides())
        else:
            yield placed(root, at, Overrides())
