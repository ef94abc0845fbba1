"""What each kind of block shows."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from skuref.base.core import keys
from skuref.base.core.errors import InputError
from skuref.base.core.wording import count, hint, some
from skuref.base.documents import Field
from skuref.base.report.blocks import Paragraph, ReportBlock
from skuref.cluster.cost import printers
from skuref.cluster.cost.plan import can_be_planned, make_plan
from skuref.cluster.explain import sentences
from skuref.publish.quoting import cells
from skuref.publish.quoting.cells import with_unit
from skuref.publish.quoting.request import items_of, names_in
from skuref.publish.quoting.selection import Selection
from skuref.publish.site import charts, type_parts
from skuref.reference.diff.digest import digest, summary
from skuref.reference.diff.printers import digest_report
from skuref.reference.query import columns, conditions
from skuref.reference.query.columns import Column, Row

_OF_A_TYPE = ("arch", "cpu", "memory", "allocatable-cpu", "allocatable-memory", "pods", "price")


class Block(NamedTuple):
    """What a block shows. `rows` has the types that it speaks of, and that `require` tests."""

    content: dict[str, Any]
    rows: Sequence[Row]
    basis: str


@contextmanager
def at(field: Field) -> Iterator[None]:
    """Give an error the place of the field that led to it."""
    try:
        yield
    except InputError as error:
        raise (error if error.file else InputError(error.problem, field.file, field.line)) from None


def _column(selection: Selection, field: Field, default: str = "") -> Column:
    with at(field):
        return selection.column(field.prose(default).removeprefix("-"))


def _columns(selection: Selection, root: Field, usual: Sequence[str]) -> list[Column]:
    fields = names_in(root["columns"]) or [root.holding(name) for name in usual]
    return [_column(selection, field) for field in fields]


def _row(selection: Selection, field: Field) -> Row:
    with at(field):
        return selection.row(field.prose())


def _filtered(selection: Selection, root: Field) -> tuple[list[Row], str]:
    """The rows, and a sentence if an unknown value leaves some out."""
    asked = []
    for field in items_of(root["where"]):
        with at(field):
            asked.append(selection.condition(field.prose()))
    unknown = len(conditions.undecided(selection.rows, asked))
    note = f" {count(unknown, 'type')} left out, since a value is unknown." if unknown else ""
    return conditions.matching(selection.rows, asked), note


def _has_prices(chosen: Sequence[Column]) -> bool:
    return any(column.is_price for column in chosen)


def table(selection: Selection, root: Field) -> Block:
    """The types that pass a filter."""
    rows, note = _filtered(selection, root)
    chosen = [c for c in _columns(selection, root, columns.DEFAULT) if c.id != "name"]
    mentioned = list(chosen)
    if root["sort"]:
        column = _column(selection, root["sort"])
        mentioned.append(column)
        rows = conditions.ordered(rows, column, root["sort"].prose().startswith("-"))
    shown = rows[: root["limit"].integer(len(rows), least=1)]
    if len(shown) < len(rows):
        note += f" The first {len(shown):,} of {len(rows):,}."
    content = {
        "headings": [(cells.title(column), column.numeric) for column in chosen],
        "rows": [(row.type, [(cells.shown(c, row), c.numeric) for c in chosen]) for row in shown],
    }
    return Block(content, shown, selection.basis(shown, _has_prices(mentioned)) + note)


def one_type(selection: Selection, root: Field) -> Block:
    """A type's main figures, and its subtraction."""
    row = _row(selection, root.required("type"))
    chosen = map(selection.column, _OF_A_TYPE)
    breakdowns = row.computation.breakdowns
    content = {
        "type": row.type,
        "figures": [(column.title, with_unit(column, row)) for column in chosen],
        "subtractions": [
            type_parts.figure(type_parts.SUBTRACTED[resource], resource, breakdowns[resource])
            for resource in (keys.MEMORY, keys.CPU)
        ],
    }
    return Block(content, [row], selection.basis([row], True))


def compare(selection: Selection, root: Field) -> Block:
    """Types side by side."""
    rows = [_row(selection, field) for field in names_in(root.required("types"))]
    chosen = [c for c in _columns(selection, root, columns.DEFAULT) if c.id != "name"]
    content = {
        "types": [row.type for row in rows],
        "lines": [
            (cells.title(column), [cells.shown(column, row) for row in rows]) for column in chosen
        ],
    }
    return Block(content, rows, selection.basis(rows, _has_prices(chosen)))


