"""The Flux and Argo CD objects that a change points at another source, or at a missing one."""

from collections import Counter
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
    """Nothing is applied while an object in `dependsOn`, or an Argo CD project, is missing."""
    made_elsewhere = {needed for _, needed, _ in _missing_dependencies(old)}
    known = set()
    for title, needed, at in _missing_dependencies(new):
        if needed not in made_elsewhere and (title, needed) not in known:
            known.add((title, needed))
            reason = f"{title} depends on {needed}, which no manifest defines, and waits for it"
            yield Unread.at(at, "changed", reason)


def newly_suspended(old: Tree, new: Tree) -> Iterator[Unread]:
    """Each Flux object that is newly suspended, after which the files no longer say what runs."""
    before = Counter(title for title, _ in _suspended(old))
    now = _suspended(new)
    gained = Counter(title for title, _ in now) - before
    for (title, _), at in now.items():
        if title in gained:
            reason = f"{title} is suspended, so Flux applies no change to what it deploys"
            yield Unread.at(at, "changed", reason)


def _suspended(tree: Tree) -> dict[tuple[str, str], Field]:
    """By each object's title and file. Several clusters may have an object of one title."""
    return {
        (_title(manifest.root), manifest.root.file): field
        for manifest in _manifests(tree)
        if (is_deployer(manifest) or manifest.kind == "gitrepository")
        and str((field := manifest.root.get("spec", "suspend")).value).lower() == "true"
    }


def _missing_dependencies(tree: Tree) -> Iterator[tuple[str, str, Field]]:
    roots = [manifest.root for manifest in _manifests(tree) if is_deployer(manifest)]
    titles = {
        _title(manifest.root) for manifest in _manifests(tree) if manifest.kind == "appproject"
    }
    titles |= {*map(_title, roots), "AppProject default"}
    for root in roots:
        project = root.get("spec", "project")
        if project and f"AppProject {project.value}" not in titles:
            yield _title(root), f"AppProject {project.value}", project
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
