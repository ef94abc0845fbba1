"""A cloud and a node model from outside the package. Run as a script, it is skuref with both."""

import re
from pathlib import Path

from skuref.cli import main
from skuref.clouds.cloud import Cloud, Facts
from skuref.clouds.registry import CLOUDS
from skuref.clouds.snapshot import Entry
from skuref.core.breakdown import Computation, Deduction, breakdown, counted
from skuref.core.quantity import Quantity
from skuref.node_models.label_rules import LabelRules
from skuref.node_models.node_model import Configuration, NodeModel
from skuref.node_models.registry import MODELS


class ToyFacts(Facts, frozen=True, kw_only=True):
    memory_mib: int


def read_facts(entry, snapshot):
    cpus = entry.record["cpus"]
    return ToyFacts(
        name=entry.name, family="brick", vcpus=cpus, memory_mib=1024 * cpus, gpus=0, offerings=None
    )


TOY = Cloud(
    id="toy",
    title="Toy",
    folder=Path(__file__).parent,
    dump_command="toy list",
    facts_type=ToyFacts,
    type_name=re.compile("brick"),
    records=lambda body: body.get("toys"),
    entry=lambda record: Entry(record["name"], record),
    facts=read_facts,
)


class ToyModel(NodeModel):
    name = "toy-maker"
    title = "The toy maker"
    cloud = TOY
    label_rules = LabelRules(grouping=("toy.example/family",))

    def configure(self, settings, node_class, kubelet):
        return Configuration(model=self, memory_overhead=0, description="a toy box")

    def compute(self, facts, config):
        reserved = Deduction("kube_reserved", "kube-reserved", Quantity.of_mib(48))
        return Computation(
            {"node.kubernetes.io/instance-type": (facts.name,), "toy.example/family": ("brick",)},
            {
                "cpu": counted(facts.vcpus),
                "memory": breakdown(Quantity.of_mib(facts.memory_mib), reserved),
                "ephemeral-storage": counted(None),
                "pods": counted(7),
            },
        )


if __name__ == "__main__":
    CLOUDS[TOY.id] = TOY
    MODELS.append(ToyModel())
    main()
