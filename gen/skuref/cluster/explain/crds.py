"""What the CRD of a NodePool, a NodeOverlay or a NodeClass would reject, by its version."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from skuref.base.core.wording import near
from skuref.base.documents import Field
from skuref.base.documents.yaml_tree import Unquoted
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding, Fix
from skuref.base.kubernetes.edits import Edit
from skuref.base.kubernetes.node_pools import API_GROUP
from skuref.base.kubernetes.requirements import as_integer
from skuref.reference.node_models import schema
from skuref.reference.node_models.node_model import AnyModel
from skuref.reference.node_models.release import Release
from skuref.reference.node_models.schema import Shape

_SHARED = Path(schema.__file__).parent / "shared" / "crds.yaml"
_KUBELET_FIELDS = ("kubelet", "kubeletConfiguration")

_RETIRED_VALUES = ("WhenUnderutilized", "Ubuntu")
"""The values that v1beta1 had, and v1 dropped."""

_KUBELET_SETTINGS = {
    *("maxPods", "podsPerCore", "kubeReserved", "systemReserved", "clusterDNS", "cpuCFSQuota"),
    *("evictionHard", "evictionSoft", "evictionSoftGracePeriod", "evictionMaxPodGracePeriod"),
    *("imageGCHighThresholdPercent", "imageGCLowThresholdPercent"),
}


class Definitions(NamedTuple):
    """What is known of the CRDs that an object must pass."""

    model: AnyModel
    is_release_known: bool
    """Whether the cluster surely runs the model's release, and skuref has read all of that."""
    given: Mapping[str, Shape]
    """The CRDs that the input holds, which outrank skuref's own."""


def check_object(
    root: Field, known: Definitions, node_class: Field | None = None
) -> Iterator[Finding]:
    """What an object's CRD rejects. A pool's kubelet block may have to move to `node_class`."""
    model, classes = known.model, known.model.node_classes
    shapes = dict(schema.load(_SHARED))
    if classes and classes.crds:
        shapes |= schema.load(classes.crds)
    kinds = {name.partition("/")[0].lower(): name.partition("/")[0] for name in shapes}
    if (kind := kinds.get(root["kind"].prose().lower())) is None:
        return
    shapes |= {name: schema.with_limits_of(shapes.get(name), s) for name, s in known.given.items()}
    group = classes.group if classes and classes.has_kind(kind) else API_GROUP
    versions = [name.partition("/")[2] for name in shapes if name.startswith(f"{kind}/")]
    api = root["apiVersion"]
    version = api.prose().rpartition("/")[2]
    version = version if version in versions else versions[0]
    if api and not api.is_placeholder and api.prose() != f"{group}/{version}":
        message = f"There is no {kind} under {api.prose()}, so the API server rejects it."
        yield codes.WRONG_API.at(api, message, write_fix(api, f"{group}/{version}"))
    shape, is_given = shapes[f"{kind}/{version}"], f"{kind}/{version}" in known.given
    # The input's own CRD says all that there is to say of its release.
    own = Release() if is_given else model.release
    if release := shape.removed_in:
        if release == "0.33" or "only-v1" not in model.release.lacks:
            message = (
                f"Karpenter {release} removed the {version} {kind}. skuref still evaluates it. "
                "Migrate it to v1."
            )
            yield codes.REMOVED_API.at(api, message)
    elif kind in own.lacks:
        yield not_in_release(root, f"A {kind}", kind, model)
    is_certain = is_given or known.is_release_known or bool(shape.removed_in)
    checker = _Checker(kind, version, shape, model, node_class, own, is_certain)
    yield from checker.check(root["spec"], shape)


def write_fix(field: Field, value: str) -> Fix:
    """A fix that puts other text in a field."""
    return Fix(f"Write {value}.", (Edit("set", field, value),))


