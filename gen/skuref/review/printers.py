"""A review as sentences, a comment on a pull request, GitHub annotations or JSON."""

from collections import Counter
from collections.abc import Callable, Iterator

from skuref.core.money import HOURS_A_MONTH, rounded
from skuref.core.quantity import ZERO, Quantity, readable
from skuref.core.wording import count
from skuref.diff.impact import PoolImpact
from skuref.documents import markdown
from skuref.documents.workflow_commands import annotation
from skuref.export.tables import document
from skuref.review.changes import FailOn, PlanSummary, PoolChange, Review, WorkloadMove

_MOST_FINDINGS, _MOST_LINES, _LONGEST_YAML = 25, 20, 1500


def verdict(review: Review, fail_on: FailOn) -> str:
    """One line that says whether the gate passes, and why."""
    levels = Counter(finding.level for finding in review.findings)
    new = "new " if review.base else ""
    counts = [count(levels[kind], new + kind) for kind in ("error", "warning") if levels[kind]]
    text = " and ".join(counts) or f"no {new}error or warning"
    if review.base and not review.findings and not any(sections(review).values()):
        text = "no change to pools, fit, findings or cost"
    others = (
        (len(review.accepted), "finding", "accepted"),
        (review.kept, "finding", "as before"),
        (review.ignored_files, "file", "ignored by git"),
    )
    aside = ", ".join(f"{count(number, noun)} {state}" for number, noun, state in others if number)
    lead = "Fails" if review.failing(fail_on) else "Passes"
    return f"{lead}: {text}{f' ({aside})' if aside else ''}."


def sections(review: Review) -> dict[str, list[str]]:
    """The sentences on each kind of change, the worst first. New findings are apart."""
    stranded_first = sorted(review.workloads, key=lambda move: move.after is not None)
    return {
        "Workloads": list(map(_move, stranded_first)),
        "Pools": [line for pool in review.pools for line in _pool(pool)],
        "Planned cost": _cost(*review.plans, review.basis) if review.plans else [],
        "Cleared": [f"{f.level} [{f.code}]: {f.message}" for f in review.cleared],
    }


def _move(move: WorkloadMove) -> str:
    title = f"{move.kind} {'/'.join(filter(None, (move.namespace, move.name)))}"
    if move.after is None:
        return f"{title} stops fitting. It was in pool {move.before}."
    if move.before is None:
        return f"{title} now fits, in pool {move.after}."
    return f"{title} moves from pool {move.before} to {move.after}."


def _pool(pool: PoolChange) -> Iterator[str]:
    if pool.before is None or pool.after is None:
        state = "new, and selects" if pool.before is None else "gone. It selected"
        yield f"Pool {pool.name} is {state} {count(pool.before or pool.after or 0, 'type')}."
    elif pool.gained or pool.lost:
        yield str(PoolImpact(pool.name, "", pool.before, pool.after, pool.gained, pool.lost))
    for change in pool.allocatable:
        way = "down" if change.most < ZERO else "up" if change.least > ZERO else "changed"
        ends = (change.least, change.most)
        sizes = sorted(
            ends if way == "changed" else (Quantity(abs(n.milli), n.binary) for n in ends)
        )
        amount = " to ".join(dict.fromkeys(map(readable, sizes)))
        yield (
            f"In pool {pool.name}, allocatable {change.resource} is {way} by {amount} on "
            f"{count(change.types, 'type')}."
        )


def _cost(old: PlanSummary, new: PlanSummary, basis: list[str]) -> list[str]:
    lines = []
    if old.pending != new.pending:
        lines.append(f"Pending pods go from {old.pending:,} to {new.pending:,}.")
    if old.nodes != new.nodes:
        lines.append(f"Nodes go from {old.nodes:,} to {new.nodes:,}.")
    if old.hourly != new.hourly:
        was, now = (
            "unknown" if side.hourly is None else rounded(side.hourly * HOURS_A_MONTH, 2)
            for side in (old, new)
        )
        share = f" ({new.hourly / old.hourly - 1:+.1%})" if old.hourly and new.hourly else ""
        currency = old.currency or new.currency or ""
        lines += [f"A month goes from {was} to {now} {currency}{share}.", *basis]
    return lines


def as_markdown(review: Review, fail_on: FailOn) -> str:
    """It leads with the verdict, and fits one comment."""
    blocks = [f"**{markdown.inert(verdict(review, fail_on))}**"]
    blocks += [f"### {'New findings' if review.base else 'Findings'}"] if review.findings else []
    for finding in review.findings[:_MOST_FINDINGS]:
        place = markdown.inert(finding.place, 200)
        blocks.append(
            f"**{finding.level}** `{finding.code}` {place}: {markdown.inert(finding.text)}"
        )
        if finding.yaml and len(finding.yaml) < _LONGEST_YAML:
            blocks.append(markdown.fenced(finding.yaml))
    if (rest := len(review.findings) - _MOST_FINDINGS) > 0:
        blocks.append(f"… and {count(rest, 'more finding')}.")
    for title, lines in sections(review).items():
        blocks += [f"### {title}", markdown.bullets(lines, _MOST_LINES)] if lines else []
    return markdown.comment(blocks)


def as_github(review: Review, fail_on: FailOn, path_of: Callable[[str], str | None]) -> str:
    """An annotation on each finding's line, and one with the verdict and the changes."""
    changes = (line for lines in sections(review).values() for line in lines[:_MOST_LINES])
    commands = [
        annotation("notice", "\n".join((verdict(review, fail_on), *changes)), title="skuref")
    ]
    for finding in review.findings:
        file = path_of(finding.at.file)
        commands.append(
            annotation(
                "notice" if finding.level == "note" else finding.level,
                "\n".join(filter(None, (finding.text, finding.yaml))),
                file=file,
                line=finding.at.line if file else None,
                title=finding.code,
            )
        )
    return "".join(commands)


def as_json(review: Review, fail_on: FailOn) -> bytes:
    """Only what changed."""
    return document(
        base=review.base,
        failed=bool(review.failing(fail_on)),
        findings=[finding.as_json() for finding in review.findings],
        cleared=[finding.as_json() for finding in review.cleared],
        accepted=[finding.as_json() for finding in review.accepted],
        kept=review.kept,
        pools=review.pools,
        workloads=review.workloads,
        plan=dict(zip(("before", "after"), review.plans, strict=True)) if review.plans else None,
    )
