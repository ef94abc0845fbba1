"""AWS, as aws/karpenter-provider-aws 1.14 sees it."""

from pathlib import Path

from skuref.aws import facts, keys, labels, launch, profile, records, resources
from skuref.cloud import Cloud
from skuref.ledger import Worksheet


def compute(reported: facts.AwsFacts, configuration: profile.AwsProfile) -> Worksheet:
    return Worksheet(
        labels.labels(reported, configuration), resources.ledgers(reported, configuration)
    )


AWS = Cloud(
    id="aws",
    title="AWS",
    folder=Path(__file__).parent,
    dump_command="aws ec2 describe-instance-types",
    settings_type=profile.AwsSettings,
    facts_type=facts.AwsFacts,
    vocabulary=keys.VOCABULARY,
    feeds={"network_mbps": (keys.NETWORK_BANDWIDTH,)},
    records=records.records,
    entry=records.entry,
    facts=facts.read_facts,
    with_published=facts.with_published,
    profile=profile.read_profile,
    compute=compute,
    launch=launch.launch,
    placements=labels.placements,
    memory_class=facts.memory_class,
    reservation_rules=resources.reservation_rules,
    for_windows=profile.for_windows,
)
