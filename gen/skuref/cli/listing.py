"""`skuref list`: filter the catalog."""

from itertools import chain

import click

from skuref.catalog import Inputs
from skuref.cli import terminal
from skuref.cli.options import catalog_options, format_option, load, view_option
from skuref.core.instance_type import VIEWS, ViewName
from skuref.core.wording import count
from skuref.query import columns, conditions, requirements


@click.command("list")
@click.option("--where", multiple=True, metavar="COND", help="A condition. All must hold.")
@click.option("--sort", metavar="COLUMN", help="Sort by a column, or by -COLUMN to descend.")
@click.option("--columns", "wanted", metavar="A,B", help="The columns of the table.")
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

    Columns are any label (generation, gpu-name, series) and: name, cloud, family, arch, region,
    cpu, memory, allocatable-cpu, allocatable-memory, allocatable-storage, real-memory,
    real-allocatable-memory, pods, overhead, disk, disk-size, gpus, corrected, launchable. Memory is
    in GiB unless you give a unit.

    \b
    Examples:
      skuref list --where arch=arm64 --where 'allocatable-memory>=60Gi' --sort cpu
      skuref list --where disk=ssd --where 'pods>16' --format requirements
    """
    catalog = load(inputs)
    by_view = {name: columns.rows(catalog, name) for name in VIEWS}
    every, known = by_view[view], columns.columns(chain(*by_view.values()))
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
        _table(chosen, rows)
    else:
        found = requirements.selectors(catalog.types, {row.type.name for row in rows}, asked)
        if not found:
            terminal.complain("Warning", "No type that Karpenter would launch matches.")
        as_pool = output_format == "nodepool"
        terminal.write(
            "---\n".join(s.as_node_pool() if as_pool else s.as_requirements() for s in found)
        )


def _table(chosen: list[columns.Column], rows: list[columns.Row]) -> None:
    if rows:
        terminal.table(
            [
                column.id if column.is_label or not column.unit else f"{column.id} ({column.unit})"
                for column in chosen
            ],
            ([columns.as_text(column.cell(row)) for column in chosen] for row in rows),
            right=[index for index, column in enumerate(chosen) if column.numeric],
            keep=1,
        )
    terminal.tell(count(len(rows), "type"))
