"""`skuref export`: all tables."""

from pathlib import Path

import click
from click.core import ParameterSource
from msgspec.structs import replace

from skuref.base.core.errors import InputError
from skuref.base.core.instance_type import ViewName
from skuref.base.documents import write_atomically
from skuref.base.documents.writing import refuse_overwriting
from skuref.base.kubernetes.nodes import NODE_SUFFIXES
from skuref.cli import terminal
from skuref.cli.catalog_options import catalog_options, load_for_first_models
from skuref.cli.options import FILE, format_option, view_option
from skuref.publish.project.config import Config
from skuref.publish.site.markdown_tree import write_tree
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.query import export as exported_tables
from skuref.reference.sources import karpenter_page

_FORMATS_BY_SUFFIX = {".csv": "csv", ".md": "karpenter"}


@click.command("export")
@click.option(
    "-o",
    "--output",
    type=FILE,
    help="The file to write. Its extension sets the default format. For markdown, a folder.",
)
@format_option("json", "csv", "karpenter", "markdown")
@click.option(
    "--cloud", type=click.Choice(list(CLOUDS), case_sensitive=False), help="Export only this cloud."
)
@view_option("karpenter", "For --format karpenter: Karpenter's own values, or corrected ones.")
@catalog_options
def export_command(
    output: str | None, output_format: str, cloud: str | None, view: ViewName, config: Config
) -> None:
    """Export every instance type as JSON, CSV or Markdown.

    --format karpenter writes one page in the layout of Karpenter's own instance-types page.
    --format markdown writes a folder of Markdown files.

    \b
    Examples:
      skuref export -o types.json
      skuref export --format markdown -o reference
      skuref export --format karpenter --cloud azure --view corrected
    """
    if (
        output
        and click.get_current_context().get_parameter_source("output_format")
        is ParameterSource.DEFAULT
    ):
        output_format = _FORMATS_BY_SUFFIX.get(Path(output).suffix.lower(), output_format)
    if output:
        refuse_overwriting(Path(output), config.paths, NODE_SUFFIXES)
    catalog = load_for_first_models(config)
    tables = exported_tables.tables_of(catalog)
    if cloud:
        if cloud not in tables.configuration:
            raise InputError(f"The sources have no {CLOUDS[cloud].title} types.")
        tables = replace(
            tables,
            configuration={cloud: tables.configuration[cloud]},
            sources=tuple(source for source in tables.sources if source.cloud == cloud),
            prices=tuple(source for source in tables.prices if source.cloud == cloud),
            types=tuple(member for member in tables.types if member.cloud == cloud),
        )
    if output_format == "markdown":
        if output is None or output == "-" or Path(output).is_file():
            raise InputError("--format markdown writes a tree of files. Name its folder with -o.")
        write_tree(catalog, tables.types, Path(output))
        return
    if output_format == "json":
        data = exported_tables.to_json(tables)
    elif output_format == "csv":
        data = exported_tables.to_csv(tables.types)
    else:
        data = karpenter_page.write(tables.types, view, tables.sources).encode()
    if output in (None, "-"):
        terminal.write(data)
    else:
        write_atomically(Path(output), data)
