"""A Helm release, whether Flux, Argo CD, Kustomize or Terraform asks for it."""

import re
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from skuref.base.core.errors import InputError
from skuref.base.documents import Field, yaml_documents
from skuref.base.kubernetes.controller import Controller, controller_of_chart
from skuref.cluster.repository.contents import (
    Unread,
    digest_of,
    is_named_for_nodes,
    names_in,
    without_password,
)
from skuref.cluster.repository.places import embedded_yaml
from skuref.cluster.repository.tree import Tree

SetOption: TypeAlias = Literal["--set", "--set-string", "--set-literal"]

KARPENTER_CRD_CHART = "karpenter-crd"
"""The chart in which Karpenter publishes its CRDs. It has no pool and no workload."""


class Parameter(NamedTuple):
    """A value that is given on helm's command line."""

    value: Field
    text: str
    """The value in the syntax of the option, in which a bare comma starts the next key."""
    option: SetOption = "--set"


class HelmRelease(Struct, eq=False, kw_only=True):
    """A chart and its values. Whoever reads a release fills in the values."""

    at: Field
    title: str
    name: str
    namespace: str = ""
    folder: Path | None = None
    """The folder of a local chart."""
    chart: str = ""
    """The name or the address of a remote chart."""
    repository: str = ""
    version: str = ""
    values: list[Field] = []
    """The mappings of values, the weakest first."""
    parameters: dict[str, Parameter] = {}
    """The parameters by key. A parameter outranks the values."""
    value_files: list[Path] = []
    unknown: list[str] = []
    """The sources of further values that cannot be read."""
    faults: list[str] = []
    """The files of values that helm would refuse, each as a clause."""
    has_default_values: bool = True
    """Whether the chart's values.yaml counts. Flux's valuesFiles take its place."""
    api_versions: list[str] = []
    kube_version: str = ""

    @property
    def digest(self) -> str:
        """A hash of the chart, the values and the parameters."""
        values = [field.value for field in self.values]
        parameters = [(key, given.text, given.option) for key, given in self.parameters.items()]
        chart = (self.chart, self.repository, self.version, self.name, self.namespace)
        options = (self.has_default_values, self.api_versions, self.kube_version)
        return digest_of(values, parameters, chart, options, self.unknown, self.faults)

    def add_values(self, field: Field) -> None:
        """Add values from a mapping, or from YAML in a text."""
        try:
            roots = embedded_yaml(field) if isinstance(field.value, str) else [field]
        except InputError:
            roots = [field]
        for root in filter(None, roots):
            if isinstance(root.value, dict):
                self.values.append(root)
            else:
                self.unknown.append(field.path or "a text")

    def add_values_file(self, path: Path | None, written: str, tree: Tree) -> None:
        """Add the values of a file. `path` is None for a file that is not in the repository."""
        if path is None:
            self.unknown.append(without_password(written))
            return
        if not tree.exists(path):
            self.faults.append(f"its values file {without_password(written)} is missing")
            return
        self.value_files.append(path)
        try:
            for root in filter(None, yaml_documents(tree.read(path), last_key_wins=True)):
                if not isinstance(root.value, dict):
                    raise root.error("values must be a mapping")
                self.values.append(root)
        except InputError as error:
            self.faults.append(f"a values file has a fault: {error}")

    def add_packaged_values_file(self, written: str) -> None:
        """Note a file of values that is not at hand, unless it holds the chart's own defaults."""
        if written.removeprefix("./") != "values.yaml":
            self.unknown.append(without_password(written))

    def value(self, *keys: str) -> Field:
        """The strongest value under these keys, which may be missing."""
        if (parameter := self.parameters.get(".".join(keys))) and parameter.value:
            return parameter.value
        given = (values.get(*keys) for values in reversed(self.values))
        return next(filter(None, given), self.at.holding(None))

    def controller(self) -> Controller | None:
        """Karpenter, if this is a release of its own chart that is not scaled to 0."""
        if self.folder or not re.fullmatch(r"(.*/)?karpenter(-provider-\w+)?", self.chart):
            return None
        if str(self.value("replicas").value) == "0":
            return None
        values = [
            ("namespace", self.at.holding(self.namespace)),
            *(("", mapping) for mapping in self.values),
            *((key, parameter.value) for key, parameter in self.parameters.items()),
        ]
        return controller_of_chart(self.at, self.version, self.value, values)

    def unread(self) -> list[Unread]:
        """What the answer lacks if the release's chart is not at hand."""
        if self.chart.rpartition("/")[2] == KARPENTER_CRD_CHART:
            return []
        chart = without_password(self.chart)
        given = str([field.value for field in self.values])
        may_hold_pools = is_named_for_nodes(chart) or "karpenter.sh/v1" in given
        reason = f"{self.title} installs the remote chart {chart}"
        unread = Unread.at(
            self.at,
            "remote",
            reason,
            self.digest,
            may_hold_pools=may_hold_pools,
            remote=(self.title, chart),
        )
        paths = tuple(re.findall(r"'path': '(\w[^']*)'", given))
        return [replace(unread, paths=paths, names=names_in(given))]
