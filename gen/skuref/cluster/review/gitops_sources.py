"""The Flux and Argo CD objects that a change points at another source, or at a missing one."""

from collections.abc import Iterator

from skuref.base.documents import Field
from skuref.base.kubernetes.manifests import Manifest
from skuref.cluster.repository.contents import Unread
from skuref.cluster.repository.gitops import is_deployer
from skuref.cluster.repository.tree import Tree
from skuref.cluster.review.edited_fields import members_of

_REFERENCES = (("sourceRef",), ("chartRef",), ("chart", "spec", "sourceRef"))


def changed_sources(old: Tree, new: Tree) -> Iterator[Unread]:
    """Each changed reference. Only the cluster knows whether that source exists, and its files."""
    before = {(title, source) for title, source, _ in _references(old)}
    titles = {title for title, _ in before}
    references = {(title, source, at.file): at for title, source, at in _references(new)}
    for (title, source, _), at in references.items():
        if title in titles and (title, source) not in before:
            reason = (
                f"{title} now takes its files from {source}, and skuref cannot tell what that holds"
            )
            yield Unread.at(at, "changed", reason)


def lost_dependencies(old: Tree, new: Tree) -> Iterator[Unread]:
    """Flux applies nothing while an object in `dependsOn` is missing."""
    known = {(title, needed) for title, needed, _ in _missing_dependencies(old)}
    for title, needed, at in _missing_dependencies(new):
        if (title, needed) not in known:
            known.add((title, needed))
            reason = f"{title} depends on {needed}, which no manifest defines. Flux waits for it"
            yield Unread.at(at, "changed", reason)


def _missing_dependencies(tree: Tree) -> Iterator[tuple[str, str, Field]]:
    roots = [manifest.root for manifest in _manifests(tree) if is_deployer(manifest)]
    titles = set(map(_title, roots))
    for root in roots:
        for entry in members_of(root.get("spec", "dependsOn")):
            needed = f"{root.get('kind').value} {entry.get('name').value}"
            if needed not in titles:
                yield _title(root), needed, entry


def _references(tree: Tree) -> Iterator[tuple[str, str, Field]]:
    """The title of each object, words for its source, and the field that names that."""
    for manifest in _manifests(tree):
        root, spec = manifest.root, manifest.root.get("spec")
        if manifest.kind == "gitrepository":
            ref = " ".join(f"{field.key} {field.value}" for field in members_of(spec.get("ref")))
            yield _title(root), ref or "the default branch", spec.get("ref") or root
        if not is_deployer(manifest):
            continue
        for keys in _REFERENCES:
            if reference := spec.get(*keys):
                kind, name = reference.get("kind").value, reference.get("name").value
                namespace = reference.get("namespace") or root.get("metadata", "namespace")
                prefix = f"{namespace.value}/" if namespace else ""
                yield _title(root), f"{kind} {prefix}{name}", reference
        for source in (spec.get("source"), *members_of(spec.get("sources"))):
            if source.get("path"):
                revision = source.get("targetRevision")
                yield _title(root), f"revision {revision.value or 'HEAD'}", revision or source


def _manifests(tree: Tree) -> Iterator[Manifest]:
    return (manifest for contents in tree.readings for manifest in contents.manifests)


def _title(root: Field) -> str:
    return f"{root.get('kind').value} {root.get('metadata', 'name').value}"
