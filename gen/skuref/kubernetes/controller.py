"""What Karpenter's own Deployment says of its release and its options."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from skuref.core.frozen import FrozenDict
from skuref.documents import Field
from skuref.kubernetes.manifests import Manifest

_IMAGE = re.compile(r"karpenter(-provider-\w+)?/(controller|karpenter)\b|karpenter[-_]controller")
_RELEASE = re.compile(r"v?(\d+\.\d+)(?:\.\d+)?(?:-.*)?")
# No other variable is read, since an environment can hold secrets.
_OPTIONS = (
    *("VM_MEMORY_OVERHEAD_PERCENT", "RESERVED_ENIS", "FEATURE_GATES"),
    *("PREFERENCE_POLICY", "MIN_VALUES_POLICY"),
)


class Controller(NamedTuple):
    """Karpenter's controller."""

    at: Field
    release: str | None
    """Such as `1.5`."""
    options: Mapping[str, str]

    def gate(self, name: str) -> bool:
        """Whether a feature gate that is off by default has been turned on."""
        gates = self.options.get("FEATURE_GATES", "").replace(" ", "").lower().split(",")
        return f"{name.lower()}=true" in gates


def read_controller(manifest: Manifest) -> Controller | None:
    """None for any other object. The image's tag outranks the version label."""
    if manifest.kind != "deployment":
        return None
    labels = manifest.root["metadata"]["labels"]
    is_labelled = labels["app.kubernetes.io/name"].prose() == "karpenter"
    for container in manifest.root["spec"]["template"]["spec"]["containers"].listed():
        image = container["image"].prose().partition("@")[0]
        if _IMAGE.search(image) or (is_labelled and container["name"].prose() == "controller"):
            versions = (image.rpartition(":")[2], labels["app.kubernetes.io/version"].prose())
            release = next(filter(None, map(_RELEASE.fullmatch, versions)), None)
            return Controller(manifest.root, release[1] if release else None, _options(container))
    return None


def _options(container: Field) -> Mapping[str, str]:
    given = {entry["name"].prose(): entry["value"] for entry in container["env"].listed()}
    for argument in container["args"].listed():
        flag, _, value = argument.prose().lstrip("-").partition("=")
        given[flag.upper().replace("-", "_")] = argument.holding(value or None)
    return FrozenDict(
        {
            name: given[name].prose()
            for name in _OPTIONS
            if given.get(name) and not given[name].is_placeholder
        }
    )
