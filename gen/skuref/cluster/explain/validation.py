"""The validate stage: what is wrong with each object on its own, before any pod is placed."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.documents import Field
from skuref.base.findings import codes
from skuref.base.findings.codes import CODES
from skuref.base.findings.finding import Finding, Fix
from skuref.base.kubernetes.edits import Edit
from skuref.base.kubernetes.node_pools import NodePool
from skuref.base.kubernetes.pods import Workload
from skuref.base.kubernetes.requirements import Requirement
from skuref.base.kubernetes.taints import read_taints
from skuref.cluster.explain.catalog_gaps import gap_text, may_be_real
from skuref.cluster.explain.crds import Definitions, check_object
from skuref.cluster.explain.label_keys import check_pod_key, check_pool_key
from skuref.cluster.explain.label_values import check_combination, check_form, check_values
from skuref.cluster.explain.placeholders import how_to_supply
from skuref.cluster.scheduling.pool_types import PoolTypes, translated
from skuref.cluster.scheduling.resolution import Resolution
from skuref.reference.node_models.node_model import AnyModel
from skuref.reference.node_models.registry import model_of_class

_MOST_REQUIREMENTS = 100

Scope: TypeAlias = Callable[[Field | None], bool]
"""Whether the object with this root is to be looked at."""


def everything(_: Field | None) -> bool:
    """The scope that takes in every object."""
    return True


class Validation(NamedTuple):
    """The pools with their types, and what is wrong with the objects as they are written."""

    resolution: Resolution
    findings: list[Finding]


def validate(resolution: Resolution, scope: Scope = everything) -> Validation:
    """Check every object in the scope."""
    cluster = resolution.cluster
    findings: list[Finding] = []
    pods = [*cluster.daemon_sets, *cluster.workloads]
    pools = [p for p in resolution.pools if p.pool and (scope(p.pool.at) or scope(p.own_class))]
    asked = {line.key for pod in pods for line in pod.lines} if pools else set()
    for types in pools:
        with cluster.setting_errors_aside():
            pool_findings = list(_check_pool(types, resolution, asked))
            findings += (replace(finding, pool=types.name) for finding in pool_findings)
    for root, model in _other_objects(resolution):
        if scope(root):
            with cluster.setting_errors_aside():
                findings += check_object(root, _definitions(model, resolution))
    for pod in pods:
        if scope(pod.at):
            with cluster.setting_errors_aside():
                findings += _check_workload(pod, resolution)
    refused = {f.at.root for f in findings if f.level == "error" and CODES[f.code].rejects_object}
    rejected = resolution.rejected | {pool for pool in cluster.pools if pool.at in refused}
    return Validation(resolution._replace(rejected=rejected), findings)


def _other_objects(resolution: Resolution) -> Iterator[tuple[Field, AnyModel]]:
    """Each NodeClass and NodeOverlay, with the model whose CRD it must pass."""
    cluster, provider = resolution.cluster, resolution.provider
    for manifest in cluster.node_classes:
        newest = model_of_class(manifest.api[0], manifest.kind)
        if newest and newest.cloud.id in provider.clouds:
            yield manifest.root, provider.model(newest.cloud.id, newest, cluster.controller)
    karpenters = (
        types.model for types in resolution.pools if types.model.scheduler.predicts_capacity
    )
    if model := next(karpenters, None):
        yield from ((overlay.at, model) for overlay in cluster.node_overlays)


def _definitions(model: AnyModel, resolution: Resolution) -> Definitions:
    """Only --model names a release other than the newest, unless the manifests do."""
    controller, release = resolution.cluster.controller, model.release
    stated = controller.release if controller else None
    is_stated = stated is not None and model.name == release.model_name(stated)
    is_known = release.is_read_in_full and (is_stated or not release.is_representative)
    return Definitions(model, is_known, resolution.cluster.crds)


def _check_pool(types: PoolTypes, resolution: Resolution, asked: set[str]) -> Iterator[Finding]:
    pool = types.pool
    assert pool is not None
    if pool.group:
        yield from _check_group(pool, types)
        return
    if not pool.at["kind"]:  # a built-in pool
        return
    known = _definitions(types.model, resolution)
    yield from check_object(pool.at, known, types.own_class)
    for line in types.lines[: len(pool.requirements) + len(pool.labels)]:
        if problem := check_pool_key(line, types, asked, known.is_release_known):
            yield problem
        yield from check_form(line, types)
        yield from check_values(line, types)
    yield from check_combination(types.lines, types.index)
    yield from _across_fields(pool)
    yield from _labels_on_the_pool(pool, types, asked)
    for field in pool.hidden:
        message = (
            f"{field.path} holds a placeholder, so it is not evaluated. {how_to_supply(field)}"
        )
        yield codes.PLACEHOLDER.at(field, message, level="note")


def _check_group(pool: NodePool, types: PoolTypes) -> Iterator[Finding]:
    assert pool.group is not None
    index, kind = types.index, pool.at.root.get("kind")
    if (wanted := pool.group.file_kind) and kind and kind.value != wanted:
        message = f"There is no kind {kind.prose()}, so the file is refused. Write {wanted}."
        yield codes.WRONG_API.at(kind, message)
    size, bound, most = pool.group.size, pool.group.max_size, pool.limits.get(keys.NODES)
    if size and bound and most is not None and size > most.value:
        message = f"The size of pool {pool.name}, {size:,}, is above its maximum of {most.value:,}."
        yield codes.INVALID_VALUE.at(bound.at, message)
    for name in pool.group.types:
        if name in index.position or pool.at.holding(name).is_placeholder:
            continue
        if may_be_real(keys.INSTANCE_TYPE, name, index):
            yield codes.NOT_IN_CATALOG.at(pool.at, gap_text(name, index))
        else:
            yield codes.UNKNOWN_VALUE.at(pool.at, f"No type is named {name}.")
    if any(line.allowed is None for line in pool.requirements):
        message = f"The file does not say which types or zones node group {pool.name} uses."
        yield codes.UNDECIDED.at(pool.at, message)


def _across_fields(pool: NodePool) -> Iterator[Finding]:
    if max(len(pool.requirements), len(pool.labels)) > _MOST_REQUIREMENTS:
        message = (
            f"A NodePool may have at most {_MOST_REQUIREMENTS} requirements, and as many labels. "
            "Merge or remove some."
        )
        yield codes.TOO_MANY_REQUIREMENTS.at(pool.at, message)
    spec = pool.at["spec"]
    if pool.is_static and (spec["weight"] or pool.limits.keys() - {keys.NODES}):
        message = "A pool with spec.replicas may have no weight, and may limit only `nodes`."
        yield codes.INVALID_VALUE.at(spec["replicas"], message)
    taints = (*(pool.taints or ()), *(read_taints(pool.spec["startupTaints"]) or ()))
    for (key, effect), times in Counter((taint.key, taint.effect) for taint in taints).items():
        if times > 1:
            message = f"The taint {key}:{effect} is given twice, so the pool never becomes Ready."
            yield codes.INVALID_VALUE.at(pool.spec["taints"], message)


def _labels_on_the_pool(pool: NodePool, types: PoolTypes, asked: set[str]) -> Iterator[Finding]:
    pool_labels, spec = pool.at["metadata"]["labels"], pool.at["spec"]
    home = spec["labels"] if pool.is_provisioner else spec["template"]["metadata"]["labels"]
    if pool_labels.is_placeholder:
        return
    for key, value in pool_labels.items():
        if key not in types.requirements and (key in asked or key in types.index.declared):
            edits = (Edit("remove", value), Edit("set", home[key], value.prose()))
            message = f"The label {key} is on the pool itself, so its nodes never get it."
            yield codes.MISPLACED_LABELS.at(value, message, Fix(f"Move it to {home.path}.", edits))


def _check_workload(workload: Workload, resolution: Resolution) -> Iterator[Finding]:
    """A line is wrong only if it is wrong for every node model among the pools."""
    if error := workload.placeholder:
        message = (
            f"{workload.title}: {error.problem}, so its fit is unknown. "
            f"{how_to_supply(workload.at)}"
        )
        yield codes.PLACEHOLDER.at(Field(None, error.file or "", error.line, workload.at), message)
    if workload.demand and workload.demand.defaulted:
        message = (
            f"{workload.title} leaves out some requests, so skuref counts a LimitRange's defaults."
        )
        yield codes.LIMIT_RANGE.at(workload.at, message)
    one_per_model = {types.model: types for types in resolution.pools}.values()
    is_open = bool(resolution.unevaluated) or any(u.pool_text for u in resolution.cluster.unread)
    for line in workload.lines:
        if line.operator in ("Gte", "Lte"):
            yield codes.INVALID_OPERATOR.at(
                line.at, f"A pod's node affinity cannot use {line.operator}.", _exclusive(line)
            )
        is_defined = is_open or any(line.key in types.requirements for types in resolution.pools)
        by_model = [list(_check_pod_line(line, types, is_defined)) for types in one_per_model]
        yield from min(by_model, key=len, default=[])


def _check_pod_line(written: Requirement, types: PoolTypes, is_defined: bool) -> Iterator[Finding]:
    (line,) = translated([written], types.index.rules)
    if not is_defined and (problem := check_pod_key(line, types)):
        yield problem
    yield from check_form(line, types)
    # A node group's index has only its own types, so it cannot say that no type has a value.
    is_group = bool(types.pool and types.pool.group)
    for finding in check_values(line, types):
        # Charts list every architecture and every cloud's types, most of which no one cluster has.
        is_one_of_many = finding.level == "note" and len(line.values) > 1
        if not (CODES[finding.code].is_about_absent_value and (is_one_of_many or is_group)):
            yield finding


def _exclusive(line: Requirement) -> Fix | None:
    if line.allowed is None:
        return None
    operator, step = ("Gt", -1) if line.operator == "Gte" else ("Lt", 1)
    bound = str(int(line.values[0]) + step)
    edits = (Edit("set", line.at["operator"], operator), Edit("set", line.at["values"], [bound]))
    return Fix(f"Write {operator} {bound}.", edits)
