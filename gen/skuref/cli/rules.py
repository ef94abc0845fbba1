"""`skuref rules`: each rule, its evidence and what it matched."""

import click

from skuref.cli import terminal
from skuref.cli.catalog_options import catalog_options, load_for_first_models
from skuref.cli.options import format_option, verbose_option
from skuref.cli.text import print_text
from skuref.publish.project.config import Config
from skuref.reference.query.rules_report import rules_as_json, rules_report


@click.command("rules")
@format_option("text", "json")
@verbose_option
@catalog_options
def rules_command(output_format: str, verbose: bool, config: Config) -> None:
    """List the corrections that skuref makes to the clouds' data.

    Each rule has its reason, its evidence and the types that it matches. --verbose adds what to do
    about it on unmodified Karpenter.

    \b
    Examples:
      skuref rules
      skuref rules --rules our-rules.yaml --format json
    """
    reports = load_for_first_models(config).rules.values()
    if output_format == "json":
        terminal.write(rules_as_json(reports))
    else:
        print_text(rules_report(reports, verbose))
