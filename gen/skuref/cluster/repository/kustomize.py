"""Rendering a kustomization with `kustomize build` or `kubectl kustomize`."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from skuref.base.core.errors import InputError
from skuref.base.documents import Document, Field, yaml_documents
from skuref.base.documents.yaml_text import objects_yaml
from skuref.base.kubernetes.manifests import Manifest, unpack
from skuref.cluster.repository import failures, helm
from skuref.cluster.repository.contents import ANY_TEXT, Cause, Contents, Unread, digest_of
from skuref.cluster.repository.kustomization import ENTRY, KustomizationCopy
from skuref.cluster.repository.other_fields import unread_fields
from skuref.cluster.repository.places import Overrides, placed
from skuref.cluster.repository.repository import Repository
from skuref.cluster.repository.sandbox import RenderError
from skuref.cluster.repository.tree import kustomization_in
from skuref.cluster.repository.unmatched_patches import leave_out_unmatched

_ORIGIN = "config.kubernetes.io/origin"
# As under Flux, a file may lie outside its kustomization's folder. The copy has no others.
_LOAD_ANY_FILE = "--load-restrictor=LoadRestrictionsNone"


def render_folder(folder: Path, repository: Repository) -> Contents:
    """The objects of a folder that has a kustomization."""
    at = _entry_of(folder, repository)
    command = ["kustomize", "build", _LOAD_ANY_FILE, repository.tree.name_of(folder)]
    return repository.once(("kustomize", folder), lambda: render(at, folder, repository, command))


def files_used_by(folder: Path, repository: Repository) -> set[Path]:
    """All that a folder's kustomization includes, and that file itself."""
    try:
        return KustomizationCopy(_entry_of(folder, repository), folder, repository).used
    except InputError:
        return set()


def render(
    config: Field, folder: Path, repository: Repository, users_command: Sequence[str]
) -> Contents:
    """A kustomization's objects. If it cannot be built, its files are read as they stand."""
    try:
        copy = KustomizationCopy(config, folder, repository)
    except InputError as error:
        return Contents(unread=[Unread.broken(error)])
    inputs = {path: helm.render(release, repository) for path, release in copy.releases.items()}
    inputs |= {repository.tree.copy_of(p): repository.file(p) for p in copy.resources}
    contents = Contents.of_all(inputs.values())
    contents.add(Contents(unread=copy.unread, used=copy.used))
    for path, fields in copy.other_fields.items():
        title = copy.releases[path].title
        contents.unread += unread_fields(title, fields, inputs[path], repository.tree)
    command = _command()
    if command is None or any(entry.cause in ("remote", "refused") for entry in contents.unread):
        contents.unconsumed |= copy.patch_files  # A patch may be for what was left out.
    if command is None:
        why = "kustomize is not installed. Install it, or kubectl"
        contents.unread += _not_rendered(config, copy, contents, "program", why)
        return contents
    if any(patch.get("kind").value == "NodePool" for patch in leave_out_unmatched(copy, inputs)):
        contents.unread = [
            replace(entry, pool_text=ANY_TEXT) if entry.cause == "remote" else entry
            for entry in contents.unread
        ]
    names = {repository.tree.copy_of(p): repository.tree.name_of(p) for p in copy.used}
    describe = partial(failures.of_kustomize, names=names, patches=copy.patches)
    try:
        with repository.programs.sandbox(config.file) as sandbox:
            for path, content in copy.files.items():
                sandbox.write(path, content)
            for path in copy.releases:
                sandbox.write(path, objects_yaml(m.root.value for m in inputs[path].manifests))
            printed = sandbox.run([*command, str(ENTRY)], describe, online=copy.has_remote)
        contents.manifests = list(_objects(printed, config, inputs, Overrides(copy.patches)))
    except (InputError, RenderError) as error:
        why = (
            str(error)
            if isinstance(error, RenderError)
            else "Kustomize's output is not a valid manifest"
        )
        if any(entry.cause == "remote" for entry in contents.unread):
            why += ". The cause may be a remote base or chart, which skuref did not download"
        why = failures.with_command(why, users_command)
        contents.unread += _not_rendered(config, copy, contents, "failed", why)
    else:
        contents.unread = [entry for entry in contents.unread if entry.cause != "broken"]
    return contents


def _entry_of(folder: Path, repository: Repository) -> Field:
    file = kustomization_in(folder) or folder
    return Field({"resources": ["."]}, repository.tree.name_of(file), 1)


def _command() -> list[str] | None:
    if kustomize := shutil.which("kustomize"):
        return [kustomize, "build", _LOAD_ANY_FILE]
    kubectl = shutil.which("kubectl")
    return [kubectl, "kustomize", _LOAD_ANY_FILE] if kubectl else None


def _not_rendered(
    config: Field, copy: KustomizationCopy, contents: Contents, cause: Cause, why: str
) -> Iterator[Unread]:
    texts = [text for _, text in sorted(copy.files.items()) if isinstance(text, str)]
    has_pools = any(manifest.kind in ("nodepool", "provisioner") for manifest in contents.manifests)
    patches = str([patch.value for patch in copy.patches])
    patches_pools = has_pools and any(
        key in patches for key in ("requirements", "taints", "limits")
    )
    reason = f"this kustomization was not built, so skuref read its files without patches: {why}"
    yield Unread.at(config, cause, reason, digest_of(texts), may_hold_pools=patches_pools)


def _objects(
    printed: str, config: Field, inputs: Mapping[Path, Contents], overrides: Overrides
) -> Iterator[Manifest]:
    for root in yaml_documents(Document(config.file, printed), last_key_wins=True):
        origin = root.get("metadata", "annotations", _ORIGIN)
        path = next(
            (o.get("path").prose() for o in yaml_documents(Document("", origin.prose()))), ""
        )
        source = inputs.get(Path(os.path.normpath(ENTRY / path)), Contents())
        if origin and origin.parent:
            del origin.parent.value[_ORIGIN]
        yield from unpack(placed(root, _source_of(root, source) or config.holding({}), overrides))


def _source_of(rendered: Field, contents: Contents) -> Field | None:
    """The object of that kind in the file whose name is nearest, since a prefix may be added."""
    kind, name = rendered.get("kind").prose().lower(), rendered.get("metadata", "name").prose()
    alike = [manifest for manifest in contents.manifests if manifest.kind == kind]
    nearest = max(alike, key=lambda m: len(m.name) if m.name in name else 0, default=None)
    return nearest.root if nearest else None
