"""What can put a type at the head of a ranking although it is no bargain."""

from collections.abc import Callable
from typing import NamedTuple

from skuref.base.core.instance_type import InstanceType


class RankingCaveat(NamedTuple):
    """One thing to know of a type before choosing it by its rank."""

    mark: str
    """What stands beside the type's name."""
    subject: str
    """The types that have the caveat, as the subject of a sentence."""
    avoided_by: str
    """The condition that leaves such types out."""
    applies_to: Callable[[InstanceType], object]


CAVEATS = (
    RankingCaveat(
        "burstable", "Burstable types", "!burstable", lambda member: member.hardware.burstable
    ),
    RankingCaveat(
        "share of a GPU",
        "Types with a share of a GPU",
        "gpu-share=1",
        lambda member: member.hardware.gpu_fraction,
    ),
    RankingCaveat(
        "not launchable",
        "Types that cannot be launched",
        "launchable",
        lambda member: member.launchable is False,
    ),
    RankingCaveat(
        "price is a floor",
        "Types whose price leaves out attached hardware",
        "!price-leaves-out",
        lambda member: member.price and member.price.leaves_out,
    ),
)


def marks(member: InstanceType) -> str:
    """A type's caveats, such as `burstable, not launchable`. Empty if it has none."""
    return ", ".join(caveat.mark for caveat in CAVEATS if caveat.applies_to(member))


def marked_name(member: InstanceType) -> str:
    """A type's name, with its caveats in brackets."""
    caveats = marks(member)
    return f"{member.name} ({caveats})" if caveats else member.name
