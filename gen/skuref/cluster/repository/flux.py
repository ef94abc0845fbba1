"""What Flux's Kustomizations and HelmReleases deploy."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from skuref.base.documents import Field
from skuref.base.documents.declared_fields import DeclaredFields
from skuref.base.kubernetes.manifests import Manifest
from skuref.cluster.repository.addresses import Addresses
from skuref.cluster.repository.contents import ANY_TEXT, Unread, is_named_for_nodes
from skuref.cluster.repository.deployment import DeployedFolder, Deployer, kustomize_edits
from skuref.cluster.repository.release import HelmRelease, Parameter
from skuref.cluster.repository.tree import CHART, Tree

Lookup: TypeAlias = Callable[[str, str, str], Field | None]
"""Finds an object of the repository, given its kind in lower case, its namespace and its name."""

OWN_SOURCE = "flux-system"
"""The name that Flux's bootstrap gives to the source of the repository that it is run on."""

# From the API types of fluxcd's kustomize-controller, helm-controller and source-controller
_ANY_OBJECT = "apiVersion kind metadata status spec.interval spec.timeout spec.suspend"
_KUSTOMIZATION = DeclaredFields(
    modelled="""
        spec.path spec.sourceRef spec.kubeConfig spec.targetNamespace spec.namePrefix
        spec.nameSuffix spec.patches spec.patchesStrategicMerge spec.patchesJson6902
        spec.components spec.ignoreMissingComponents spec.postBuild.substitute
        spec.postBuild.substituteStrategy spec.postBuild.substituteFrom.kind
        spec.postBuild.substituteFrom.name
    """,
    harmless=f"""
        {_ANY_OBJECT} spec.retryInterval spec.dependsOn spec.prune spec.deletionPolicy spec.force
        spec.wait spec.healthChecks spec.healthCheckExprs spec.serviceAccountName spec.decryption
        spec.commonMetadata spec.buildMetadata spec.images spec.ignore spec.validation
        spec.postBuild.substituteFrom.optional
    """,
)
_HELM_ACTION = """
    timeout strategy remediation replace force cleanupOnFail crds skipCRDs createNamespace
    serverSideApply chartNameChangeStrategy disableTakeOwnership disableWait disableWaitForJobs
    disableHooks disableOpenAPIValidation disableSchemaValidation
"""
_HELM_RELEASE = DeclaredFields(
    modelled="""
        spec.chart.spec spec.chartRef spec.kubeConfig spec.releaseName spec.targetNamespace
        spec.values spec.valuesFrom.kind spec.valuesFrom.name spec.valuesFrom.valuesKey
        spec.valuesFrom.targetPath spec.valuesFrom.literal spec.valuesFrom.optional
    """,
    harmless=f"""
        {_ANY_OBJECT} spec.chart.metadata spec.dependsOn spec.storageNamespace spec.maxHistory
        spec.serviceAccountName spec.persistentClient spec.driftDetection spec.test spec.rollback
        spec.uninstall spec.commonMetadata spec.waitStrategy spec.healthCheckExprs
        spec.postRenderStrategy spec.postRenderers.kustomize.images
        {" ".join(f"spec.install.{key} spec.upgrade.{key}" for key in _HELM_ACTION.split())}
    """,
)
_CHART_SPEC = DeclaredFields(
    modelled="chart version sourceRef valuesFiles ignoreMissingValuesFiles",
    harmless="interval reconcileStrategy suspend verify",
)
_SOURCE = DeclaredFields(
    modelled="spec.url spec.bucketName spec.ref spec.ignore",
    harmless=f"""
        {_ANY_OBJECT} spec.type spec.provider spec.secretRef spec.certSecretRef spec.proxySecretRef
        spec.serviceAccountName spec.passCredentials spec.insecure spec.verify spec.accessFrom
        spec.layerSelector spec.recurseSubmodules spec.gitImplementation spec.endpoint spec.region
        spec.sts
    """,
)
_CONFIG_MAP = DeclaredFields(
    modelled="data", harmless="apiVersion kind metadata immutable binaryData"
)
_KUSTOMIZE_KEYS = (
    *("patches", "patchesStrategicMerge", "patchesJson6902"),
    *("components", "namePrefix", "nameSuffix"),
)


