"""Whether Karpenter would launch an EC2 instance type."""

from collections.abc import Iterator

from skuref.aws.facts import AwsFacts
from skuref.aws.labels import architecture
from skuref.aws.profile import AwsProfile, Interface
from skuref.cloud import Launch


def launch(facts: AwsFacts, profile: AwsProfile) -> Launch:
    reasons = (*_obstacles(facts), *_node_class_obstacles(facts, profile))
    if not reasons and "interfaces" in profile.unknown:
        return Launch(None, ("The NodeClass's network interfaces hold a placeholder.",))
    return Launch(not reasons, reasons)


def _obstacles(facts: AwsFacts) -> Iterator[str]:
    if any(each.endswith("_mac") for each in facts.architectures):
        yield "It is a Mac, and Karpenter launches only x86_64 and arm64 types."
    elif architecture(facts) is None:
        yield "Its architecture is neither x86_64 nor arm64."
    if not facts.hvm:
        yield "It does not support HVM virtualization."


def _node_class_obstacles(facts: AwsFacts, profile: AwsProfile) -> Iterator[str]:
    if not profile.from_node_class:
        return
    if profile.family.name == "AL2023" and facts.family == "a1" and "family" not in profile.unknown:
        yield "AL2023 does not run on a1."
    if profile.family.windows_build and architecture(facts) == "arm64":
        yield "Windows does not run on arm64."
    if profile.nested_virtualization and not facts.nested_virtualization:
        yield "The NodeClass asks for nested virtualization, which its processor lacks."
    if profile.connection_tracking and facts.hypervisor != "nitro":
        yield "The NodeClass sets connection tracking, which needs the Nitro hypervisor."
    if profile.interfaces is not None:
        yield from dict.fromkeys(_interface_obstacles(facts, profile.interfaces))


def _interface_obstacles(facts: AwsFacts, interfaces: tuple[Interface, ...]) -> Iterator[str]:
    if not facts.ena:
        yield "The NodeClass sets network interfaces, which need ENA."
    for interface in interfaces:
        if interface.card >= len(facts.interfaces_by_card):
            yield f"It has no network card {interface.card}."
        elif interface.device >= facts.interfaces_by_card[interface.card]:
            yield f"Its network card {interface.card} has no device {interface.device}."
        if interface.secondary_addresses >= facts.addresses_per_interface:
            yield f"Its interfaces cannot hold {interface.secondary_addresses} more addresses."
    wanted = sum(interface.efa_only for interface in interfaces)
    if wanted > facts.efa_interfaces:
        yield f"It has {facts.efa_interfaces} EFA interfaces, and the NodeClass asks for {wanted}."
