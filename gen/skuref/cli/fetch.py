"""`skuref fetch`: record a snapshot, or prices."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import click

from skuref.base.core.errors import FetchError
from skuref.base.core.price import Price
from skuref.base.core.wording import count
from skuref.cli import terminal
from skuref.cli.options import http_address, regions_option, stacked
from skuref.reference.clouds.cloud import Fetcher
from skuref.reference.prices import fetching as price_fetching
from skuref.reference.sources import fetching

T = TypeVar("T")

_CUSTOM = ", at a custom endpoint"
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


@dataclass(frozen=True)
class _Job:
    """The options that every fetch has. Raises UsageError unless they say which regions."""

    named_regions: list[str]
    output: Path
    jobs: int
    timeout: float
    allow_partial: bool
    force: bool
    all_regions: bool | None = None
    """None for a command that has no such option."""

    def __post_init__(self) -> None:
        if self.all_regions is None and not self.named_regions:
            raise click.UsageError("Pass --region.")
        if self.all_regions == bool(self.named_regions):
            raise click.UsageError("Pass either --region or --all-regions.")


_all_regions = click.option(
    "--all-regions", is_flag=True, help="Fetch every region that the account can use."
)


_common = stacked(
    regions_option,
    click.option(
        "-o",
        "--output",
        required=True,
        type=click.Path(dir_okay=False, path_type=Path),
        help="The file to write. End it in .gz to compress it.",
    ),
    click.option(
        "--endpoint-url",
        metavar="URL",
        callback=http_address,
        help="Send requests here instead of to the cloud.",
    ),
    click.option(
        "--jobs",
        type=click.IntRange(1, 32),
        default=8,
        show_default=True,
        help="How many regions to fetch at once.",
    ),
    click.option(
        "--timeout",
        type=click.FloatRange(0, 86_400, min_open=True),
        default=300,
        show_default=True,
        help="Seconds to wait for one region, including retries.",
    ),
    click.option(
        "--allow-partial",
        is_flag=True,
        help="Write the file even if some regions fail. The file records which.",
    ),
    click.option(
        "--force",
        is_flag=True,
        help="Overwrite the file even if over a tenth of its data would be lost.",
    ),
)


@click.group("fetch")
def fetch_command() -> None:
    """Save a cloud's instance types or prices to a file.

    Fetching types needs credentials for the cloud. `skuref update` needs none.

    \b
    Examples:
      skuref fetch aws --region us-east-1 --region eu-west-1 -o data/aws.json
      skuref fetch azure --all-regions -o data/azure.json.gz
      skuref fetch gcp --project "$ID" --region us-central1 -o data/gcp.json
      skuref fetch prices aws --region eu-west-1 -o data/aws-prices.json
    """


@fetch_command.command("aws")
@_common
@_all_regions
@click.option("--profile", help="The AWS profile to use.")
def aws(profile: str | None, endpoint_url: str | None, **given: Any) -> None:
    """Fetch instance types from EC2, with your AWS credentials.

    \b
    Example:
      skuref fetch aws --profile prod --all-regions -o data/aws.json
    """
    job = _Job(**given)
    from skuref.reference.clouds.aws.fetch import AwsFetcher

    _run(AwsFetcher(profile, endpoint_url), job)


@fetch_command.command("azure")
@_common
@_all_regions
@click.option("--subscription", envvar="AZURE_SUBSCRIPTION_ID", show_envvar=True, metavar="ID")
@click.option(
    "--environment",
    type=click.Choice(("public", "usgov", "china")),
    default="public",
    show_default=True,
    help="The Azure cloud to ask.",
)
def azure(
    subscription: str | None, environment: str, endpoint_url: str | None, **given: Any
) -> None:
    """Fetch VM sizes from Azure, with your default credentials.

    \b
    Example:
      skuref fetch azure --subscription "$ID" --region westeurope -o data/azure.json
    """
    job = _Job(**given)
    if not subscription:
        raise click.UsageError(
            "Pass --subscription, or set AZURE_SUBSCRIPTION_ID. `az account show` prints it."
        )
    if endpoint_url and not endpoint_url.startswith("https://"):
        raise click.UsageError(
            "--endpoint-url must use https, since skuref sends it your access token."
        )
    from skuref.reference.clouds.azure import fetch

    credential = fetch.default_credential(environment)
    _run(fetch.AzureFetcher(credential, subscription, environment, endpoint_url), job)


@fetch_command.command("gcp")
@_common
@_all_regions
@click.option("--project", envvar="GOOGLE_CLOUD_PROJECT", show_envvar=True, metavar="ID")
def gcp(project: str | None, endpoint_url: str | None, **given: Any) -> None:
    """Fetch machine types from Compute Engine.

    This uses your application default credentials.

    \b
    Example:
      skuref fetch gcp --project "$ID" --region europe-west4 -o data/gcp.json
    """
    job = _Job(**given)
    if not project:
        raise click.UsageError(
            "Pass --project, or set GOOGLE_CLOUD_PROJECT. `gcloud config get project` has it."
        )
    address = urlsplit(endpoint_url or "")
    if address.scheme == "http" and address.hostname not in _LOOPBACK:
        raise click.UsageError(
            "--endpoint-url must use https, since skuref sends it your access token."
        )
    from skuref.reference.clouds.gcp import fetch

    _run(fetch.GcpFetcher(fetch.default_credentials(), project, endpoint_url), job)


@fetch_command.group("prices")
def prices() -> None:
    """Fetch a cloud's hourly Linux prices, for --prices.

    This needs no credentials.

    \b
    Example:
      skuref fetch prices azure --region westeurope -o data/azure-prices.json
    """


@prices.command("aws")
@_common
@click.option("--spot", is_flag=True, help="Add spot prices from EC2, which needs credentials.")
@click.option("--profile", help="The AWS profile to use for --spot.")
def aws_prices(spot: bool, profile: str | None, endpoint_url: str | None, **given: Any) -> None:
    """Fetch on-demand prices from AWS's price list.

    The download is several hundred megabytes for each region.

    \b
    Example:
      skuref fetch prices aws --region eu-west-1 --spot -o data/aws-prices.json
    """
    from skuref.reference.clouds.aws import fetch, fetch_prices

    job = _Job(**given)
    ec2 = fetch.AwsFetcher(profile, endpoint_url) if spot else None

    def of_region(region: str) -> list[Price]:
        spot_prices = ec2.spot_prices(region) if ec2 else []
        return _not_empty(fetch_prices.fetch_prices(region, endpoint_url)) + spot_prices

    name = fetch_prices.NAME + (" and EC2's spot price history" if spot else "")
    _run_prices(name + (_CUSTOM if endpoint_url else ""), of_region, job)


@prices.command("azure")
@_common
def azure_prices(endpoint_url: str | None, **given: Any) -> None:
    """Fetch on-demand and spot prices from the Retail Prices API.

    \b
    Example:
      skuref fetch prices azure --region westeurope -o data/azure-prices.json
    """
    from skuref.reference.clouds.azure import fetch_prices

    _run_prices(
        fetch_prices.NAME + (_CUSTOM if endpoint_url else ""),
        lambda region: _not_empty(fetch_prices.fetch_prices(region, endpoint_url)),
        _Job(**given),
    )


def _not_empty(fetched: list[Price]) -> list[Price]:
    if not fetched:
        raise FetchError("The cloud returned no prices. Check the region's name.")
    return fetched


def _run(fetcher: Fetcher, job: _Job) -> None:
    with _interruptible(job):
        earlier = None if job.force else fetching.earlier_types(job.output)
        regions = job.named_regions or fetching.within(job.timeout, fetcher.all_regions)
        if not regions:
            raise FetchError("The account lists no regions.")
        fetch = partial(fetching.fetch_types, fetcher)
        outcomes = _outcomes(
            fetch, regions, job, lambda snapshot: count(len(snapshot.entries), "type")
        )
        taken, warnings = fetching.combine(fetcher, outcomes, job.allow_partial)
        terminal.warn(warnings)
        terminal.warn(fetching.save(taken, job.output, earlier))
    _report(count(len(taken.types), "type"), len(taken.regions or ()), job)


def _run_prices(name: str, fetch: Callable[[str], list[Price]], job: _Job) -> None:
    with _interruptible(job):
        earlier = None
        with suppress(FetchError) if job.force else nullcontext():
            earlier = price_fetching.earlier_prices(job.output)
        outcomes = _outcomes(
            fetch, job.named_regions, job, lambda fetched: count(len(fetched), "price")
        )
        taken, warnings = price_fetching.combine(name, outcomes, job.allow_partial)
        terminal.warn(warnings)
        terminal.warn(price_fetching.save(taken, job.output, earlier, job.force))
    total = sum(len(table.hourly) for table in taken.tables)
    _report(count(total, "price"), len({table.region for table in taken.tables}), job)


@contextmanager
def _interruptible(job: _Job) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise FetchError(f"Interrupted. {job.output} was left as it is.") from None


def _report(what: str, regions: int, job: _Job) -> None:
    terminal.tell(f"Wrote {what} in {count(regions, 'region')} to {job.output}.")


def _outcomes(
    fetch: Callable[[str], T], regions: list[str], job: _Job, describe: Callable[[T], str]
) -> Iterator[fetching.Outcome[T]]:
    """Each region's outcome, with progress on standard error."""
    outcomes = fetching.fetch_regions(fetch, regions, job.jobs, job.timeout)
    with terminal.progress("Regions", len(regions)) as advance:
        for outcome in outcomes:
            region, answer = outcome
            advance(f"{region}: {'failed' if isinstance(answer, FetchError) else describe(answer)}")
            yield outcome
