"""Why a renderer failed, in skuref's own words.

A renderer's message can quote any value, and so a secret. It is only used to choose a cause from
the tables here, and a file from those that the renderer was given. None of its text is passed on.
"""

import posixpath
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from skuref.base.documents import Field

_HELM_CAUSES = {
    r"^execution error at": "the chart refuses its values, with `required` or `fail`",
    r"^parse error": "the template has a syntax error",
    r"^YAML parse error": "the template's output is not valid YAML",
    r"^failed parsing --set": "helm cannot parse a parameter",
    r"^chart requires kubeVersion": "the chart asks for another version of Kubernetes",
    r"^validation:|^cannot load Chart.yaml": "Chart.yaml is not valid",
    r"nil pointer evaluating": "the template uses a value that is not set",
    r"no template .* associated": "the template includes one that is not defined",
    r"can't iterate|can't evaluate field|wrong type for": "a value has the wrong type",
    r"executing ": "the template fails with these values",
}
_KUSTOMIZE_CAUSES = {
    r"no matches for Id|failed to find unique target": "a patch matches no object, or several",
    r"already registered id": "an object is included twice",
    r"cycle detected": "a kustomization includes itself",
    r"MalformedYAMLError": "the file is not valid YAML",
    r"missing (metadata|kind)": "an object has no kind or no name",
    r"invalid Kustomization": "a kustomization has a field that is unknown or of the wrong type",
    r"unable to parse SM or JSON patch": "a patch is not valid",
    r"operation does not apply|doc is missing": "a patch names a path that its object lacks",
}
_TFPARSE_CAUSES = {
    r"failed to load tfvars": "the variables are not valid HCL",
    r"Attribute redefined": "an argument is set twice",
}
_HELM_PLACE = re.compile(
    r"(?:template: |\w+ error (?:at|in) \(|YAML parse error on )?[^/\s]+/([^:\s]+)(?::(\d+))?"
)


def of_helm(printed: str, names: Mapping[Path, str]) -> str:
    """The place and cause of helm's failure. `names` has each file by its path in the chart."""
    message = _error_in(printed)
    cause = _cause(message, _HELM_CAUSES, "helm failed")
    place = _HELM_PLACE.match(message)
    if place and Path(place[1]) in names:
        return _at(names[Path(place[1])], place[2], cause)
    return cause


def of_kustomize(printed: str, names: Mapping[Path, str], patches: Iterable[Field]) -> str:
    """The place and cause of Kustomize's failure. `names` has each file by its path in the copy."""
    message = _error_in(printed)
    cause = _cause(message, _KUSTOMIZE_CAUSES, "kustomize failed")
    if target := re.search(r"no matches for Id (\w+)\.\S*/(\S+)\.", message):
        for patch in patches:
            if (patch.get("kind").value, patch.get("metadata", "name").value) == target.groups():
                return _at(patch.file, patch.line, cause)
    # The message names each base on the way to the fault, and then the file.
    folders = re.findall(r"(?:of|for) path '[^']*?/(repository(?:/[^']*)?)'", message)
    if not folders:
        return cause
    folder, rest = folders[-1], message.rpartition(" path '")[2]
    for file in (*re.findall(r"resources from '([^']*)'", rest), "kustomization.yaml"):
        if name := names.get(Path(posixpath.normpath(f"{folder}/{file}"))):
            return _at(name, None, cause)
    return cause


def of_tfparse(printed: str, names: Mapping[str, str]) -> str:
    """The place and cause of tfparse's failure. `names` has each file of variables by its copy."""
    message = _error_in(printed)
    cause = _cause(message, _TFPARSE_CAUSES, "tfparse failed")
    place = re.search(r"failed to load tfvars from \S+ ([^:\s]+):(\d+)", message)
    if place and place[1] in names:
        return _at(names[place[1]], place[2], cause)
    return cause


def with_command(reason: str, command: Sequence[str]) -> str:
    """The reason, and the command that prints the full message. The command must hold no value."""
    return f"{reason}. For details, run `{shlex.join(command)}`"


def _error_in(printed: str) -> str:
    """What a program printed, without the warnings before its error."""
    return re.split(r"(?im)^error: ", printed, maxsplit=1)[-1][:10_000]


def _cause(message: str, causes: Mapping[str, str], otherwise: str) -> str:
    matching = (cause for pattern, cause in causes.items() if re.search(pattern, message))
    return next(matching, otherwise)


def _at(file: str, line: int | str | None, cause: str) -> str:
    return f"at {file}:{line}, {cause}" if line else f"in {file}, {cause}"
