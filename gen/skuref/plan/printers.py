"""A plan as JSON, and as the sentences and tables that text, Markdown and pages are made of."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec.structs import asdict

from skuref.cluster.cluster import Cluster
from skuref.core.money import HOURS_A_MONTH, rounded, tidy
from skuref.core.price import KINDS
from skuref.core.wording import count, some
from skuref.documents import markdown
from skuref.explain import sentences
from skuref.explain.as_json import cluster_entry
from skuref.explain.coverage import Coverage
from skuref.export.tables import document
from skuref.findings.folding import fold
from skuref.kubernetes.pods import DEFAULT_NAMESPACE, Workload
from skuref.plan.plan import LEFT_OUT, Plan
from skuref.plan.savings import Saving
from skuref.plan.simulation import PlannedNode, hourly_if_known, hourly_of, pods_on
from skuref.repository.contents import Unread
from skuref.sources.reading import source_name

_USES = {
    "requests": "Requests",
    "daemon_sets": "DaemonSets",
    "reservations": "Reservations",
    "idle": "Idle room",
}
_MARKDOWN_ROWS = 30
_MARKDOWN_YAML = 8000


class Table(NamedTuple):
    """`numeric` gives the columns that are aligned right."""

    title: str
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    numeric: tuple[int, ...]


class Plans(NamedTuple):
    """The plan of each cluster, with its savings if they were sought."""

    each: list[tuple[Plan, list[Saving] | None]]
    unplanned: list[tuple[Cluster, str]]
    """The clusters that have no plan, and why."""

    @property
    def coverage(self) -> Coverage:
        """What all of them lack."""
        left_out = (
            Unread(
                file=next(iter(c.paths), c.name), reason=f"cluster {c.name} {why}", cause="no pool"
            )
            for c, why in self.unplanned
        )
        return Coverage.of_all(
            [*(plan.coverage for plan, _ in self.each), Coverage(list(left_out))]
        )

    @property
    def nodes(self) -> list[PlannedNode]:
        """Those of every cluster."""
        return [node for plan, _ in self.each for node in plan.result.nodes]

    @property
    def headline(self) -> str:
        """That of the one cluster, or of all together."""
        plans = [plan for plan, _ in self.each]
        pending = sum(pods.replicas for plan in plans for pods in plan.pending)
        clusters = [*(plan.cluster for plan in plans), *(cluster for cluster, _ in self.unplanned)]
        text = _headline(plans[0], self.nodes, pending, self.coverage)
        return f"{text} {sentences.clusters(clusters)}".strip()


def as_json(plans: Plans) -> bytes:
    """`hourly` is null if any node has no price, and `priced_hourly` is that of the rest."""
    first, hourly = plans.each[0][0], hourly_if_known(plans.nodes)
    lists: dict[str, list[object]] = defaultdict(list)
    for plan, savings in plans.each:
        for key, entries in _lists(plan, savings or []).items():
            lists[key] += (entry | {"cluster": plan.cluster.name} for entry in entries)
    uses = [asdict(plan.uses) for plan, _ in plans.each]
    return document(
        hourly=hourly,
        monthly=None if hourly is None else tidy(hourly * HOURS_A_MONTH),
        priced_hourly=hourly_of(plans.nodes),
        currency=first.currency,
        **plans.coverage.as_json(),
        clusters=[
            cluster_entry(plan.cluster, plan.coverage) | {"hourly": plan.result.hourly}
            for plan, _ in plans.each
        ],
        prices=list(
            {str(source): source for plan, _ in plans.each for source in plan.prices}.values()
        ),
        replicas=first.level,
        commitment=first.launcher.commitment,
        uses={use: tidy(sum((each[use] for each in uses), Decimal(0))) for use in _USES},
        **lists,
        left_out=LEFT_OUT,
    )


def _lists(plan: Plan, savings: Sequence[Saving]) -> dict[str, list[dict[str, Any]]]:
    names = _names(plan)
    return {
        "nodes": [
            {
                "pool": node.pool,
                "type": node.type.name,
                "zone": node.launch.zone,
                "capacity_type": node.launch.capacity_type,
                "hourly": node.launch.hourly,
                "pods": {names[workload]: pods for workload, pods in node.pods.items()},
                "model": node.type.model,
            }
            for node in plan.result.nodes
        ],
        "pending": [
            {"name": names[w], "replicas": n, "because": why} for w, n, why in plan.pending
        ],
        "workloads": [
            {"name": names[workload], "replicas": replicas, "hourly": plan.shares.get(workload)}
            for workload, replicas in plan.replicas.items()
        ],
        "savings": list(map(asdict, savings)),
        "findings": [finding.as_json() for finding in plan.findings],
    }


def _names(plan: Plan) -> dict[Workload, str]:
    """Each workload's name or, where several share one, as much more as tells them apart."""
    spellings: list[Callable[[Workload], str]] = [
        attrgetter("name"),
        lambda w: f"{w.namespace or DEFAULT_NAMESPACE}/{w.name}",
        attrgetter("title"),
        lambda w: f"{w.title} ({source_name(w.at.file)}:{w.at.line})",
        lambda w: f"{w.title} ({w.at.file}:{w.at.line})",
    ]
    names: dict[Workload, str] = {}
    for spell in spellings:
        times = Counter(map(spell, plan.replicas))
        names = {w: spell(w) for w in plan.replicas if times[spell(w)] == 1} | names
    return {workload: names.get(workload, workload.title) for workload in plan.replicas}


