"""Findings about what a pool can launch."""

from collections.abc import Iterator

from msgspec.structs import replace

from skuref.base.core import keys
from skuref.base.core.quantity import ZERO, Quantity, readable
from skuref.base.core.wording import count, some
from skuref.base.documents import Field
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding, Fix
from skuref.base.kubernetes.edits import Edit
from skuref.base.kubernetes.node_pools import NodePool
from skuref.base.kubernetes.pods import Workload
from skuref.cluster.explain.catalog_gaps import gaps
from skuref.cluster.explain.conflicts import conflicts, meeting, remedy
from skuref.cluster.explain.reasons import shortage_text, why_no_type
from skuref.cluster.scheduling.relaxation import daemon_pods
from skuref.cluster.scheduling.resolution import Resolution, UnevaluatedPool
from skuref.cluster.scheduling.schedule import Schedule
from skuref.cluster.scheduling.template import NodeClaimTemplate, millis
from skuref.cluster.scheduling.type_set import TypeSet
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.node_models.node_model import AnyModel
from skuref.reference.node_models.registry import default_model


def judge_pool(template: NodeClaimTemplate, schedule: Schedule) -> Iterator[Finding]:
    """Everything that the schedule shows of one pool, apart from corrections."""
    pool = template.pool
    assert pool is not None
    yield from _node_class(pool, template, schedule.resolution)
    yield from _undecided(pool, template)
    yield from _status(pool, template)
    yield from _reservations(pool, template)
    yield from _unpriced(pool, template, schedule.resolution)
    yield from _other_maker(pool, template, schedule.resolution)
    if shortage := template.shortage:
        message = (
            f"Pool {pool.name} launches nothing: {shortage_text(shortage)}. Allow more types, "
            "or lower minValues."
        )
        yield codes.MIN_VALUES.at(shortage.line.at, message)
    elif template.selected.possible:
        yield from _unusable_types(pool, template)
        yield from _daemon_sets(pool, template)
        yield from _daemon_sets_on_every_type(pool, template)
    elif not gaps(template.types):
        yield _selects_nothing(pool, template)


def judge_unevaluated(unevaluated: UnevaluatedPool) -> Iterator[Finding]:
    """Why a pool has no answer."""
    pool, cloud, reason = unevaluated
    if reason == "unknown class":
        named = "/".join(filter(None, pool.class_ref[:2]))
        message = f"Pool {pool.name} is not evaluated, because skuref does not support {named}."
        yield codes.UNKNOWN_CLASS.at(pool.at, message)
    elif reason == "not modelled" and pool.group:
        message = (
            f"Pool {pool.name} is not evaluated, because skuref does not model "
            f"{pool.group.not_modelled}."
        )
        yield codes.NOT_MODELLED.at(pool.at, message)
    elif reason == "no source" and cloud:
        message = (
            f"Pool {pool.name} is for {CLOUDS[cloud].title}, but no source has types of that "
            "cloud. Add one with --source."
        )
        yield codes.NO_SOURCE.at(pool.at, message)


def _node_class(
    pool: NodePool, template: NodeClaimTemplate, resolution: Resolution
) -> Iterator[Finding]:
    types, config = template.types, template.types.config
    if types.lacks_class:
        rivals = sum(
            node_class.name == pool.class_ref.name for node_class in resolution.cluster.node_classes
        )
        state = "defined more than once" if rivals > 1 else "not in the files"
        message = (
            f"The NodeClass of pool {pool.name} is {state}, so its disk size is unknown. "
            f"For the rest, skuref assumes {types.description}. Pass the NodeClass that it uses."
        )
        yield codes.NODE_CLASS_MISSING.at(pool.at, message)
    if config is None:
        return
    at = types.node_class or pool.at
    for part in config.unevaluated:
        place = Field(None, part.file, part.line, at)
        message = f"{part.problem}, so the figures that depend on it are unknown."
        yield codes.NODE_CLASS_UNKNOWN.at(place, message, level="note" if pool.group else None)
    if pool.group:
        members = map(resolution.provider.facts, template.index.names(template.selected.sure))
        yield from types.model.node_groups.check(pool.at, config, list(members))
    elif types.model.node_classes:
        selected = template.index.names(template.selected.possible - template.index.overdrawn)
        facts = list(map(resolution.provider.facts, selected))
        yield from types.model.node_classes.check(
            at if types.node_class else at.holding({}), config, facts
        )


