"""What the files leave open about the clusters, and what an answer says of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from skuref.base.core.wording import count, joined, some
from skuref.base.documents import Field
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding, Fix
from skuref.cluster.reading.definitions import Definition, definitions_in
from skuref.cluster.repository.contents import Unread, digest_of, without_harmless_keys
from skuref.cluster.repository.gitops import Part


def questions(colliding: Sequence[list[Definition]], unplaced: Sequence[Part]) -> Iterator[Unread]:
    """An entry for each name that has several definitions, and for each unplaced file or folder."""
    for definitions in colliding:
        places = some(_places(definitions), 4)
        times = "twice" if len(definitions) == 2 else f"{len(definitions)} times"
        reason = f"{definitions[0].name} is defined {times}, at {places}"
        root = definitions[0].manifest.root
        yield _question(root.file, root.line, reason, definitions)
    by_path: dict[str, list[Definition]] = defaultdict(list)
    for part in unplaced:
        by_path[part.found_at] += definitions_in(part)
    for path, definitions in by_path.items():
        if names := some(dict.fromkeys(str(definition.name) for definition in definitions), 2):
            yield _question(
                path, None, f"skuref cannot tell which clusters have {names}", definitions
            )


def _places(definitions: Sequence[Definition]) -> Iterator[str]:
    """Each place once. One that several modules or overlays include is given with all of them."""
    by_line: dict[str, list[Definition]] = defaultdict(list)
    for definition in definitions:
        by_line[definition.file_and_line].append(definition)
    for line, same in by_line.items():
        includers = sorted({definition.part.found_at for definition in same})
        yield f"{line} (for {joined(includers)})" if len(includers) > 1 else same[0].place


def _question(file: str, line: int | None, reason: str, about: Sequence[Definition]) -> Unread:
    values = (definition.manifest.root.value for definition in about)
    digest = digest_of(*map(without_harmless_keys, values))
    return Unread(file=file, line=line, reason=reason, cause="cluster", digest=digest)


def asking(open_questions: Sequence[Unread], block: str | None) -> Finding:
    """The one finding that asks the user to name the clusters, with a block to paste if any."""
    first, *others = {entry.identity: entry for entry in open_questions}.values()
    message = f"It is unclear which files belong to which cluster: {first.reason}."
    if others:
        message += f" The same goes for {count(len(others), 'other definition')}."
    fix = Fix(codes.WHICH_CLUSTER.remedy)
    if block:
        advice = (
            "If these are your clusters, put this in mkdocs.yml and run skuref without paths. "
            "Paths under `manifests` belong to every cluster."
        )
        fix = Fix(advice, yaml=block)
    return codes.WHICH_CLUSTER.at(Field(None, first.file, first.line), message, fix)
