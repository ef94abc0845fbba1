"""The Secrets and the like that Terraform makes for pods. They are compared as they are written."""

import re
from collections.abc import Iterator, Sequence

from skuref.base.core.wording import some
from skuref.base.documents import Field
from skuref.base.kubernetes.manifests import Manifest
from skuref.cluster.repository.contents import ANY_TEXT, Unread
from skuref.cluster.repository.terraform.resources import as_tree
from skuref.cluster.review.prerequisites import MEMBER
from skuref.cluster.review.terraform_text import WrittenBlock, leaves_of, without_layout

_NAMED_BY_PODS = re.compile(
    r"kubernetes_(secret|config_map|service_account|namespace|service)(_v1)?"
)
_PLAIN_TEXT = re.compile(r'"([\w.-]+)"')


def objects_in(blocks: Sequence[WrittenBlock]) -> Iterator[Manifest]:
    """Each such object under each plain name that it may get, with its keys but no values."""
    for written, (kind, namespace, name), keys in _objects_for_pods(blocks):
        for stated in _PLAIN_TEXT.findall(name):
            metadata = {"name": stated}
            if plain := _PLAIN_TEXT.fullmatch(namespace):
                metadata["namespace"] = plain[1]
            title = kind.title().replace("_", "")
            tree: dict[str, object] = {
                "kind": title,
                "metadata": metadata,
                "data": dict.fromkeys(keys, ANY_TEXT),
            }
            if kind == "service":
                tree["spec"] = {"selector": _selector(written) or None}
            line = written.block.line
            yield Manifest(title.lower(), Field(as_tree(tree, line), written.file, line))


def lost_objects(old: Sequence[WrittenBlock], new: Sequence[WrittenBlock]) -> Iterator[Unread]:
    """Each Secret or the like that Terraform no longer makes under its name, with all its keys."""
    keys_now = {(name, written.instances): keys for written, name, keys in _objects_for_pods(new)}
    for written, name, keys in _objects_for_pods(old):
        if name[0] == "service":
            continue  # No pod needs one to start.
        if (name, written.instances) not in keys_now:
            state = "may be removed, or get another name or namespace"
        elif lost := keys - keys_now[name, written.instances]:
            state = f"loses the key {some(sorted(lost))}"
        else:
            continue
        reason = f"{written.address} {state}, and pods may need it"
        yield Unread(file=written.file, line=written.block.line, reason=reason, cause="changed")


def _objects_for_pods(
    blocks: Sequence[WrittenBlock],
) -> Iterator[tuple[WrittenBlock, tuple[str, ...], set[str]]]:
    """Each such block, with its kind, namespace and name as they are written, and its keys."""
    for written in blocks:
        if kind := _NAMED_BY_PODS.fullmatch(written.kind):
            namespace = _metadata(written, "namespace")
            for other in written.module.blocks:
                if namespace.startswith(f"{other.address}.") and "_namespace" in other.kind:
                    namespace = _metadata(other, "name")
            paths = (path for path, _ in leaves_of(written.block.node))
            keys = {path[1] for path in paths if path[0] in ("data", "binary_data") and path[1:]}
            yield written, (kind[1], namespace, _metadata(written, "name")), keys - {MEMBER}


def _selector(written: WrittenBlock) -> dict[str, str]:
    """A Service's selector. A value that is no plain text is a placeholder."""
    selector = {}
    for path, text in leaves_of(written.block.node):
        if path[:2] == ("spec", "selector") and path[2:] and path[2] != MEMBER:
            plain = _PLAIN_TEXT.fullmatch(written.module.written_out(text))
            selector[path[2]] = plain[1] if plain else ANY_TEXT
    return selector


def _metadata(written: WrittenBlock, key: str) -> str:
    text = dict(leaves_of(written.block.node)).get(("metadata", key), "")
    return without_layout(written.module.written_out(text))
