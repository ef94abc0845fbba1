"""Files that something deployed or included at the base, and that nothing does now.

The readers take whatever nothing includes as deployed, so such files seem not to have changed.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from skuref.base.kubernetes.manifests import Manifest
from skuref.cluster.repository.contents import Unread
from skuref.cluster.repository.gitops import Part
from skuref.cluster.repository.search import TERRAFORM_SUFFIXES
from skuref.cluster.repository.tree import CHART, KUSTOMIZATIONS
from skuref.cluster.review.accounting import Account, FilePair
from skuref.cluster.review.harmless import is_harmless_object

_NEEDED_BY_PODS = ("configmap", "secret", "serviceaccount", "namespace", "class")
"""The ends of the kinds that pods name."""
_REASON = (
    "it was deployed before this change, and nothing deploys or includes it now, so its objects "
    "may be deleted. The figures still count them. Deploy it again, or delete it"
)


def orphans(files: Sequence[FilePair], old: Account, new: Account) -> Iterator[Unread]:
    """Each file, overlay, chart or module that now stands alone, and did not at the base."""
    earlier = {pair.after: pair.before for pair in files}
    included = old.opened - {path for part in old.parts for path in _own_files(part, old)}
    deployed = {path for part in new.parts if part.is_deployed for path in part.contents.used}
    undeployed = _deployed_objects(old) - _deployed_objects(new)
    # A file that has moved out of a module's or an overlay's reach has no counterpart in the base.
    undeployed |= _included_objects(old) - _included_objects(new)
    places = set()
    for part in new.parts:
        if part.is_deployed or not part.found_at:
            continue
        objects = [m for m in part.contents.manifests if _bears_on_pods(m)]
        was_included = any(
            (earlier.get(path) or old.tree.path_of(new.tree.name_of(path))) in included
            for path in _own_files(part, new) - deployed
        )
        if (was_included and (objects or part.contents.unread)) or _names(objects) & undeployed:
            places.add(part.found_at)
    for place in sorted(places):
        yield Unread(file=place, reason=_REASON, cause="changed")


def _bears_on_pods(manifest: Manifest) -> bool:
    return manifest.kind.endswith(_NEEDED_BY_PODS) or not is_harmless_object(manifest)


def _own_files(part: Part, side: Account) -> set[Path]:
    """The file at which a part was found, or those that make its folder a unit."""
    if not part.found_at:
        return set()
    place = side.tree.path_of(part.found_at)
    return {
        path
        for path in part.contents.used
        if path == place
        or (
            path.parent == place
            and (path.name in (*KUSTOMIZATIONS, CHART) or path.suffix in TERRAFORM_SUFFIXES)
        )
    }


def _deployed_objects(side: Account) -> set[tuple[str, str]]:
    return _names([m for part in side.parts if part.is_deployed for m in part.contents.manifests])


def _included_objects(side: Account) -> set[tuple[str, str]]:
    """The objects that a module, an overlay, a chart or a deployer gives, and no lone file."""
    parts = (
        part
        for part in side.parts
        if part.is_deployed or (part.found_at and side.tree.path_of(part.found_at).is_dir())
    )
    return _names([manifest for part in parts for manifest in part.contents.manifests])


def _names(manifests: Sequence[Manifest]) -> set[tuple[str, str]]:
    """Each object's kind and name. Its namespace may come from what deploys it."""
    return {(m.kind, str(m.root.get("metadata", "name").value)) for m in manifests if m.kind}
