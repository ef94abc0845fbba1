"""Taints, and the tolerations that cover them."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from skuref.base.documents import Field
from skuref.base.kubernetes.requirements import as_integer

T = TypeVar("T")


class Taint(NamedTuple):
    """A taint of a pool's nodes."""

    key: str
    value: str
    effect: str

    def __str__(self) -> str:
        return f"{self.key}{'=' if self.value else ''}{self.value}:{self.effect}"


class Toleration(NamedTuple):
    """A toleration of a pod. An empty key or effect stands for any."""

    key: str
    operator: str
    value: str
    effect: str

    def covers(self, taint: Taint, comparisons: bool = True) -> bool:
        """Whether it tolerates the taint. Older schedulers have no Gt and Lt `comparisons`."""
        if self.key not in ("", taint.key) or self.effect not in ("", taint.effect):
            return False
        if self.operator in ("Gt", "Lt"):
            theirs, tolerated = as_integer(taint.value), as_integer(self.value)
            if not comparisons or theirs is None or tolerated is None:
                return False
            return theirs > tolerated if self.operator == "Gt" else theirs < tolerated
        return self.operator == "Exists" or (self.operator == "Equal" and self.value == taint.value)


PREFER_NO_SCHEDULE = "PreferNoSchedule"
API_EFFECTS = {
    "NO_SCHEDULE": "NoSchedule",
    "NO_EXECUTE": "NoExecute",
    "PREFER_NO_SCHEDULE": PREFER_NO_SCHEDULE,
}


def read_taints(entries: Field | list[Field]) -> tuple[Taint, ...] | None:
    """The taints in a list, or None if a placeholder hides any."""
    return _read_all(entries, _taint)


def api_taints(entries: Field | list[Field]) -> tuple[Taint, ...] | None:
    """The taints in a list that spells effects as a cloud's API does, or None if any is hidden."""
    taints = read_taints(entries)
    return taints and tuple(t._replace(effect=API_EFFECTS.get(t.effect, t.effect)) for t in taints)


def read_tolerations(entries: Field) -> tuple[Toleration, ...] | None:
    """The tolerations in a list, or None if a placeholder hides any."""
    return _read_all(entries, _toleration)


def parse_taint(text: str) -> Taint:
    """Read `key=value:Effect`."""
    pair, _, effect = text.rpartition(":")
    key, _, value = pair.partition("=")
    return Taint(key, value, effect)


def _read_all(entries: Field | list[Field], reader: Callable[[Field], T]) -> tuple[T, ...] | None:
    listed = entries.listed() if isinstance(entries, Field) else entries
    read = [entry.read(reader) for entry in listed if entry]
    return None if None in read else tuple(filter(None, read))


def _taint(entry: Field) -> Taint:
    return Taint(entry["key"].text(), entry["value"].text(), entry["effect"].text())


def _toleration(entry: Field) -> Toleration:
    operator = entry["operator"].text() or "Equal"
    return Toleration(entry["key"].text(), operator, entry["value"].text(), entry["effect"].text())