def cost(hourly: Decimal, currency: str | None) -> str:
    """An amount by the hour and by the month."""
    return f"{rounded(hourly, 4)} {currency} an hour, {rounded(hourly * HOURS_A_MONTH, 2)} a month"


def headline(plan: Plan, nodes: Sequence[PlannedNode] | None = None) -> str:
    """The pods, nodes and cost of a plan, or of some of its nodes."""
    pending = sum(pods.replicas for pods in plan.pending) if nodes is None else 0
    return _headline(plan, plan.result.nodes if nodes is None else nodes, pending, plan.coverage)


def _headline(plan: Plan, nodes: Sequence[PlannedNode], pending: int, coverage: Coverage) -> str:
    pods = sum(node.pods.total() for node in nodes)
    text = f"{count(pods, 'pod')} on {count(len(nodes), 'node')}"
    unpriced = sum(node.launch.hourly is None for node in nodes)
    if unpriced < len(nodes):
        text += (
            f": {'' if coverage.complete else 'at least '}{cost(hourly_of(nodes), plan.currency)}"
        )
        if commitment := plan.launcher.commitment:
            text += f", under a {KINDS[commitment].title}"
        text += f", and {count(unpriced, 'node')} with no price" if unpriced else ""
    elif nodes:
        text += ", at an unknown cost"
    stays = f"{count(pending, 'pod stays', 'pods stay')} Pending." if pending else ""
    return " ".join(filter(None, (f"{text}.", stays, coverage.headline)))


def node_table(plan: Plan, nodes: Sequence[PlannedNode]) -> Table:
    """Like nodes share a row, and the dearest come first."""
    alike, names = defaultdict(list), _names(plan)
    for node in nodes:
        alike[node.pool, node.type.name, node.launch.capacity_type].append(node)
    rows = []
    for kind, of_kind in sorted(alike.items(), key=lambda pair: (-hourly_of(pair[1]), pair[0])):
        pods, hourly = pods_on(of_kind), hourly_if_known(of_kind)
        listed = some((f"{names[workload]} ({n})" for workload, n in pods.most_common()), 3)
        price = "unknown" if hourly is None else rounded(hourly, 4)
        pool, _, capacity_type = kind
        name = of_kind[0].type.name_in_a_ranking
        rows.append((str(len(of_kind)), name, capacity_type, pool, price, listed))
    return Table("Nodes", ("Nodes", "Type", "Capacity", "Pool", "An hour", "Pods"), rows, (0, 4))


