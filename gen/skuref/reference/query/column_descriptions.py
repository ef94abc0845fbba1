"""What each column that is not a label means, for `list --columns help` and for the manual."""

DESCRIPTIONS = {
    "name": "The name of the instance type, such as m5.large.",
    "cloud": "The cloud that sells the type: aws, azure or gcp.",
    "family": "The family that the type belongs to, such as m5.",
    "arch": "The CPU architecture, such as amd64 or arm64.",
    "region": "The regions that offer the type.",
    "cpu": "The number of vCPUs.",
    "memory": "The memory that the cloud advertises, before any overhead.",
    "allocatable-cpu": "The vCPUs that pods can request on one node.",
    "allocatable-memory": "The memory that pods can request on one node, by the node model.",
    "allocatable-storage": "The ephemeral storage that pods can request on one node.",
    "real-memory": (
        "The memory capacity that a real node reports. It is an estimate, unless you pass real "
        "nodes with --nodes."
    ),
    "real-allocatable-memory": (
        "The memory that pods can request on a real node. It is an estimate, unless you pass real "
        "nodes with --nodes."
    ),
    "pods": "The most pods that one node can run.",
    "overhead": "The share of the advertised memory that pods cannot request.",
    "disk": "The kind of local disk, such as ssd or hdd.",
    "disk-size": "The total size of the local disks.",
    "gpus": "The number of GPUs that a node sees. A share of a GPU counts as one.",
    "allocatable-gpus": "The number of GPUs that pods can request on one node.",
    "current": "Whether the cloud lists the type as of a current generation.",
    "retires": "The date on which the cloud retires the type, if it has announced one.",
    "corrected": "Whether skuref corrects a fact or a label of the type.",
    "launchable": "Whether the node model, such as Karpenter, can launch the type.",
    "caveats": (
        "Why a type may be a worse buy than it looks: it is burstable, it has only a share of a "
        "GPU, it cannot be launched, or its price leaves out attached hardware."
    ),
    "processor": "The processor's model, such as AWS Graviton3.",
    "cores": "The number of physical cores.",
    "threads-per-core": "The number of vCPUs on each physical core.",
    "speed": "The estimated speed of one vCPU when all are busy. A vCPU of m5.large has speed 1.",
    "total-speed": (
        "The estimated speed of a whole node: its allocatable vCPUs times the speed of one. A "
        "burstable type is counted at its baseline."
    ),
    "burstable": "Whether the type runs on CPU credits.",
    "baseline": "The share of each vCPU that the type can use without spending CPU credits.",
    "gpu-model": "The GPU's model, such as NVIDIA H100. A filter may leave out the maker.",
    "gpu-share": "How much of one GPU the type has: 1 for whole GPUs, and 0.25 for a quarter.",
    "memory-per-gpu": "The advertised memory of one GPU, or of the type's share of a GPU.",
    "accelerators": "The number of Neuron devices, TPUs, FPGAs or media accelerators.",
    "accelerator-model": "The model of an accelerator that is not a GPU, such as Inferentia2.",
    "network": "The network bandwidth that the type can sustain.",
    "network-peak": "The network bandwidth that the type can reach in a burst.",
    "volume-bandwidth": "The bandwidth to attached volumes that the type can sustain.",
    "volumes": "The most volumes that can be attached. On AWS the root volume is one of them.",
    "price": "The on-demand price with Linux.",
    "spot-price": "The spot price with Linux, in the cheapest zone.",
    "price-1y": "The price under a 1-year savings plan or committed use discount.",
    "price-3y": "The price under a 3-year savings plan or committed use discount.",
    "windows-price": "The on-demand price with Windows.",
    "windows-spot-price": "The spot price with Windows.",
    "fee": "What EKS Auto Mode charges on top of the price. It needs --model eks-auto.",
    "price-per-cpu": "The on-demand price of one allocatable vCPU.",
    "price-per-gib": "The on-demand price of one GiB of allocatable memory.",
    "price-per-speed": "The on-demand price divided by total-speed. Lower is better value.",
    "spot-price-per-speed": "The spot price divided by total-speed.",
    "price-1y-per-speed": "The price under a 1-year commitment, divided by total-speed.",
    "price-3y-per-speed": "The price under a 3-year commitment, divided by total-speed.",
    "price-leaves-out": "The attached GPUs or local SSDs that the type's price does not include.",
    "interruption": (
        "The share of spot instances that AWS interrupted in a month, as a band such as 5-10%. "
        "The filter interruption<=10 keeps the bands that end at or below 10%."
    ),
}