def not_in_release(at: Field, what: str, feature: str, model: AnyModel) -> Finding:
    """The finding for something that a later release brought."""
    message = (
        f"{what} was added in {model.release.lacks[feature]}, so {model.title} lacks it. Upgrade, "
        "or name the release that you run with --model."
    )
    return codes.NOT_IN_RELEASE.at(at, message)


class _Checker(NamedTuple):
    kind: str
    version: str
    spec: Shape
    model: AnyModel
    node_class: Field | None
    release: Release
    is_certain: bool
    """Whether the shape is that of the cluster's own CRD, so that nothing newer can be valid."""

    def check(self, field: Field, shape: Shape) -> Iterator[Finding]:
        if not field or field.is_placeholder:
            return
        wanted = dict if shape.fields or shape.values else list if shape.items else str
        if shape.demands_anything and not isinstance(field.value, wanted):
            noun = {dict: "a mapping", list: "a list", str: "a single value"}[wanted]
            yield codes.INVALID_VALUE.at(field, f"{field.path} must be {noun}.")
        elif shape.fields:
            yield from self._mapping(field, shape.fields, shape)
        elif shape.items:
            for child in field:
                yield from self.check(child, shape.items)
        elif shape.values:
            for _, child in field.items():
                yield from self.check(child, shape.values)
        elif isinstance(field.value, str) and not self._takes_expressions(shape):
            yield from self._scalar(field, shape)
            yield from _quoting(field, shape)

    def _takes_expressions(self, shape: Shape) -> bool:
        return bool(shape.opened_by) and shape.opened_by not in self.release.lacks

    def _feature(self, field: Field) -> str:
        return ".".join((self.kind, *(step for step in field.steps if isinstance(step, str))))

    def _mapping(
        self, field: Field, known: Mapping[str, Shape | None], shape: Shape
    ) -> Iterator[Finding]:
        for name, child in field.items():
            if name not in known:
                is_open = shape.opened_by and not near(name, known, 1, cutoff=0.9)
                if is_open and shape.opened_by in self.release.lacks:
                    yield not_in_release(child, child.path, shape.opened_by, self.model)
                elif child and not is_open and not field.holding(name).is_placeholder:
                    yield self._unknown(field, name, child, known)
            elif child and self._feature(child) in self.release.lacks:
                yield not_in_release(child, child.path, self._feature(child), self.model)
            elif inner := known[name]:
                yield from self.check(child, inner)
        yield from self._missing(field, shape)

    def _missing(self, field: Field, shape: Shape) -> Iterator[Finding]:
        required = shape.required
        if any(field[name] for name in shape.together):
            required += shape.together
        absent = [field[name] for name in required if not field[name]]
        paths = [at.path for at in absent if self._feature(at) not in self.release.optional]
        if paths:
            yield codes.MISSING_FIELD.at(field, f"The API server requires {' and '.join(paths)}.")

    def _scalar(self, field: Field, shape: Shape) -> Iterator[Finding]:
        text, lead = field.prose(), f"{field.path} cannot be {field.prose()[:70]!r}"
        if shape.choices and text not in shape.choices:
            close = near(text, shape.choices, 1, cutoff=0.7)
            is_slip = near(text, shape.choices, 1, cutoff=0.75) or field.key == "effect"
            if is_slip or self.is_certain or text in _RETIRED_VALUES:
                message = f"{lead}. The API server takes {', '.join(shape.choices)}."
                yield codes.INVALID_VALUE.at(
                    field, message, write_fix(field, close[0]) if close else None
                )
            else:
                yield _newer(field, f"{field.path} {text[:70]!r}")
        elif shape.pattern and not re.fullmatch(shape.pattern, text):
            # An empty value is left out before the object is sent.
            if text or field.key != "value":
                yield codes.INVALID_VALUE.at(field, f"{lead}. It must be {shape.means}.")
        elif shape.range:
            (least, most), number = shape.range, as_integer(text)
            if number is None or number < least or (most is not None and number > most):
                span = f"{least} or more" if most is None else f"from {least} to {most:,}"
                yield codes.INVALID_VALUE.at(field, f"{lead}. It must be a whole number, {span}.")
        elif (feature := f"{self._feature(field)}={text}") in self.release.lacks:
            yield not_in_release(field, text, feature, self.model)
        elif since := self.release.dropped.get(feature):
            message = f"{lead}. The API server has rejected it since {since}."
            yield codes.INVALID_VALUE.at(field, message)

    def _unknown(
        self, parent: Field, name: str, field: Field, known: Mapping[str, Shape | None]
    ) -> Finding:
        lead = (
            f"A {self.version} {self.kind} has no field {field.path}. The API server rejects or "
            "drops it, so it has no effect."
        )
        if name in _KUBELET_FIELDS and self.kind == "NodePool":
            home = self.node_class["spec"]["kubelet"] if self.node_class else None
            fix = _move_kubelet(field, home) if home is not None else None
            return codes.MISPLACED_FIELD.at(field, f"{lead} It belongs in the NodeClass.", fix)
        if meant := near(name, known, 1, cutoff=0.8):
            fix = _move(field, parent.exactly(meant[0]), f"Write {meant[0]}.")
            return codes.UNKNOWN_FIELD.at(field, lead, fix)
        if len(homes := list(_homes(name, self.spec, field.root["spec"]))) == 1:
            fix = _move(field, homes[0], f"Move it to {homes[0].path}.")
            return codes.MISPLACED_FIELD.at(field, lead, fix)
        if homes or self.is_certain:
            return codes.UNKNOWN_FIELD.at(field, lead, level=None if self.is_certain else "warning")
        return _newer(field, field.path)


