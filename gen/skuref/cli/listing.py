"""`skuref list`: filter the catalog."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

import click

from skuref.base.core.instance_type import VIEWS, ViewName
from skuref.base.core.wording import count, joined, some
from skuref.base.report.blocks import Table
from skuref.base.report.markdown import markdown_table
from skuref.cli import terminal
from skuref.cli.catalog_options import catalog_options, load_for_first_models
from skuref.cli.options import format_option, view_option
from skuref.cli.text import print_text
from skuref.publish.project.config import Config
from skuref.reference.catalog import Catalog
from skuref.reference.query import columns, conditions, listing, requirements
from skuref.reference.query.caveats import CAVEATS
from skuref.reference.query.columns import Column, Row
from skuref.reference.query.conditions import Condition

_LEADING = 10
_SORTED_ROWS = 20


@click.command("list")
@click.option(
    "--where",
    "condition_texts",
    multiple=True,
    metavar="COND",
    help="Keep the types that meet this condition, such as cpu>=8. Repeatable.",
)
@click.option("--sort", metavar="COLUMN", help="Sort by a column. -COLUMN puts the highest first.")
@click.option(
    "--columns",
    "wanted",
    metavar="A,B",
    help="The columns to print. `help` lists the columns, and `labels` lists the node labels.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"Keep the first N types, or all if N is 0. A sorted table shows {_SORTED_ROWS}.",
)
@view_option("corrected", "Use the corrected values, or those that Karpenter computes.")
@format_option("table", "json", "csv", "markdown", "names", "requirements", "nodepool")
@catalog_options
def list_command(
    condition_texts: tuple[str, ...],
    sort: str | None,
    wanted: str | None,
    limit: int | None,
    view: ViewName,
    output_format: str,
    config: Config,
) -> None:
    """Filter and sort instance types.

    A condition is a column, an operator and a value, such as cpu>=8. The operators are =, !=, <,
    <=, >, >= and ~ (contains). = and != take a list, such as family=m6i,m7i. A column alone, such
    as gpus, keeps the types that have a value there, and !gpus keeps the others. Memory is in GiB
    unless you write a unit.

    --format requirements turns the filter into requirements for a NodePool.

    \b
    Examples:
      skuref list --where arch=arm64 --where 'allocatable-memory>=60Gi' --sort cpu
      skuref list --where 'cpu>=8' --where current --sort price-per-speed
      skuref list --where disk=ssd --where 'pods>16' --format requirements
    """
    catalog = load_for_first_models(config)
    by_view = {name: columns.rows(catalog, name) for name in VIEWS}
    every = by_view[view]
    known = columns.columns(list(chain(*by_view.values())), catalog)
    if wanted and wanted.lower() in ("help", "labels"):
        _describe(known.values(), of_labels=wanted.lower() == "labels")
        return
    asked = [conditions.parse(text, known) for text in condition_texts]
    matching = conditions.matching(every, asked)
    mentioned = [condition.column for condition in asked]
    sort_column = columns.find(sort.removeprefix("-"), known) if sort else None
    if sort and sort_column:
        matching = conditions.ordered(matching, sort_column, sort.startswith("-"))
        mentioned.append(sort_column)
    if limit is None and sort and output_format == "table":
        limit = _SORTED_ROWS
    rows, left_out = matching[: limit or None], conditions.undecided(every, asked)
    if output_format in ("requirements", "nodepool"):
        _write_selectors(catalog, rows, asked, as_pools=output_format == "nodepool")
        _note_undecided(left_out, asked)
        return

    if output_format == "names":
        chosen = []
    elif wanted:
        chosen = [columns.find(name, known) for name in wanted.split(",")]
    else:
        chosen = _usual_columns(known, mentioned, rows, output_format)
    _write_rows(output_format, chosen, rows, mentioned, catalog)
    if len(rows) < len(matching):
        terminal.tell(f"{len(rows):,} of {count(len(matching), 'type')}. For all, pass --limit 0.")
    elif output_format == "table":
        terminal.tell(count(len(rows), "type"))
    _note_undecided(left_out, asked)
    if sort_column:
        _note_unsorted(catalog, matching, sort_column)
        is_marked = output_format in ("table", "markdown") or known["caveats"] in chosen
        if not is_marked and (sort_column.is_price or sort_column.numeric):
            _note_caveats(rows[:_LEADING])
    if chosen:
        _credit_types(catalog, rows)
    _cite_prices(catalog, [*matching, *left_out], [*chosen, *mentioned])


def _usual_columns(
    known: dict[str, Column], mentioned: list[Column], rows: list[Row], output_format: str
) -> list[Column]:
    """The default columns and those mentioned. JSON and CSV mark no names, so they get caveats."""
    usual = [known[name] for name in columns.DEFAULT]
    if output_format == "table":
        usual = [column for column in usual if not listing.says_nothing(column, rows)]
    chosen = usual + mentioned
    if output_format in ("json", "csv"):
        chosen += (known["burstable"], known["caveats"])
    return list({column.id: column for column in chosen}.values())


def _write_rows(
    output_format: str,
    chosen: list[Column],
    rows: list[Row],
    mentioned: list[Column],
    catalog: Catalog,
) -> None:
    if output_format == "names":
        terminal.write("".join(f"{row.type.name}\n" for row in rows))
    elif output_format == "json":
        terminal.write(listing.as_json(chosen, rows, catalog))
    elif output_format == "csv":
        terminal.write_utf8(listing.as_csv(chosen, rows))
    elif output_format == "markdown":
        terminal.write_utf8(markdown_table(listing.as_table(chosen, rows, ())) + "\n")
    elif rows:
        print_text([listing.as_table(chosen, rows, {column.id for column in mentioned})])


def _write_selectors(
    catalog: Catalog, rows: list[Row], asked: list[Condition], as_pools: bool
) -> None:
    names = {row.type.name for row in rows}
    selectors = requirements.selectors(catalog, names, asked, labelled=as_pools)
    if not selectors:
        terminal.complain("Warning", "No type that can be launched matches.")
    printer = requirements.as_node_pools if as_pools else requirements.as_requirements
    terminal.write(printer(selectors))


def _note_undecided(left_out: list[Row], asked: list[Condition]) -> None:
    """Count the types that might have matched, had their values been known."""
    if left_out:
        unknown = [c.column for c in asked if None in map(c.column.cell, left_out)]
        names = " or ".join(dict.fromkeys(column.id for column in unknown))
        subject = count(len(left_out), "type is", "types are")
        terminal.complain("Note", f"{subject} left out because {names} is unknown.")


def _note_unsorted(catalog: Catalog, rows: list[Row], column: Column) -> None:
    """Count each cloud's types that lack the value that they are sorted by."""
    lacking = Counter(row.type.cloud for row in rows if column.cell(row) is None)
    if lacking:
        counts = (count(n, f"{catalog.clouds[cloud].title} type") for cloud, n in lacking.items())
        terminal.complain("Note", f"{column.id} is unknown for {joined(counts)}, sorted last.")


