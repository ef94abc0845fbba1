"""Azure, as Azure/karpenter-provider-azure sees it: v1beta1 (1.14) and v1alpha2 (May 2025)."""

from pathlib import Path

from skuref.azure import facts, keys, labels, launch, profile, records, resources
from skuref.cloud import Cloud
from skuref.ledger import Worksheet


def compute(reported: facts.AzureFacts, configuration: profile.AzureProfile) -> Worksheet:
    return Worksheet(
        labels.labels(reported, configuration), resources.ledgers(reported, configuration)
    )


AZURE = Cloud(
    id="azure",
    title="Azure",
    folder=Path(__file__).parent,
    dump_command="az vm list-skus",
    settings_type=profile.AzureSettings,
    facts_type=facts.AzureFacts,
    vocabulary=keys.VOCABULARY,
    feeds=keys.FEEDS,
    records=records.records,
    entry=records.entry,
    facts=facts.read_facts,
    oddity=facts.oddity,
    profile=profile.read_profile,
    compute=compute,
    launch=launch.launch,
    placements=labels.placements,
    memory_class=facts.memory_class,
    reservation_rules=resources.reservation_rules,
)
