"""Findings about a pool that depends on types which the cloud retires."""

from collections.abc import Iterator, Sequence

from skuref.base.core.instance_type import InstanceType
from skuref.base.core.wording import some
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.base.kubernetes.pods import Workload
from skuref.cluster.scheduling.placement import Placement
from skuref.cluster.scheduling.template import NodeClaimTemplate


def retirement_of_pool(template: NodeClaimTemplate) -> Iterator[Finding]:
    """A warning if every type of the pool will retire, or a note on each that it names."""
    pool, members = template.pool, template.index.members(template.selected.possible)
    assert pool is not None
    if _all_retire(members):
        message = (
            f"Pool {pool.name} can launch only types that {template.index.cloud.title} will "
            f"retire: {_with_dates(members)}. Allow a newer series."
        )
        yield codes.TYPE_RETIRES.at(pool.at, message)
        return
    if not members:
        return
    cloud, types = template.index.cloud, template.index.types
    retired = [m for m in types if m.retires and m.retires <= cloud.retirements_as_of]
    for line in template.types.lines:
        for verb, candidates in (("has retired", retired), ("will retire", members)):
            named = [m for m in candidates if m.retires and m.name in line.values]
            if named and line.operator == "In":
                message = (
                    f"Pool {pool.name} names types that {cloud.title} {verb}: "
                    f"{_with_dates(named)}. Remove them from the list."
                )
                yield codes.TYPE_RETIRES.at(line.at, message, level="note")


def retirement_of_workload(
    workload: Workload, placements: Sequence[Placement]
) -> Iterator[Finding]:
    """A warning if the workload fits only on types that will retire, in a pool that has others."""
    fitting = [placement for placement in placements if placement.fits.possible]
    members = [m for p in fitting for m in p.template.index.members(p.fits.possible)]
    if not _all_retire(members):
        return
    templates = (placement.template for placement in fitting)
    if not all(t.pool and _all_retire(t.index.members(t.selected.possible)) for t in templates):
        message = (
            f"{workload.title} fits only on types that will be retired: {_with_dates(members)}. "
            "Allow a newer series that the workload fits."
        )
        yield codes.TYPE_RETIRES.at(workload.at, message)


def _all_retire(members: Sequence[InstanceType]) -> bool:
    return bool(members) and all(member.retires for member in members)


def _with_dates(members: Sequence[InstanceType]) -> str:
    """The types with their dates, the one that lasts longest first."""
    by_date = sorted(members, key=lambda member: str(member.retires), reverse=True)
    return some(dict.fromkeys(f"{member.name} on {member.retires}" for member in by_date), 3)