def _reservations(pool: NodePool, template: NodeClaimTemplate) -> Iterator[Finding]:
    types = template.types
    lines = [
        line for line in types.lines if line.key == keys.CAPACITY_TYPE and line.operator == "In"
    ]
    asking = [line for line in lines if keys.RESERVED in line.values]
    may_reserve = keys.RESERVED in template.index.rules.live.get(keys.CAPACITY_TYPE, ())
    terms = types.node_class and types.node_class["spec"]["capacityReservationSelectorTerms"]
    if asking and may_reserve and terms is not None and not terms.value:
        is_only = asking[0].values == (keys.RESERVED,)
        effect = "launches nothing" if is_only else "uses no reservation, not even an open one"
        message = (
            f"Pool {pool.name} allows reserved capacity, but its NodeClass has no "
            f"capacityReservationSelectorTerms, so it {effect}. Add that field to the NodeClass."
        )
        yield codes.NO_RESERVATION.at(asking[0].at, message, level="error" if is_only else None)


def _unpriced(
    pool: NodePool, template: NodeClaimTemplate, resolution: Resolution
) -> Iterator[Finding]:
    """A finding if the provider's table of prices lacks all the pool's types, or some it names."""
    index, selected = template.index, template.selected.possible
    prices = template.model.needs_a_price and resolution.provider.prices_of(index.cloud.id)
    if not prices:
        return
    lists = [given for given in prices.used if not (given.is_bundled or given.is_rate_card)]
    if not lists:
        return
    tables = (table for given in lists for table in given.content.tables)
    priced = {name for table in tables for name in table.hourly}
    unpriced = selected & index.where(lambda member: member.name not in priced)
    if unpriced == selected:
        effect = "launches nothing"
    else:
        effect = "launches only its other types"
        named = {value for line in pool.requirements for value in line.values}
        unpriced &= index.where(lambda member: member.name in named or member.family in named)
    if unpriced:
        message = (
            f"{template.model.title} offers a type only if its table of prices lists it, and "
            f"{lists[-1].file} lacks {some(index.names(unpriced))}. With that table, pool "
            f"{pool.name} {effect}. Allow other types too, or check a newer table."
        )
        yield codes.NO_OFFERING.at(pool.at, message, level=None if unpriced == selected else "note")


def _other_maker(
    pool: NodePool, template: NodeClaimTemplate, resolution: Resolution
) -> Iterator[Finding]:
    own = template.model
    asked = resolution.provider.model(own.cloud.id, None, None)
    is_named = asked is not default_model(own.cloud.id)
    if is_named and own.node_classes and asked.node_classes not in (None, own.node_classes):
        message = (
            f"Pool {pool.name} is computed for {own.title}, because its NodeClass says so. "
            f"{how_to_move(template, asked)} "
            f"`skuref diff --new-model {asked.name}` shows the effect."
        )
        yield codes.OTHER_MAKER.at(pool.at, message)


def how_to_move(template: NodeClaimTemplate, model: AnyModel) -> str:
    """A sentence on what a pool must rewrite to get its nodes from another maker."""
    own, rules, classes = template.model.label_rules, model.label_rules, model.node_classes
    steps = [f"its NodeClass as a {classes.kinds[0]} of {classes.group}"] if classes else []
    for key in dict.fromkeys(line.key for line in template.types.lines):
        if key.partition("/")[0] in own.domains:
            twin = f"{rules.domains[0]}/{keys.short(key)}"
            steps.append(
                f"{key} as {twin}" if twin in rules.glossary else f"{key}, which has no equivalent"
            )
    return f"To move it to {model.title}, rewrite {', and '.join(steps)}."


