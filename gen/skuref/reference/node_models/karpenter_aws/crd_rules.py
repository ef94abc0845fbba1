"""The rules of the EC2NodeClass CRD that span several fields, as far as they bear on nodes."""

from collections.abc import Iterator

from skuref.base.documents import Field
from skuref.base.findings import codes
from skuref.base.findings.finding import Finding
from skuref.reference.node_models.karpenter_aws.configuration import FAMILIES

_FAMILY_OF_ALIAS = {name.lower(): name for name in FAMILIES if name != "Custom"}


def broken_rules(node_class: Field) -> Iterator[Finding]:
    """What the API server rejects in a v1 EC2NodeClass, though each field is valid on its own."""
    if not node_class["apiVersion"].prose().endswith("/v1"):
        return
    spec = node_class["spec"]
    for field, problem in (*_images(spec), *_volumes(spec), *_soft_eviction(spec["kubelet"])):
        if not field.is_placeholder:
            yield codes.INVALID_VALUE.at(field, f"The API server rejects {problem}.")


def _images(spec: Field) -> Iterator[tuple[Field, str]]:
    terms, family = spec["amiSelectorTerms"].listed(), spec["amiFamily"]
    for term in terms:
        if not (alias := term["alias"]):
            continue
        if len(terms) > 1 or any(term[key] for key in ("id", "name", "owner", "tags")):
            yield alias, "an alias together with any other image selector"
        meant = _FAMILY_OF_ALIAS.get(alias.prose().partition("@")[0])
        if meant and family and family.prose() not in (meant, "Custom"):
            yield family, f"amiFamily {family.prose()[:70]} with an alias of {meant}"


def _volumes(spec: Field) -> Iterator[tuple[Field, str]]:
    for mapping in spec["blockDeviceMappings"].listed():
        ebs = mapping["ebs"]
        if ebs and not (ebs["volumeSize"] or ebs["snapshotID"]):
            yield ebs, "a volume that has neither volumeSize nor snapshotID"


def _soft_eviction(kubelet: Field) -> Iterator[tuple[Field, str]]:
    thresholds, periods = kubelet["evictionSoft"], kubelet["evictionSoftGracePeriod"]
    for given, other in ((thresholds, periods), (periods, thresholds)):
        if given.is_placeholder:
            continue
        for signal, field in given.items():
            if field and not other[signal]:
                yield field, f"a signal in {given.key} that {other.key} lacks"
