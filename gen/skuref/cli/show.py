"""`skuref show`: one type, or several side by side."""

from collections.abc import Sequence

import click
from click.shell_completion import CompletionItem

from skuref.base.core.errors import InputError
from skuref.cli import terminal
from skuref.cli.catalog_options import catalog_options, load
from skuref.cli.options import format_option
from skuref.cli.text import print_text
from skuref.publish.project.config import Config
from skuref.reference.catalog import Inputs
from skuref.reference.catalog.loading import unused_settings
from skuref.reference.node_models.registry import serves_any, valid_names
from skuref.reference.prices.reading import NO_PRICES
from skuref.reference.query.alternatives import Alternatives
from skuref.reference.query.export import document
from skuref.reference.query.side_by_side import side_by_side_report
from skuref.reference.query.type_report import type_report


def complete_type(ctx: click.Context, param: click.Parameter, start: str) -> list[CompletionItem]:
    """The default data's type names that start so, for shell completion."""
    catalog = Inputs(prices=[NO_PRICES]).load()
    names = (name for cloud in catalog.clouds for name in catalog.names(cloud))
    return [CompletionItem(name) for name in names if name.lower().startswith(start.lower())]


@click.command("show")
@click.argument("names", metavar="TYPE...", nargs=-1, required=True, shell_complete=complete_type)
@click.option("--cheaper", is_flag=True, help="List cheaper types of about this size or larger.")
@click.option("--allow-slower", is_flag=True, help="Let --cheaper list slower and burstable types.")
@format_option("text", "json")
@catalog_options
def show_command(
    names: tuple[str, ...], cheaper: bool, allow_slower: bool, output_format: str, config: Config
) -> None:
    """Show everything about an instance type.

    This prints what the type leaves for pods, and its hardware, prices, labels and corrections.
    To compare types or node models side by side, name several.

    \b
    Examples:
      skuref show c6gd.16xlarge
      skuref show m6i.large --cheaper
      skuref show m6i.large m7g.large
      skuref show m5.4xlarge --model karpenter --model eks-managed --model eks-auto
      skuref show d4s_v5 --set azure.reservations=aks-1.29 --format json
    """
    catalog = load(config)
    terminal.warn(unused_settings(catalog))
    types = list(map(catalog.find, names))
    clouds = list(dict.fromkeys(member.cloud for member in types))
    models_shown = None if config.explicit_models else 1
    _check_models(config.explicit_models, clouds)
    columns = [
        (catalog.computed(member.name, shown), shown)
        for member in types
        for shown in catalog.all_configurations[member.cloud][:models_shown]
    ]
    if (cheaper or allow_slower) and len(columns) > 1:
        raise click.UsageError("--cheaper takes one type and one model.")
    others = None
    if cheaper or allow_slower:
        others = Alternatives(catalog, types[0].cloud).of(types[0], allow_slower)
    if output_format == "json":
        priced = [catalog.priced(computed.type) for computed, _ in columns]
        more: dict[str, object] = {"types": priced} if len(columns) > 1 else {}
        if others is not None:
            more["cheaper"] = [
                {"name": other.type.name, "price": other.type.price, "short": dict(other.short)}
                for other in others
            ]
        terminal.write(document(type=types[0], **more))
    elif len(columns) > 1:
        print_text(side_by_side_report(columns, catalog))
    else:
        print_text(type_report(types[0], columns[0][0], catalog, others, allow_slower))


def _check_models(names: Sequence[str], clouds: list[str]) -> None:
    foreign = [name for name in names if not serves_any(name, clouds)]
    if foreign:
        problem = f"The model {foreign[0]} is for another cloud. {valid_names(clouds)}."
        if len(foreign) == len(names):
            raise InputError(problem)
        terminal.warn([problem])
