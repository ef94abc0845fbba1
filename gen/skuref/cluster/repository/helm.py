"""Rendering a release with `helm template`."""

import json
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from skuref.base.core.errors import InputError
from skuref.base.core.wording import some
from skuref.base.documents import Document, Field, yaml_documents
from skuref.base.documents.yaml_text import plain
from skuref.base.kubernetes.controller import controller_of_chart
from skuref.base.kubernetes.manifests import in_namespace, unpack
from skuref.cluster.repository import failures
from skuref.cluster.repository.capabilities import ClusterQuestions
from skuref.cluster.repository.contents import (
    ANY_TEXT,
    Cause,
    Contents,
    Skipped,
    Unread,
    bears_on_nodes,
    digest_of,
    is_named_for_nodes,
    leaving_link,
    text_with_pools,
    without_password,
)
from skuref.cluster.repository.places import Overrides, Template, placed, placed_in_template
from skuref.cluster.repository.release import KARPENTER_CRD_CHART, HelmRelease
from skuref.cluster.repository.repository import Repository
from skuref.cluster.repository.sandbox import RenderError, Sandbox
from skuref.cluster.repository.tree import CHART, Tree

CHART_FOLDERS = ("templates", "charts", "crds", "files", "ci", "tests")
"""What lies in these belongs to the chart, and is no manifest of its own."""

_RELEASE_NAME = re.compile(r"[a-z0-9]([-a-z0-9.]{0,51}[a-z0-9])?")
_SOURCE = re.compile(r"(?m)^---\n# Source: [^/\n]+/(.+)\n")
_NODE_CLASS = re.compile(r"kind:\s*\w*NodeClass\b")
_DEEPEST_DEPENDENCY = 8


def render(release: HelmRelease, repository: Repository) -> Contents:
    """A release's objects, or why there are none."""
    key = (release.folder, release.digest, release.at.file, release.at.line)
    return repository.once(key, lambda: _render(release, repository))


def local_dependencies(folder: Path, tree: Tree) -> Iterator[Path]:
    """The charts of the repository that a chart takes by `file://`."""
    with suppress(InputError):  # It is reported when the chart is rendered.
        for dependency in description_of(folder, tree)["dependencies"]:
            if path := _local_dependency(dependency, folder, tree):
                yield path


def description_of(folder: Path, tree: Tree) -> Field:
    """A chart's Chart.yaml. Raises InputError."""
    path = tree.find(folder, CHART)
    if path is None:
        raise InputError("it lies outside the repository", tree.name_of(folder / CHART))
    document = tree.read(path)
    return next(iter(yaml_documents(document)), Field({}, document.name))


def _local_dependency(dependency: Field, folder: Path, tree: Tree) -> Path | None:
    address = dependency["repository"].prose()
    path = tree.find(folder, address.removeprefix("file://"))
    return path if address.startswith("file://") and path and tree.exists(path / CHART) else None


def _render(release: HelmRelease, repository: Repository) -> Contents:
    names = set(map(repository.tree.name_of, release.value_files))
    contents = Contents(used=set(release.value_files), value_files=names)
    if controller := release.controller():
        contents.controllers.append(controller)
        if release.unknown:
            reason = f"{release.title} takes values from {some(release.unknown)}"
            contents.unread.append(Unread.at(release.at, "values", reason, release.digest))
    elif release.folder or (repository.programs.allow_remote and _remote_arguments(release)):
        contents.add(_Chart(release, repository).render())
    else:
        contents.unread += release.unread()
        if contents.unread:
            contents.unconsumed |= contents.used
    has_pools = any(manifest.kind in ("nodepool", "provisioner") for manifest in contents.manifests)
    if release.faults:
        contents.manifests.clear()  # Nothing deploys what the other values would give.
    for fault in release.faults:
        reason = f"{release.title} cannot be rendered as it stands: {fault}"
        contents.unread.append(
            Unread.at(release.at, "failed", reason, release.digest, may_hold_pools=has_pools)
        )
    return contents


def _remote_arguments(release: HelmRelease) -> list[str]:
    """Helm's arguments for a remote chart, or none if it has no address that helm can download."""
    address = "/".join(filter(None, (release.repository.rstrip("/"), release.chart)))
    version = [f"--version={release.version}"] if release.version else []
    if address.startswith("oci://"):
        return [address, *version]
    if re.match("https?://", release.repository) and re.fullmatch(r"\w[\w.-]*", release.chart):
        return [release.chart, f"--repo={release.repository}", *version]
    return []