def chart(selection: Selection, root: Field) -> Block:
    """One figure against another, of the types that pass a filter."""
    rows, note = _filtered(selection, root)
    axes = _column(selection, root["x"], "total-speed"), _column(selection, root["y"], "price")
    for column, key in zip(axes, ("x", "y"), strict=True):
        if not column.numeric:
            raise root[key].error(f"{column.id} is not a number.")
    points, shown = [], []
    for row in rows:
        x, y = (float((column.cell(row) or (0,))[0]) for column in axes)
        if x > 0 and y > 0:
            figures = ", ".join(f"{column.title} {with_unit(column, row)}" for column in axes)
            points.append(charts.Point(x, y, row.type.name, f"{row.type.name}: {figures}"))
            shown.append(row)
    if lacking := len(rows) - len(shown):
        note += f" {count(lacking, 'type')} left out, whose figure is unknown or none."
    picture = charts.scatter(points, *map(cells.axis, axes)) if points else None
    return Block({"chart": picture}, shown, selection.basis(rows, _has_prices(axes)) + note)


def pool(selection: Selection, root: Field) -> Block:
    """What a pool selects, and what its part of the plan costs."""
    name, cluster = root.required("pool").prose(), root["cluster"].prose()
    every = [
        (explanation, template)
        for explanation in selection.project.explanations
        for template in explanation.pools
    ]
    found = [
        (explanation, template)
        for explanation, template in every
        if template.types.name == name and cluster in ("", explanation.cluster.name)
    ]
    if not found:
        names = [template.types.name or "" for _, template in every]
        advice = hint(name, names) if names else "List its files under the key `manifests`."
        raise root["pool"].error(f"there is no pool {name}. {advice}")
    if len(found) > 1:
        clusters = some(explanation.cluster.name for explanation, _ in found)
        raise root["pool"].error(f"several pools are named {name}. Add `cluster`: {clusters}.")
    ((explanation, template),) = found
    catalog, types = selection.catalog, template.types
    # Its own NodeClass decides its figures.
    under = catalog.under(types.config) if types.config else catalog
    names = template.index.names(template.selected.sure)
    rows = [columns.row_of(under, under.find(n), selection.context.view) for n in names]
    selects = sentences.pool(template, explanation.schedule)
    blocks: list[ReportBlock] = []
    content = {
        "summary": f"{explanation.coverage.headline} {selects}".strip(),
        "families": sentences.families(template),
        "blocks": blocks,
    }
    basis = [f"As its scheduler sees it. Computed for {template.model.title}, {types.description}."]
    if can_be_planned(explanation.cluster):
        plan = make_plan(explanation.cluster, catalog, seek_waste=False)
        blocks.append(Paragraph(printers.headline(plan, template.pool)))
        blocks += printers.nodes_report(plan, template.pool)
        basis += map(str, plan.prices)
    return Block(content, rows, " ".join(basis))


def changes(selection: Selection, root: Field) -> Block:
    """What one release changed: by default the last, unless the project has a baseline."""
    project, name = selection.project, root["release"].prose()
    if project.baseline and not name:
        diff, since = project.baseline.diff, project.baseline.name
        lead, sections, notes = summary(diff), digest(diff), diff.notes
    else:
        releases = {release.name: release for release in project.history.releases}
        if not releases:
            raise root["show"].error("changes needs the key `history` or `baseline`.")
        if (release := releases.get(name or list(releases)[-1])) is None:
            raise root["release"].error(f"there is no release {name}. {hint(name, releases)}")
        lead, since = f"{release.name}: {release.summary}", release.previous
        sections, notes = release.sections, release.notes
    content = {"blocks": [Paragraph(lead), *digest_report(sections)]}
    basis = [f"Since {since}, in both views.", *notes] if since else notes
    return Block(content, [], " ".join(basis))


KINDS: dict[str, Callable[[Selection, Field], Block]] = {
    "table": table,
    "type": one_type,
    "compare": compare,
    "chart": chart,
    "pool": pool,
    "changes": changes,
}