def _note_caveats(leading: list[Row]) -> None:
    for caveat in CAVEATS:
        if names := [row.type.name for row in leading if caveat.applies_to(row.type)]:
            remedy = f"To leave them out, add --where '{caveat.avoided_by}'."
            terminal.complain("Note", f"{caveat.subject} rank high: {some(names)}. {remedy}")


def _credit_types(catalog: Catalog, rows: list[Row]) -> None:
    """Say where the rows' data came from. Some sources' licences ask for this credit."""
    for cloud in dict.fromkeys(row.type.cloud for row in rows):
        credit = joined(s.credit for s in catalog.sources if s.cloud == cloud)
        title, model = catalog.clouds[cloud].title, catalog.models[cloud].title
        terminal.tell(f"{title} types are computed for {model}. Specifications are from {credit}.")


def _cite_prices(catalog: Catalog, rows: list[Row], used: list[Column]) -> None:
    fields = [column.price_field for column in used if column.is_price]
    if fields and (citation := catalog.price_citation((row.type for row in rows), fields)):
        terminal.tell(citation)


def _describe(known: Iterable[Column], of_labels: bool) -> None:
    rows = [(c.id, c.unit, c.description) for c in known if c.is_label == of_labels]
    print_text([Table("", ("Label" if of_labels else "Column", "Unit", "Meaning"), rows)])
    if of_labels:
        terminal.tell("The end of a label's key is enough to name it, such as gpu-name.")
    else:
        terminal.tell("Each node label is a column too. To list them, pass --columns labels.")