def _undecided(pool: NodePool, template: NodeClaimTemplate) -> Iterator[Finding]:
    index, undecided = template.index, template.selected.undecided
    asked = template.types.requirements.items()
    if unknown := [
        key for key, allowed in asked if index.label(key, allowed).undecided & undecided
    ]:
        message = (
            f"skuref cannot tell whether pool {pool.name} selects {count(len(undecided), 'type')}, "
            f"because it has no data on their {some(map(keys.short, unknown))}. Run `skuref "
            "update`. If that is not enough, pass a snapshot from `skuref fetch` with --source."
        )
        yield codes.UNDECIDED.at(pool.at, message)


def _status(pool: NodePool, template: NodeClaimTemplate) -> Iterator[Finding]:
    if pool.not_ready:
        message = f"Pool {pool.name} is not Ready ({pool.not_ready}), so Karpenter ignores it."
        yield codes.NOT_READY.at(pool.at, message)
    if pool.is_static:
        message = f"Pool {pool.name} has a fixed number of nodes, and adds none for pending pods."
        yield codes.STATIC_POOL.at(pool.at["spec"]["replicas"], message)
    selected = template.selected.possible - template.index.overdrawn
    if pool.group or not selected or template.within_limits & selected:
        return
    tight = (
        r for r, left in template.remaining.items() if not template.within({r: left}) & selected
    )
    resource = next(tight, next(iter(template.remaining)))
    used = pool.in_use.get(resource, ZERO)
    message = (
        f"Pool {pool.name} cannot launch another node. Its {resource} limit is "
        f"{readable(pool.limits[resource])}, of which {readable(used)} is in use, and no type is "
        "small enough for the rest."
    )
    sizes = (template.capacity(position).get(resource, Quantity.of(1)) for position in selected)
    edit = Edit("set", pool.at["spec"]["limits"][resource], str(used + min(sizes)))
    fix = Fix(f"Raise limits.{resource} to {edit.value} or more.", (edit,))
    yield codes.LIMITS_REACHED.at(pool.at, message, None if pool.is_provisioner else fix)


def _unusable_types(pool: NodePool, template: NodeClaimTemplate) -> Iterator[Finding]:
    index, selected = template.index, template.selected.possible
    if overdrawn := selected & index.overdrawn:
        message = (
            f"In pool {pool.name}, no pod can run on {some(index.names(overdrawn))}: the kubelet "
            "would reserve more than the node has."
        )
        yield codes.NEGATIVE_ALLOCATABLE.at(
            pool.at, message, level="error" if overdrawn == selected else None
        )
    if (
        not template.types.min_values
        and (last := template.launched_last)
        and selected - overdrawn - last
    ):
        message = (
            f"Pool {pool.name} selects {count(len(last), 'metal or accelerated type')} "
            f"({some(index.names(last, 4))}{', …' if len(last) > 4 else ''}). "
            f"{template.model.maker} launches such a type only when no other type fits."
        )
        yield codes.LAUNCHED_LAST.at(pool.at, message)


def _daemon_sets(pool: NodePool, template: NodeClaimTemplate) -> Iterator[Finding]:
    usable = template.selected.possible - template.index.overdrawn
    if not usable or template.holding({}).possible or gaps(template.types):
        return

    def fits_alone(daemon_set: Workload) -> bool:
        types = usable
        for resource, amount in millis(template.requests_of(daemon_set) or {}).items():
            types &= template.amounts("allocatable", resource).at_least(amount).possible
        return bool(types)

    counted = [daemon_set for daemon_set, _ in template.daemon_sets]
    large = [daemon_set for daemon_set in counted if not fits_alone(daemon_set)]
    subject = some(daemon_set.title for daemon_set in large or counted)
    effect = "Every node needs room for its DaemonSets, so the pool launches nothing"
    if pool.group:
        effect = "Those pods stay Pending, or leave no room for others"
    message = (
        f"No node of pool {pool.name} has room for {subject}{'' if large else ' together'}. "
        f"{effect}. Lower their requests, or allow larger types."
    )
    yield codes.DAEMON_SET_TOO_LARGE.at(large[0].at if large else pool.at, message)


