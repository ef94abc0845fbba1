"""`skuref list`: filter the catalog."""

from collections.abc import Iterable
from itertools import chain

import click

from skuref.catalog import Catalog, Inputs
from skuref.cli import terminal
from skuref.cli.options import catalog_options, format_option, load, view_option
from skuref.core.instance_type import VIEWS, ViewName
from skuref.core.wording import count
from skuref.node_models.registry import label_keys
from skuref.query import columns, conditions, requirements


@click.command("list")
@click.option("--where", multiple=True, metavar="COND", help="A condition. All must hold.")
@click.option("--sort", metavar="COLUMN", help="Sort by a column, or by -COLUMN to descend.")
@click.option(
    "--columns", "wanted", metavar="A,B", help="The columns of the table, or help to list them."
)
@view_option("corrected", "The view to filter.")
@format_option("table", "names", "requirements", "nodepool")
@catalog_options
def list_command(
    where: tuple[str, ...],
    sort: str | None,
    wanted: str | None,
    view: ViewName,
    output_format: str,
    inputs: Inputs,
) -> None:
    """Filter the catalog, or turn a filter into NodePool requirements.

    A condition is COLUMN with =, !=, <, <=, >, >= or ~ (contains) and a value; = and != take lists.
    A bare COLUMN means that it has a value, and !COLUMN that it has none.

    Columns are any label (generation, gpu-name, series) and figures such as cpu, memory,
    allocatable-memory, pods, gpus, disk and price. --columns help lists them all. Memory is in GiB
    unless you give a unit.

    \b
    Examples:
      skuref list --where arch=arm64 --where 'allocatable-memory>=60Gi' --sort cpu
      skuref list --where 'cpu>=8' --where current --sort price-per-gib
      skuref list --where disk=ssd --where 'pods>16' --format requirements
    """
    catalog = load(inputs)
    by_view = {name: columns.rows(catalog, name) for name in VIEWS}
    every = by_view[view]
    known = columns.columns(list(chain(*by_view.values())), catalog)
    if wanted and wanted.lower() == "help":
        _describe(known.values())
        return
    asked = [conditions.parse(text, known) for text in where]
    rows = conditions.matching(every, asked)
    mentioned = [condition.column for condition in asked]
    if sort:
        sort_column = columns.find(sort.removeprefix("-"), known)
        rows = conditions.ordered(rows, sort_column, sort.startswith("-"))
        mentioned.append(sort_column)
    if left_out := conditions.undecided(every, asked):
        terminal.complain(
            "Note", f"{count(len(left_out), 'type')} left out, since a value is unknown."
        )

    if output_format == "names":
        terminal.write("".join(f"{row.type.name}\n" for row in rows))
    elif output_format == "table":
        chosen = [
            columns.find(name, known) for name in (wanted.split(",") if wanted else columns.DEFAULT)
        ]
        if not wanted:
            extra = {column.id: column for column in mentioned if column.id not in columns.DEFAULT}
            chosen += extra.values()
        _table(chosen, rows, {column.id for column in mentioned})
        _basis(catalog, rows, any(column.is_price for column in chosen))
    else:
        selectors = requirements.selectors(catalog, {row.type.name for row in rows}, asked)
        if not selectors:
            terminal.complain("Warning", "No type that can be launched matches.")
        as_pool = output_format == "nodepool"
        terminal.write(
            "---\n".join(s.as_node_pool() if as_pool else s.as_requirements() for s in selectors)
        )


def _table(chosen: list[columns.Column], rows: list[columns.Row], asked_about: set[str]) -> None:
    if rows:
        terminal.table(
            [
                column.id if column.is_label or not column.unit else f"{column.id} ({column.unit})"
                for column in chosen
            ],
            (
                [columns.as_text(column.cell(row), column.places) for column in chosen]
                for row in rows
            ),
            right=[index for index, column in enumerate(chosen) if column.numeric],
            keep=[0, *(index for index, column in enumerate(chosen) if column.id in asked_about)],
        )
    terminal.tell(count(len(rows), "type"))


def _basis(catalog: Catalog, rows: list[columns.Row], shows_prices: bool) -> None:
    for cloud in dict.fromkeys(row.type.cloud for row in rows):
        sources = (s for s in catalog.price_sources if s.cloud == cloud and shows_prices)
        lead = f"{catalog.clouds[cloud].title} is computed for {catalog.models[cloud].title}."
        terminal.tell(" ".join((lead, *map(str, sources))))


def _describe(known: Iterable[columns.Column]) -> None:
    def meaning(column: columns.Column) -> str:
        term = label_keys().get(column.id)
        return term.meaning if term else column.title

    rows = ((column.id, column.unit, meaning(column)) for column in known)
    terminal.table(("Column", "Unit", "Meaning"), rows)
    terminal.tell("A label also goes by the end of its key, such as gpu-name.")
