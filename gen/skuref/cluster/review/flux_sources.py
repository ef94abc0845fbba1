"""The Flux objects that a change points at another source."""

from collections.abc import Iterator

from skuref.base.documents import Field
from skuref.cluster.repository.contents import Unread
from skuref.cluster.repository.gitops import is_deployer
from skuref.cluster.repository.tree import Tree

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


def _references(tree: Tree) -> Iterator[tuple[str, str, Field]]:
    """The title of each Flux object, the title of its source, and the field that names it."""
    manifests = (manifest for contents in tree.readings for manifest in contents.manifests)
    for manifest in filter(is_deployer, manifests):
        root = manifest.root
        title = f"{root.get('kind').value} {root.get('metadata', 'name').value}"
        for keys in _REFERENCES:
            if reference := root.get("spec", *keys):
                kind, name = reference.get("kind").value, reference.get("name").value
                namespace = reference.get("namespace") or root.get("metadata", "namespace")
                prefix = f"{namespace.value}/" if namespace else ""
                yield title, f"{kind} {prefix}{name}", reference
