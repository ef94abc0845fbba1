"""`skuref fetch`: record a snapshot."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click

from skuref.cli import terminal
from skuref.cli.options import Command
from skuref.clouds.cloud import Fetcher
from skuref.core.errors import FetchError
from skuref.core.wording import count
from skuref.sources import fetching


class _Job(NamedTuple):
    regions: list[str]
    all_regions: bool
    output: Path
    jobs: int
    timeout: float
    allow_partial: bool
    force: bool


def _regions(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> list[str]:
    names = [name.lower().replace(" ", "") for listed in given for name in listed.split(",")]
    for name in names:
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,60}", name):
            raise click.BadParameter(f"{name!r} is not the name of a region")
    return sorted(set(names))


def _common(command: Command) -> Command:
    options = (
        click.option(
            "--region",
            "regions",
            multiple=True,
            metavar="R",
            callback=_regions,
            help="A region, or several with commas. Repeatable.",
        ),
        click.option("--all-regions", is_flag=True, help="Every region that the account can use."),
        click.option(
            "-o",
            "--output",
            required=True,
            type=click.Path(dir_okay=False, path_type=Path),
            help="The snapshot to write. End it in .gz to compress it.",
        ),
        click.option(
            "--endpoint-url", metavar="URL", help="Send requests here instead of to the cloud."
        ),
        click.option(
            "--jobs",
            type=click.IntRange(1, 32),
            default=8,
            show_default=True,
            help="Regions to fetch at once.",
        ),
        click.option(
            "--timeout",
            type=click.FloatRange(0, 86_400, min_open=True),
            default=300,
            show_default=True,
            help="Seconds for one region, retries included.",
        ),
        click.option(
            "--allow-partial",
            is_flag=True,
            help="Write, and mark, a snapshot that lacks the regions that failed.",
        ),
        click.option(
            "--force", is_flag=True, help="Overwrite even if over a tenth of the types are gone."
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.group("fetch")
def fetch_command() -> None:
    """Record a snapshot of a cloud's instance types.

    \b
    Examples:
      skuref fetch aws --region us-east-1 --region eu-west-1 -o data/aws.json
      skuref fetch azure --all-regions -o data/azure.json.gz
    """


@fetch_command.command("aws")
@_common
@click.option("--profile", help="A profile in the AWS configuration.")
def aws(profile: str | None, endpoint_url: str | None, **given: Any) -> None:
    """Fetch from EC2, with boto3's own chain of credentials.

    \b
    Example:
      skuref fetch aws --profile prod --all-regions -o data/aws.json
    """
    job = _checked(_Job(**given))
    from skuref.clouds.aws.fetch import AwsFetcher

    _run(AwsFetcher(profile, endpoint_url), job)


@fetch_command.command("azure")
@_common
@click.option("--subscription", envvar="AZURE_SUBSCRIPTION_ID", show_envvar=True, metavar="ID")
@click.option(
    "--environment",
    type=click.Choice(("public", "usgov", "china")),
    default="public",
    show_default=True,
    help="Which of Azure's clouds.",
)
def azure(
    subscription: str | None, environment: str, endpoint_url: str | None, **given: Any
) -> None:
    """Fetch from the Compute SKUs API, with azure-identity's default credential.

    \b
    Example:
      skuref fetch azure --subscription "$ID" --region westeurope -o data/azure.json
    """
    job = _checked(_Job(**given))
    if not subscription:
        raise click.UsageError(
            "Pass --subscription, or set AZURE_SUBSCRIPTION_ID. `az account show` has it."
        )
    if endpoint_url and not endpoint_url.startswith("https://"):
        raise click.UsageError("--endpoint-url must be https, since it is sent a token.")
    from skuref.clouds.azure import fetch

    _run(
        fetch.AzureFetcher(
            fetch.default_credential(environment), subscription, environment, endpoint_url
        ),
        job,
    )


def _checked(job: _Job) -> _Job:
    if job.all_regions == bool(job.regions):
        raise click.UsageError("Pass either --region or --all-regions.")
    return job


def _run(fetcher: Fetcher, job: _Job) -> None:
    try:
        earlier = set() if job.force else fetching.names_in(job.output)
        regions = job.regions or fetching.within(job.timeout, fetcher.all_regions)
        if not regions:
            raise FetchError("The account lists no regions.")
        outcomes = fetching.fetch_regions(fetcher, regions, job.jobs, job.timeout)
        taken, warnings = fetching.combine(
            fetcher, _with_progress(outcomes, len(regions)), job.allow_partial
        )
        terminal.warn(warnings)
        terminal.warn(fetching.save(taken, job.output, earlier))
    except KeyboardInterrupt:
        raise FetchError(f"Interrupted. {job.output} was left as it is.") from None
    terminal.tell(
        f"Wrote {count(len(taken.types), 'type')} in {count(len(taken.regions or ()), 'region')} "
        f"to {job.output}."
    )


def _with_progress(outcomes: Iterator[fetching.Outcome], total: int) -> Iterator[fetching.Outcome]:
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        yield from track(outcomes, "Regions", total, console=Console(stderr=True), transient=True)
        return
    for done, outcome in enumerate(outcomes, 1):
        answer = outcome.answer
        result = "failed" if isinstance(answer, FetchError) else count(len(answer.entries), "type")
        terminal.tell(f"[{done}/{total}] {outcome.region}: {result}")
        yield outcome