def _daemon_sets_on_every_type(pool: NodePool, template: NodeClaimTemplate) -> Iterator[Finding]:
    if template.model.scheduler.daemon_sets_per_type:
        return
    for daemon_set, counted_on in template.daemon_sets:
        pods = daemon_pods(daemon_set, template.index.rules)
        runs_on = TypeSet.union(template.types.select(pod.requirements).possible for pod in pods)
        requests = {r: n for r, n in (daemon_set.requests or {}).items() if r != keys.PODS}
        if requests and (idle := counted_on - runs_on):
            asked = ", ".join(f"{resource} {readable(n)}" for resource, n in requests.items())
            message = (
                f"{daemon_set.title} does not run on {some(template.index.names(idle), 3)}, but "
                f"{template.model.title} sets aside its requests ({asked}) on every type of pool "
                f"{pool.name}. Upgrade to a release built on Karpenter 1.14 or later, or give the "
                "DaemonSet's types a pool of their own."
            )
            yield replace(
                codes.DAEMON_SET_ON_EVERY_TYPE.at(daemon_set.at, message), cause=daemon_set.title
            )


def _selects_nothing(pool: NodePool, template: NodeClaimTemplate) -> Finding:
    types, index = template.types, template.index
    sets, lead = types.requirements, f"Pool {pool.name} selects no {index.cloud.title} type"
    for line in types.lines:
        others = {key: allowed for key, allowed in sets.items() if key != line.key}
        candidates = (index.select(others) & index.launchable).possible
        is_culprit = candidates and not candidates & index.select(sets).possible
        if is_culprit and (why := _why_release_lacks(line.key, candidates, template)):
            return codes.SELECTS_NOTHING.at(line.at, f"{lead}: {why}")
    message = f"{lead}: {why_no_type(template)}."
    found = list(conflicts(types))
    culprits = [conflict.culprit for conflict in found]
    if not index.types:
        return codes.SELECTS_NOTHING.at(pool.at, f"{message} Correct the name.")
    if not culprits:
        advice_text = "Raise that limit." if "the pool's limit" in message else "Allow more types."
        return codes.SELECTS_NOTHING.at(pool.at, f"{message} {advice_text}")
    at = culprits[0].at if culprits[0].at.root is pool.at.root else pool.at
    if culprits[0].key == keys.OS and (advice := template.advice(keys.OS)):
        return codes.SELECTS_NOTHING.at(at, f"{message} {advice.text}", advice.fix)
    if what_to_do := remedy(found[0], types):
        return codes.SELECTS_NOTHING.at(at, f"{message} {what_to_do}")
    kept = [line for line in types.all_lines if line not in culprits]
    if left := meeting(types, kept) & index.launchable.possible:
        blamed = " and ".join(dict.fromkeys(keys.short(line.key) for line in culprits))
        message += (
            f" Without the requirement on {blamed}, it would select {count(len(left), 'type')}."
        )
    return codes.SELECTS_NOTHING.at(at, message)


def _why_release_lacks(key: str, candidates: TypeSet, template: NodeClaimTemplate) -> str:
    """Two sentences, if the release's own table has the label for none of the candidates."""
    model = template.model
    families = list(dict.fromkeys(member.family for member in template.index.members(candidates)))
    first_with = {model.release.lacks.get(f"{key} on {family}") for family in families}
    if not families or None in first_with:
        return ""
    enough = [release for release in model.release.known if release in first_with]
    remedy = f"Upgrade to {enough[0]} or later, or select" if enough else "Select"
    return (
        f"{model.title} takes {key} from a table of its own, which lacks {some(families)}. "
        f"{remedy} those types by another label."
    )
