"""Telling what a source file is, and reading it as a snapshot or as one of Karpenter's pages."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import msgspec

from skuref.base.core.errors import InputError
from skuref.base.core.frozen import FrozenDict
from skuref.base.core.instance_type import View
from skuref.base.core.origin import Origin
from skuref.base.core.wording import hint
from skuref.base.documents import Document, read
from skuref.reference.clouds import snapshot
from skuref.reference.clouds.cloud import Cloud
from skuref.reference.clouds.registry import CLOUDS
from skuref.reference.clouds.snapshot import Merger, Snapshot, UnparsedEntry
from skuref.reference.sources import karpenter_page
from skuref.reference.sources.data_folder import REMEDY, UPDATED, DataFolder

LIMIT_MIB = 1024
BUNDLED = "bundled:"
_BUNDLED_FILE = "bundled.json.gz"


class CloudSource(NamedTuple):
    """A source of types."""

    file: str
    snapshot: Snapshot
    warnings: tuple[str, ...] = ()
    unparsed: Sequence[UnparsedEntry] = ()
    """The entries of bundled or updated data, which were read in full when they were written."""
    page_files: Mapping[str, Path] = FrozenDict()
    """With updated data, Karpenter's page for each release, by the name of its node model."""


class PublishedPage(NamedTuple):
    """One of Karpenter's pages, with its types by name."""

    file: str
    views: dict[str, View]


def bundled_sources() -> list[str]:
    """The name of each cloud's bundled data."""
    return [
        BUNDLED + id_ for id_, cloud in CLOUDS.items() if (cloud.folder / _BUNDLED_FILE).exists()
    ]


def default_sources() -> list[str]:
    """The name of each cloud's updated data, which rests on its bundled data."""
    return [UPDATED + name.removeprefix(BUNDLED) for name in bundled_sources()]


def is_built_in(name: str) -> bool:
    """Whether it names bundled or updated data, and not a file."""
    return name.startswith((BUNDLED, UPDATED))


def cloud_of_updated(name: str) -> str:
    """The cloud in a name such as `updated:aws`. Raises InputError."""
    if name.lower() not in default_sources():
        raise InputError(f"there is no such data. {hint(name, default_sources())}", name)
    return name.lower().removeprefix(UPDATED)


def source_name(file: str) -> str:
    """A source's name on the site and in the tables, which must not tell where it was kept."""
    return PurePath(file).name


def open_source(path: str) -> Document:
    """The text of a file or of bundled data."""
    if not path.startswith(BUNDLED):
        return read(path, LIMIT_MIB)
    if path.lower() not in bundled_sources():
        raise InputError(f"there is no such bundled data. {hint(path, bundled_sources())}", path)
    file = CLOUDS[path.lower().removeprefix(BUNDLED)].folder / _BUNDLED_FILE
    return Document(path.lower(), read(str(file), LIMIT_MIB).text)


def read_sources(paths: Sequence[str], folder: DataFolder) -> list[CloudSource | PublishedPage]:
    """Read each in turn. Updated data gives two, with the newer last. Raises InputError.

    It gives none where a file says which of that cloud's types each region offers. Otherwise a type
    that a team's own fetch lacks would seem to be offered all the same.
    """
    given = {path: read_source(path) for path in paths if not path.startswith(UPDATED)}
    self_fetched = {
        source.snapshot.cloud
        for source in given.values()
        if isinstance(source, CloudSource) and source.snapshot.regions and not source.unparsed
    }
    sources: list[CloudSource | PublishedPage] = []
    for path in paths:
        if path in given:
            sources.append(given[path])
        elif (cloud := cloud_of_updated(path)) not in self_fetched:
            both = [_bundled(BUNDLED + cloud), *_updated(cloud, folder)]
            sources += sorted(both, key=lambda source: source.snapshot.date or "")
    updated = {cloud_of_updated(path) for path in paths if path not in given}
    for index, source in enumerate(sources):
        if isinstance(source, CloudSource) and source.snapshot.cloud in updated:
            sources[index] = source._replace(page_files=folder.page_files(source.snapshot.cloud))
    return sources


@cache
def _bundled(name: str) -> CloudSource:
    return _trusted(open_source(name))


def _updated(cloud: str, folder: DataFolder) -> list[CloudSource]:
    path = folder.types_file(cloud)
    if not path.is_file():
        return []
    try:
        source = _trusted(read(str(path), LIMIT_MIB))
    except (InputError, KeyError, msgspec.MsgspecError, RecursionError):
        raise InputError(f"this release cannot read the file. {REMEDY}", str(path)) from None
    return [source._replace(file=UPDATED + cloud)]


def _trusted(document: Document) -> CloudSource:
    head, entries = snapshot.decode_trusted(document.text)
    return CloudSource(document.name, head, unparsed=entries)


def read_source(path: str) -> CloudSource | PublishedPage:
    """Read any kind of source. Raises InputError."""
    if path.startswith(BUNDLED):
        return _bundled(path)
    document = open_source(path)
    if document.is_json:
        return from_json(document.json(), document.name)
    return from_text(document)


def from_text(document: Document) -> PublishedPage:
    """Read a source that is not JSON."""
    if karpenter_page.is_page(document):
        return PublishedPage(document.name, karpenter_page.read(document))
    what = "it does not start as JSON does" if document.text.strip() else "it is empty"
    raise InputError(f"not a source: {what}. {_what_a_source_is()}", document.name)


def from_json(body: Any, file: str) -> CloudSource:
    """Read a snapshot or a cloud's own answer."""
    listing = _listing(body, file)
    if not listing.snapshot.types:
        problems = "".join(f"\n{warning}" for warning in listing.warnings[:3])
        raise InputError(f"holds no instance types.{problems}", file)
    return listing


def _listing(body: Any, file: str) -> CloudSource:
    if isinstance(body, dict) and body.get("format") == snapshot.FORMAT:
        decoded = snapshot.decode(body, file)
        if decoded.cloud not in CLOUDS:
            raise InputError(f"unknown cloud {decoded.cloud!r}. Upgrade skuref.", file)
        return CloudSource(file, decoded)
    for cloud in CLOUDS.values():
        if (records := cloud.records(body)) is not None:
            return _from_records(cloud, records, file, cloud.has_next_page(body))
    if isinstance(body, dict) and "types" in body and "sources" in body:
        raise InputError(
            "this is an export, not a source. Only `diff`, --baseline and --history read one.", file
        )
    raise InputError(f"not a source. {_what_a_source_is()}", file)


def _from_records(cloud: Cloud[Any], records: list[Any], file: str, cut_short: bool) -> CloudSource:
    warnings = []
    if cut_short:
        warnings.append("This is one page of a longer response, so types are missing.")
    merger = Merger()
    for index, record in enumerate(records, 1):
        try:
            merger.add([cloud.entry(record)])
        except ValueError as error:
            name = record.get("name") if isinstance(record, dict) else None
            warnings.append(f"Record {index}{f' ({name})' if name else ''} is left out: {error}")
    entries, disagreements = merger.result()
    regions = sorted({region for entry in entries for region in entry.regions or ()})
    taken = Snapshot(
        cloud=cloud.id,
        origin=Origin("api", f"a saved answer of the {cloud.title} API"),
        regions=tuple(regions) or None,
        types=entries,
    )
    return CloudSource(file, taken, tuple(f"{file}: {text}" for text in warnings + disagreements))


def _what_a_source_is() -> str:
    commands = " or ".join(f"`{cloud.dump_command}`" for cloud in CLOUDS.values())
    return f"Give a skuref snapshot, or the JSON output of {commands} with nothing before it."