class _Chart:
    """One rendering of a chart."""

    def __init__(self, release: HelmRelease, repository: Repository) -> None:
        self._release, self._repository, self._tree = release, repository, repository.tree
        self._contents = Contents()
        self._files: dict[Path, Path | str] = {}
        """The source file, or the replacing text, for each path in the copy."""
        self._defaults: list[Field] = []

    def render(self) -> Contents:
        release, lead = self._release, f"{self._release.title} was not rendered"
        try:
            if release.folder:
                self._gather(release.folder, Path(), ())
            if (helm := shutil.which("helm")) is None:
                return self._not_rendered("program", f"{lead}: helm is not installed. Install it")
            with self._repository.programs.sandbox(release.title) as sandbox:
                command = self._command(helm, sandbox)
                printed = sandbox.run(command, self._describe_failure, online=not release.folder)
        except (InputError, RenderError) as error:
            reason = self._with_users_command(f"{lead}: {error}")
            if release.unknown:  # The values that are missing may be why.
                return self._not_rendered("values", f"{reason}. It lacks {some(release.unknown)}")
            return self._not_rendered("failed", reason)
        sources = _SOURCE.split(printed)[1:]
        overrides = cache(self._overrides)
        rendered: dict[Path, str] = defaultdict(str)
        for source, text in zip(sources[::2], sources[1::2], strict=True):
            chart = Path(f"/{source}".partition("/templates/")[0].lstrip("/"))
            self._add_objects(Path(source), text, overrides(chart))
            rendered[Path(source)] += text
        if release.unknown:
            self._unread("values", f"{release.title} takes values from {some(release.unknown)}")
        self._note_open_templates(rendered)
        return self._contents

    def _overrides(self, chart: Path) -> Overrides:
        """The values, led by those of the subchart at a path such as `charts/web`."""
        parameters = [parameter.value for parameter in self._release.parameters.values()]
        roots = [*reversed(self._release.values), *self._defaults]
        own = []
        if keys := chart.parts[1::2]:
            own = [root.get(*keys) for root in roots]
            if isinstance(values := self._files.get(chart / "values.yaml"), Path):
                with suppress(InputError):
                    own += yaml_documents(self._tree.read(values), last_key_wins=True)
        return Overrides([*parameters, *own, *roots])

    def _gather(self, folder: Path, inside: Path, keys: tuple[str, ...]) -> None:
        """Collect a chart's files. `keys` lead from the release's values to this chart's values."""
        if len(keys) > _DEEPEST_DEPENDENCY:
            raise RenderError("its dependencies form a circle")
        links: list[Path] = []
        for path, real in self._tree.files_under(folder, links):
            self._files[inside / path] = real
            if path.parts[0] in (*CHART_FOLDERS, CHART, "values.yaml"):
                self._contents.used.add(real)
        self._contents.unread += map(leaving_link, map(self._tree.name_of, links))
        if (ignored := self._tree.find(folder, ".helmignore")) and ignored.is_file():
            self._files[inside / ".helmignore"] = ignored
        if not keys and not self._release.has_default_values:
            self._files.pop(inside / "values.yaml", None)
        if isinstance(values := self._files.get(inside / "values.yaml"), Path):
            self._defaults += yaml_documents(self._tree.read(values), last_key_wins=True)
        description = description_of(folder, self._tree)
        kept = [
            dependency
            for dependency in description["dependencies"]
            if self._gather_dependency(dependency, folder, inside, keys)
        ]
        rewritten = description.value | {"dependencies": list(map(_as_dependency, kept))}
        self._files[inside / CHART] = json.dumps(
            rewritten | _flags(description), ensure_ascii=False
        )

    def _gather_dependency(
        self, dependency: Field, folder: Path, inside: Path, keys: tuple[str, ...]
    ) -> bool:
        name = dependency["name"].prose()
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise dependency.error("this is not the name of a chart")
        vendored = re.compile(rf"{re.escape(name)}(-v?\d.*\.tgz)?")
        subcharts = (p.relative_to(inside).parts for p in self._files if p.is_relative_to(inside))
        if any(
            parts[0] == "charts" and vendored.fullmatch(parts[1])
            for parts in subcharts
            if parts[1:]
        ):
            return True
        if local := _local_dependency(dependency, folder, self._tree):
            self._gather(local, inside / "charts" / name, (*keys, dependency["alias"].prose(name)))
            return True
        if name in ("karpenter", KARPENTER_CRD_CHART) or not self._is_enabled(dependency, keys):
            self._add_controller(dependency, keys)
        else:
            reason = f"{self._release.title} depends on the remote chart {name}"
            inputs = (self._release.digest, [field.value for field in self._defaults])
            self._contents.unread.append(
                Unread.at(
                    dependency,
                    "remote",
                    reason,
                    inputs,
                    may_hold_pools=is_named_for_nodes(name),
                    remote=(self._release.title, "dependency", name),
                )
            )
        return False

    def _value(self, keys: tuple[str, ...], *own: str) -> Field:
        """A value of the chart that `keys` lead to, from the release or from the defaults."""
        path = (*keys, *own)
        defaults = (
            root.get(*path[skip:]) for skip in range(len(keys) + 1) for root in self._defaults
        )
        given = self._release.value(*path)
        return given or next(filter(None, defaults), given)

    def _is_enabled(self, dependency: Field, keys: tuple[str, ...]) -> bool:
        conditions = dependency["condition"].prose().replace(" ", "").split(",")
        values = (self._value(keys, *condition.split(".")) for condition in conditions if condition)
        condition = next(filter(None, values), None)
        return condition is None or condition.flag() is not False

    def _add_controller(self, dependency: Field, keys: tuple[str, ...]) -> None:
        if dependency["name"].prose() == "karpenter" and self._is_enabled(dependency, keys):
            alias, version = dependency["alias"].prose("karpenter"), dependency["version"].prose()
            roots = (*self._defaults, *self._release.values)
            values = [("", root.get(*keys, alias) or root.get(alias)) for root in roots]
            self._contents.controllers.append(
                controller_of_chart(dependency, version, partial(self._value, keys, alias), values)
            )

    def _command(self, helm: str, sandbox: Sandbox) -> list[str]:
        release = self._release
        for path, content in self._files.items():
            sandbox.write("chart" / path, content)
        name = release.name if _RELEASE_NAME.fullmatch(release.name) else "release"
        chart = ["./chart"] if release.folder else _remote_arguments(release)
        # A schema may refer to any address or file.
        command = [helm, "template", name, *chart, "--skip-tests", "--skip-schema-validation"]
        if _RELEASE_NAME.fullmatch(release.namespace):
            command.append(f"--namespace={release.namespace}")
        command += (f"--api-versions={version}" for version in release.api_versions)
        if release.kube_version:
            command.append(f"--kube-version={release.kube_version}")
        for number, values in enumerate(release.values):
            text = json.dumps(plain(values.value), ensure_ascii=False)
            command.append(f"--values={sandbox.write(f'values/{number}.json', text)}")
        for key, parameter in release.parameters.items():
            command.append(f"{parameter.option}={key}={parameter.text}")
        return command

    def _describe_failure(self, printed: str) -> str:
        names = {
            inside: self._tree.name_of(real)
            for inside, real in self._files.items()
            if isinstance(real, Path)
        }
        return failures.of_helm(printed, names)

    def _with_users_command(self, reason: str) -> str:
        """Adds a helm command that names the chart and the files of values, but holds no value."""
        release = self._release
        if release.folder:
            chart = [self._tree.name_of(release.folder)]
        else:
            chart = list(map(without_password, _remote_arguments(release)))
        files = [self._tree.name_of(path) for path in release.value_files]
        command = ["helm", "template", *chart, *(f"--values={file}" for file in files)]
        reason = failures.with_command(reason, command)
        if release.parameters or any(values.file not in files for values in release.values):
            return f"{reason} with the values that the release sets"
        return reason

    def _template(self, source: Path) -> Template | None:
        with suppress(InputError):
            if isinstance(real := self._files.get(source), Path):
                document = self._tree.read(real)
                return Template(document.name, document.text)
        return None

    def _add_objects(self, source: Path, text: str, overrides: Overrides) -> None:
        release, template = self._release, self._template(source)
        at = Field(None, template.file) if template else release.at.holding(None)
        try:
            roots = yaml_documents(Document(at.file, text), last_key_wins=True)
            for root in (root for root in roots if isinstance(root.value, dict)):
                if template and bears_on_nodes(text):
                    located = placed_in_template(root, text, template, overrides)
                else:
                    located = placed(root, at, overrides)
                self._contents.manifests += (
                    in_namespace(m, release.namespace) for m in unpack(located)
                )
        except InputError:  # Its text may quote the output.
            reason = self._with_users_command(
                f"{release.title} renders a manifest that is not valid"
            )
            self._contents.unread.append(
                Unread.at(at, "failed", reason, text, may_hold_pools=bool(text_with_pools(text)))
            )

    def _may_have_other_values(self) -> bool:
        """Whether some values are unknown, or the release is only an example inside its chart."""
        release = self._release
        folder = self._tree.name_of(release.folder) if release.folder else None
        is_example = folder is not None and Path(release.at.file).is_relative_to(folder)
        return not release.parameters and (is_example or bool(release.unknown))

    def _note_open_templates(self, rendered: Mapping[Path, str]) -> None:
        """Note what rests on the cluster, and each pool that values from elsewhere may turn on."""
        sources = (source for source in sorted(self._files) if "templates" in source.parts)
        templates = {source: found for source in sources if (found := self._template(source))}
        texts = [template.text for template in templates.values()]
        questions = ClusterQuestions(self._release, texts)
        inputs = digest_of(self._release.digest, texts, [field.value for field in self._defaults])
        with_pools = {source for source, output in rendered.items() if text_with_pools(output)}
        for source, (file, text, _) in templates.items():
            pool_text, asked = text_with_pools(text), []
            is_partial = source.name.startswith("_")
            is_off = source not in rendered and not is_partial
            if pool_text or _NODE_CLASS.search(text):
                asked = questions.asked_by(text)
            elif is_off and bears_on_nodes(text):
                asked = questions.asked_by(text.partition("apiVersion:")[0])
            # A partial prints under its caller's name, and a dependency under its alias.
            has_own_name = source.parts[0] == "templates" and not is_partial
            gave_pool = source in with_pools if has_own_name else bool(with_pools)
            lacks_pool = pool_text and not gave_pool and source.name != "NOTES.txt"
            if asked:
                reason = f"the template uses {some(asked)}, which only the cluster can answer"
                unread = Unread.at(Field(text, file), "unknown", reason, inputs)
            elif lacks_pool and self._may_have_other_values():
                reason = "the chart's default values turn its pool off"
                unread = Unread.at(Field(text, file), "values", reason, inputs)
            else:
                if lacks_pool:
                    reason = f"it makes no pool with the values of {self._release.title}"
                    self._contents.skipped.append(Skipped(file, reason))
                continue
            self._contents.unread.append(replace(unread, pool_text=pool_text))

    def _not_rendered(self, cause: Cause, reason: str) -> Contents:
        self._unread(cause, reason)
        if self._contents.unread:
            self._contents.unconsumed |= {*self._contents.used, *self._release.value_files}
        return self._contents

    def _unread(self, cause: Cause, reason: str) -> None:
        release = self._release
        templates = list(filter(None, map(self._template, sorted(self._files))))
        texts = [template.text for template in templates]
        with_pools = "\n".join(filter(None, map(text_with_pools, texts)))
        if not release.folder and is_named_for_nodes(release.chart):
            with_pools = ANY_TEXT
        if cause == "failed" or not release.folder or any(map(bears_on_nodes, texts)):
            self._contents.unread.append(
                Unread(
                    file=release.at.file,
                    line=release.at.line,
                    reason=reason,
                    cause=cause,
                    digest=digest_of(release.digest, texts),
                    pool_text=with_pools or None,
                )
            )


def _as_dependency(dependency: Field) -> dict[str, Any]:
    """A dependency that takes the copy in the charts folder, whatever its version."""
    return dict(dependency.value) | {"version": ">=0.0.0-0", "repository": ""} | _flags(dependency)


def _flags(mapping: Field) -> dict[str, bool]:
    """The booleans of a mapping in Chart.yaml. Every other value is written back as text."""
    return {key: mapping[key].boolean() for key in ("deprecated", "enabled") if mapping[key]}
