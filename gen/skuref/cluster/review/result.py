"""What a review has found, and whether that fails."""

from typing import Literal, TypeAlias

from msgspec import Struct

from skuref.base.findings.finding import LEVELS, Finding
from skuref.cluster.explain.coverage import Coverage
from skuref.cluster.repository.contents import Unread
from skuref.cluster.review.costs import PlanSummary
from skuref.cluster.review.drift import Replacement
from skuref.cluster.review.pools import (
    PoolChange,
    PoolEdit,
)
from skuref.cluster.review.workloads import (
    FitChange,
    Reduction,
)

FailOn: TypeAlias = Literal["error", "warning", "never"]


class WorkloadMove(Struct, frozen=True):
    """The pool that takes a workload on each side, or None if none does."""

    name: str
    kind: str
    namespace: str | None
    before: str | None
    after: str | None
    cluster: str


class Review(Struct, kw_only=True):
    """With no base, every finding counts as new."""

    base: str | None = None
    findings: list[Finding] = []
    accepted: list[Finding] = []
    cleared: list[Finding] = []
    kept_problems: int = 0
    """How many errors and warnings the base had too. `kept` also counts the notes."""
    kept: int = 0
    """How many findings both sides have."""
    ignored_files: int = 0
    """How many files are left out since git ignores them, and so has no past of them."""
    pools: list[PoolChange] = []
    edits: list[PoolEdit] = []
    replacements: list[Replacement] = []
    deletions: list[Replacement] = []
    workloads: list[WorkloadMove] = []
    fits: list[FitChange] = []
    reductions: list[Reduction] = []
    plans: tuple[PlanSummary, PlanSummary] | None = None
    basis: list[str] = []
    coverage: Coverage
    unchecked: list[Unread] = []
    """What has changed, or come or gone, and was not read."""
    is_beside_unread: bool = False
    """Whether pools or pods change where what was not read may decide their fit."""
    loses_pods: bool = False
    """Whether some cluster's plan holds fewer of its pods, so that a lower cost is no saving."""
    has_clusters: bool
    has_pools: bool

    @property
    def is_checked_in_full(self) -> bool:
        """Whether nothing that was left unread could hide a fault of the change."""
        if not self.base:
            return self.coverage.complete
        return not (self.unchecked or self.is_beside_unread)

    def has_failing_finding(self, fail_on: FailOn) -> bool:
        """Whether a finding is of the failing level, or worse."""
        levels = () if fail_on == "never" else LEVELS[: LEVELS.index(fail_on) + 1]
        return any(finding.level in levels for finding in self.findings)

    def fails(self, fail_on: FailOn) -> bool:
        """Whether the exit status is 1. An unchecked change counts as a warning."""
        is_unchecked = bool(self.base) and not self.is_checked_in_full
        return self.has_failing_finding(fail_on) or (fail_on == "warning" and is_unchecked)
