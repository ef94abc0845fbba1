"""EC2 instance types."""

import re
from pathlib import Path

from skuref.reference.clouds.aws import facts, names, prices, records
from skuref.reference.clouds.cloud import Cloud

AWS = Cloud(
    id="aws",
    title="AWS",
    folder=Path(__file__).parent,
    dump_command="aws ec2 describe-instance-types",
    facts_type=facts.AwsFacts,
    type_name=re.compile(r"[a-z][a-z0-9-]*\."),
    usual_name=r"[a-z][\w-]*\.(?:nano|micro|small|medium|\d*x?large|metal[\w-]*)",
    records=records.records,
    entry=records.entry,
    facts=facts.read_facts,
    hardware=facts.hardware,
    may_exist=names.may_exist,
    memory_class=facts.memory_class,
    storage_classes={"gp2": "gp2"},
    default_region="us-east-1",
    region_name=names.REGION,
    feeds=f"{__name__}.feeds:FEEDS",
    region_of_zone=names.region_of_zone,
    usual_zones=lambda region: tuple(region + letter for letter in "abc"),
    prices_in_json=prices.in_json,
    prices_in_lines=prices.in_lines,
    next_page_keys=("NextToken",),
)