def _quoting(field: Field, shape: Shape) -> Iterator[Finding]:
    text = field.prose()
    is_fraction = re.fullmatch(r"[0-9]*\.0*[1-9][0-9]*", text)
    needs_quotes = shape.quoted == "always" or (shape.quoted == "fractions" and is_fraction)
    if needs_quotes and field.is_bare_number_or_boolean:
        fix = Fix(f'Write "{text}" in quotes.', (Edit("set", field, text),))
        message = f"The API server needs a string for this value of {field.path}."
        yield codes.UNQUOTED_VALUE.at(field, message, fix)
    elif shape.range and type(field.value) is str and (number := as_integer(text)) is not None:
        fix = Fix(f"Write {number} without quotes.", (Edit("set", field, Unquoted(number)),))
        message = f"The API server takes only a number for {field.path}."
        # A warning, since a tool such as Terraform may convert the text before it is sent.
        yield codes.INVALID_VALUE.at(field, message, fix, "warning")


def _newer(field: Field, what: str) -> Finding:
    message = f"No release that skuref knows has {what}, so it is not evaluated. It may be newer."
    return codes.NEWER_THAN_KNOWN.at(field, message)


def _homes(name: str, shape: Shape, field: Field) -> Iterator[Field]:
    """The places in a spec that have a field of this name."""
    if field.value is None or isinstance(field.value, dict):
        for key, inner in (shape.fields or {}).items():
            if key == name:
                yield field[key]
            elif inner:
                yield from _homes(name, inner, field[key])


def _move(field: Field, home: Field, description: str) -> Fix | None:
    """A fix that moves a field, or None if the move would overwrite something."""
    if home.value:
        return None
    return Fix(description, (Edit("set", home, field), Edit("remove", field)))


def _move_kubelet(block: Field, home: Field) -> Fix | None:
    """A fix that moves a kubelet block. The fix spells the block out, so it must all be known."""
    if home.value or not isinstance(block.value, dict) or block.value.keys() - _KUBELET_SETTINGS:
        return None
    edits = (Edit("remove", block), Edit("set", home, block.value))
    return Fix("Move it to the NodeClass's spec.kubelet.", edits)