class FluxReader:
    """Reads one Kustomization or HelmRelease, which was found in the folder `near`."""

    def __init__(
        self, manifest: Manifest, near: Path, tree: Tree, addresses: Addresses, lookup: Lookup
    ) -> None:
        self._manifest, self._near, self._tree = manifest, near, tree
        self._addresses, self._lookup = addresses, lookup
        self._spec = manifest.root["spec"]
        kube_config = self._spec["kubeConfig"]
        cluster = (kube_config["secretRef"] or kube_config["configMapRef"])["name"].known_text()
        self._deployer = Deployer([], destination=cluster)

    def kustomization(self) -> Deployer:
        """The folder that a Kustomization deploys."""
        manifest, spec = self._manifest, self._spec
        self._deployer.other_fields += _KUSTOMIZATION.others(manifest.root)
        path = spec["path"].prose() or "./"
        source = self._source(spec["sourceRef"], manifest.namespace)
        folder = self._in_source(spec["sourceRef"], source, path)
        if folder is None or not folder.is_dir():
            is_own = self._is_own(spec["sourceRef"], source) and not spec["path"].is_placeholder
            where = "does not exist. Check its path" if is_own else "is not in this repository"
            unread = Unread.at(
                manifest.root,
                "failed" if is_own else "remote",
                f"Kustomization {manifest.name} deploys {path}, which {where}",
                source.value,
                may_hold_pools=is_named_for_nodes(f"{manifest.name} {path}"),
                remote=("Kustomization", manifest.name, path),
            )
            self._deployer.targets.append(unread)
            return self._deployer
        shown = self._tree.name_of(folder)
        deployed = DeployedFolder(
            at=manifest.root,
            folder=folder,
            command=["flux", "build", "kustomization", manifest.name, f"--path={shown}"],
            target_namespace=spec["targetNamespace"].prose(),
            kustomization=kustomize_edits(spec, _KUSTOMIZE_KEYS, folder, self._tree),
        )
        self._add_variables(deployed, spec["postBuild"])
        self._deployer.targets.append(deployed)
        return self._deployer

    def helm_release(self) -> Deployer:
        """The release that a HelmRelease installs."""
        manifest, spec = self._manifest, self._spec
        chart, namespace = spec["chart"]["spec"], manifest.namespace
        if spec["chartRef"]["kind"].prose() == "HelmChart":
            chart = self._referenced(spec["chartRef"], namespace)["spec"]
            namespace = spec["chartRef"]["namespace"].prose(namespace)
        self._deployer.other_fields += _HELM_RELEASE.others(manifest.root)
        self._deployer.other_fields += _CHART_SPEC.others(chart)
        reference, name = chart["sourceRef"] or spec["chartRef"], chart["chart"].prose()
        source, description = self._source(reference, namespace), None
        if name and reference["kind"].prose() != "HelmRepository":
            description = self._in_source(reference, source, f"{name}/{CHART}")
            if (
                description is None
                and not name.endswith(".tgz")
                and self._is_own(reference, source)
            ):
                reason = (
                    f"HelmRelease {manifest.name} uses the chart at {name}, which has no {CHART}"
                )
                has_pools = is_named_for_nodes(f"{manifest.name} {name}")
                self._deployer.targets.append(
                    Unread.at(
                        chart["chart"], "failed", reason, spec.value, may_hold_pools=has_pools
                    )
                )
                return self._deployer
        address, ref = source["spec"]["url"].prose(), source["spec"]["ref"]
        target = spec["targetNamespace"].prose()
        release = HelmRelease(
            at=manifest.root,
            title=f"HelmRelease {manifest.name}",
            name=spec["releaseName"].prose("-".join(filter(None, (target, manifest.name)))),
            namespace=target or manifest.namespace,
            folder=description.parent if description else None,
            chart=name or address or spec["chartRef"]["name"].prose(),
            repository=address if name else "",
            version=(chart["version"] or ref["semver"] or ref["tag"] or ref["digest"]).prose(),
        )
        self._add_values_files(release, chart)
        for entry in spec["valuesFrom"]:
            self._add_values_from(release, entry)
        release.add_values(spec["values"])
        self._deployer.targets.append(release)
        return self._deployer

    def _referenced(self, reference: Field, namespace: str) -> Field:
        kind, name = reference["kind"].prose().lower(), reference["name"].prose()
        found = self._lookup(kind, reference["namespace"].prose(namespace), name)
        return found or reference.holding(None)

    def _source(self, reference: Field, namespace: str) -> Field:
        source = self._referenced(reference, namespace)
        self._deployer.other_fields += _SOURCE.others(source)
        return source

    def _is_own(self, reference: Field, source: Field) -> bool | None:
        """Whether a source is this repository, or None if nothing tells."""
        spec = source["spec"]
        if reference["name"].prose() == OWN_SOURCE:
            return True
        if reference["kind"].prose() == "GitRepository":
            return self._addresses.is_own(spec["url"])
        may_be_own = self._addresses.may_hold_own_artifact(spec["url"] or spec["bucketName"])
        return None if may_be_own else False

    def _in_source(self, reference: Field, source: Field, path: str) -> Path | None:
        """What a path leads to, unless its source is another repository."""
        spec, is_git = source["spec"], reference["kind"].prose() == "GitRepository"
        is_own = self._is_own(reference, source)
        if is_own is None:
            is_own = bool(path.strip("./"))  # Any repository has a top.
        found = self._tree.from_top(self._near, path) if is_own else None
        if found and spec["ignore"].value:
            self._deployer.ignores.append(spec["ignore"])
        if found and (file := self._tree.from_top(self._near, ".sourceignore")):
            document = self._tree.read(file)
            self._deployer.ignores.append(Field(document.text, document.name))
        if found and is_git:  # The files at a tag or a commit need not be those that are read.
            self._deployer.other_fields += (
                revision
                for key, revision in spec["ref"].items()
                if key != "branch" and revision.value and "refs/heads/" not in revision.prose()
            )
        return found

    def _config_map(self, reference: Field) -> Field:
        """The data of the ConfigMap that a reference names. A Secret's data is never read."""
        if reference["kind"].prose() != "ConfigMap":
            return reference.holding(None)
        config_map = self._referenced(reference, self._manifest.namespace)
        others = list(_CONFIG_MAP.others(config_map))
        self._deployer.other_fields += others
        return reference.holding(None) if others else config_map["data"]

    def _add_variables(self, deployed: DeployedFolder, post_build: Field) -> None:
        variables: dict[str, Field] = {}
        for reference in post_build["substituteFrom"]:
            data = self._config_map(reference)
            deployed.has_all_variables &= bool(data)
            variables |= dict(data.items())
        variables |= dict(post_build["substitute"].items())
        if variables or post_build["substituteStrategy"].prose() == "Always":
            deployed.variables = {
                name: value.prose().replace("\n", "") for name, value in variables.items()
            }

    def _add_values_files(self, release: HelmRelease, chart: Field) -> None:
        for file in map(Field.prose, chart["valuesFiles"]):
            if release.folder is None:
                release.add_packaged_values_file(file)
            elif path := self._tree.from_top(self._near, file):
                release.add_values_file(path, file, self._tree)
                release.has_default_values = False
            elif not chart["ignoreMissingValuesFiles"].boolean():
                release.add_values_file(self._tree.find(self._tree.top, file), file, self._tree)

    def _add_values_from(self, release: HelmRelease, reference: Field) -> None:
        data = self._config_map(reference)
        values = data[reference["valuesKey"].prose("values.yaml")]
        if data and not values and reference["optional"].boolean():
            return
        if target := reference["targetPath"].prose():
            is_literal = reference["literal"].boolean()
            release.parameters[target] = _parameter(values or values.holding(ANY_TEXT), is_literal)
        elif values:
            release.add_values(values)
        else:
            release.unknown.append(f"{reference['kind'].prose()} {reference['name'].prose()}")


def _parameter(value: Field, is_literal: bool) -> Parameter:
    """Flux passes a value on unescaped, and takes one in quotes for a string."""
    text = value.prose()
    if is_literal:
        return Parameter(value, text, "--set-literal")
    if text.startswith(("'", '"')) and text.endswith(text[0]):
        return Parameter(value, text.strip("'\""), "--set-string")
    return Parameter(value, text)