def tables(plan: Plan) -> Iterator[Table]:
    """The nodes and, if they have prices, how the money divides."""
    if plan.result.nodes:
        yield node_table(plan, plan.result.nodes)
    if not (total := hourly_of(plan.result.nodes)):
        return

    def money(amount: Decimal) -> tuple[str, str]:
        return rounded(amount * HOURS_A_MONTH, 2), f"{amount / total:.0%}"

    uses = [(_USES[use], *money(amount)) for use, amount in asdict(plan.uses).items()]
    yield Table("Where the money goes", ("Use", "A month", "Share"), uses, (1, 2))
    dearest = sorted(plan.shares, key=lambda workload: (-plan.shares[workload], workload.title))
    shares = [(w.title, str(plan.replicas[w]), *money(plan.shares[w])) for w in dearest]
    yield Table("Workloads", ("Workload", "Replicas", "A month", "Share"), shares, (1, 2, 3))


def pending_lines(plan: Plan) -> list[str]:
    """A sentence for each workload with Pending pods."""
    return [f"{w.title}: {n:,} of {plan.replicas[w]:,}. {why}" for w, n, why in plan.pending]


def saving_line(saving: Saving, plan: Plan) -> str:
    """What a saving saves, and how."""
    before = plan.result.hourly or saving.hourly
    lead = "Needs a decision" if saving.needs_decision else "Needs no decision"
    return (
        f"{lead}: save {1 - saving.hourly / before:.0%}, or "
        f"{rounded((before - saving.hourly) * HOURS_A_MONTH, 2)} {plan.currency} a month, on "
        f"{count(saving.nodes, 'node')} ({saving.description})."
    )


def basis(plan: Plan) -> list[str]:
    """What the plan was computed with, and what it leaves out."""
    models = dict.fromkeys(template.model.title for template in plan.result.schedule.templates)
    return [
        f"Computed for {', '.join(models)}, with the {plan.level} replicas.",
        *map(str, plan.prices),
        *plan.advice,
        f"Left out: {'; '.join(LEFT_OUT)}.",
    ]


def as_markdown(plans: Plans) -> str:
    """The plans as a comment on a pull request."""
    blocks = [f"**{markdown.inert(plans.headline)}**"]
    for plan, savings in plans.each:
        if plan.cluster.told_apart_by:
            blocks += [
                f"## Cluster {markdown.inert(plan.cluster.name)}",
                markdown.inert(headline(plan)),
            ]
        blocks += _markdown_blocks(plan, savings or [])
    if unread := list(map(str, plans.coverage.unread)):
        blocks += ["### Not read", markdown.bullets(unread, _MARKDOWN_ROWS)]
    footer = dict.fromkeys(line for plan, _ in plans.each for line in basis(plan))
    return markdown.comment([*blocks, *map(markdown.inert, footer)])


def _markdown_blocks(plan: Plan, savings: Sequence[Saving]) -> Iterator[str]:
    if plan.pending:
        yield from ("### Pending", markdown.bullets(pending_lines(plan), _MARKDOWN_ROWS))
    for title, header, rows, numeric in tables(plan):
        yield from (f"### {title}", markdown.table(header, rows, numeric, _MARKDOWN_ROWS))
    if savings:
        yield "### Savings"
    for saving in savings:
        yield markdown.inert(saving_line(saving, plan))
        if len(saving.yaml) < _MARKDOWN_YAML:
            yield markdown.fenced(saving.yaml)
    if lines := [f"{entry.finding.level}: {entry.text}" for entry in fold(plan.findings, False)]:
        yield from ("### Findings", markdown.bullets(lines, _MARKDOWN_ROWS))
