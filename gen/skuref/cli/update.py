"""`skuref update`: fetch all that needs no account, and make it the default data."""

from collections import Counter

import click

from skuref.base.core.errors import FetchError
from skuref.base.core.wording import count, joined
from skuref.cli import terminal
from skuref.cli import update_regions as regions
from skuref.cli.catalog_options import data_dir_option, no_project_option, project_config
from skuref.cli.options import http_address, regions_option, verbose_option
from skuref.cli.text import print_text
from skuref.publish.project.project import Project
from skuref.reference.clouds.feed import Downloads
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.diff.changes import compare
from skuref.reference.diff.printers import diff_report
from skuref.reference.diff.sides import Side
from skuref.reference.sources.data_folder import DataFolder
from skuref.reference.update import changes
from skuref.reference.update.running import EVERY_REGION, Task, TaskOutcome, Update, sentences


@click.command("update")
@regions_option
@click.option("--all-regions", is_flag=True, help="Fetch every region.")
@click.option(
    "--cloud",
    "clouds",
    multiple=True,
    type=click.Choice(regions.with_feeds(), case_sensitive=False),
    help="Update only this cloud. Repeatable.",
)
@click.option("--windows", is_flag=True, help="Fetch prices for Windows too.")
@click.option("--savings-plans", is_flag=True, help="Fetch the rates of AWS's Savings Plans too.")
@click.option(
    "--mirror",
    metavar="URL",
    envvar="SKUREF_MIRROR",
    show_envvar=True,
    callback=http_address,
    help="Download through a mirror: https://HOST/PATH from URL/HOST/PATH, and Python packages "
    "from URL/simple/.",
)
@click.option(
    "--force", is_flag=True, help="Keep a download even if its size, date or prices look wrong."
)
@click.option(
    "--jobs",
    type=click.IntRange(1, 32),
    default=8,
    show_default=True,
    help="How many downloads to run at once.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=120,
    show_default=True,
    help="Seconds to wait for one feed in one region, including retries.",
)
@data_dir_option
@no_project_option
@verbose_option
def update_command(
    named_regions: list[str],
    all_regions: bool,
    clouds: tuple[str, ...],
    windows: bool,
    savings_plans: bool,
    mirror: str | None,
    force: bool,
    jobs: int,
    timeout: float,
    data_dir: str | None,
    no_project: bool,
    verbose: bool,
) -> None:
    """Download current prices and instance types.

    This needs no cloud account, and every other command then uses the new data. Without --region,
    it fetches the regions of the project in the current folder, or else one region of each cloud.

    If a download fails, its earlier data is kept and the command exits 1.

    \b
    Examples:
      skuref update
      skuref update --region eu-west-1 --region westeurope --savings-plans
    """
    if named_regions and all_regions:
        raise click.UsageError("Pass either --region or --all-regions.")
    project = Project(project_config(no_project))
    folder = DataFolder.chosen(data_dir or project.config.data_dir)
    asked_for = {"windows": windows, "savings-plans": savings_plans}
    requested = [option for option, is_given in asked_for.items() if is_given]
    update = Update(folder, Downloads(mirror), requested, force, jobs, timeout)

    if named_regions:
        chosen = regions.of_names(named_regions, clouds)
    else:
        of_project = regions.of_project(project)
        chosen = {
            cloud: of_project.get(cloud) or [CLOUDS[cloud].default_region]
            for cloud in clouds or of_project
        }
    compared = {cloud: _compared_region(cloud, names) for cloud, names in chosen.items()}
    before = changes.side_before(folder, compared)
    repaired = chosen if named_regions else clouds or regions.with_feeds()
    repairs = [task for cloud in repaired for task in update.repair(cloud)]
    try:
        problems = _add_every_region(update, chosen) if all_regions else []
        outcomes = _run(update, list(dict.fromkeys([*update.tasks(chosen), *repairs])))
    except KeyboardInterrupt:
        raise FetchError(
            "Interrupted. The finished downloads are kept, and the other data is unchanged."
        ) from None

    problems += _told_of(outcomes, "failed")
    for sentence in _told_of(outcomes, "skipped"):
        terminal.complain("Note", sentence)
    terminal.warn(sentences(outcomes, lambda outcome: outcome.warning))
    for problem in problems:
        terminal.complain("Error", problem)
    _show_changes(outcomes, folder, compared, before, verbose)
    click.get_current_context().exit(int(bool(problems)))


def _told_of(outcomes: list[TaskOutcome], status: str) -> list[str]:
    return list(
        sentences(outcomes, lambda outcome: outcome.text if outcome.status == status else "")
    )


def _compared_region(cloud: str, names: list[str]) -> str:
    usual = CLOUDS[cloud].default_region
    return usual if usual in names else names[0]


def _add_every_region(update: Update, chosen: dict[str, list[str]]) -> list[str]:
    """Gives a sentence for each cloud whose regions could not be listed."""
    problems = []
    for cloud, names in chosen.items():
        try:
            chosen[cloud] = sorted({*names, *update.all_regions(cloud)})
        except FetchError as error:
            problems.append(f"Cannot list the regions of {CLOUDS[cloud].title}. {error}")
    return problems


def _run(update: Update, tasks: list[Task]) -> list[TaskOutcome]:
    outcomes = []
    with terminal.progress("Feeds", len(tasks)) as advance:
        for outcome in update.run(tasks):
            task = outcome.task
            place = "" if task.region == EVERY_REGION else f" in {task.region}"
            result = outcome.text if outcome.status == "updated" else outcome.status
            advance(f"{task.title}{place}: {result}")
            outcomes.append(outcome)
    return outcomes


def _show_changes(
    outcomes: list[TaskOutcome],
    folder: DataFolder,
    compared: dict[str, str],
    before: Side | None,
    verbose: bool,
) -> None:
    tally = Counter(outcome.status for outcome in outcomes)
    failed = f" {tally['failed']:,} failed." if tally["failed"] else ""
    downloads = count(tally["updated"] + tally["failed"], "feed")
    terminal.say(
        f"Updated {tally['updated']:,} of {downloads}, in {folder.root}.{failed}", bold=True
    )
    if not tally["updated"] or before is None:
        return
    after = changes.default_side(folder, compared)
    had_prices = {source.cloud for source in before.tables.prices}
    for source in after.tables.prices:
        if source.cloud not in had_prices:
            title = CLOUDS[source.cloud].title
            terminal.say(f"{title} now has prices for {count(source.priced, 'type')}.")
    diff = compare(before, after)
    if diff.any or verbose:
        terminal.say(f"Price changes are shown for {joined(compared.values())}.")
    if not verbose:
        diff = diff._replace(notes=[])
    print_text(diff_report(diff, every_change=verbose), verbose)
