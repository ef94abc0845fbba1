schema: 1
rules:
  - id: aws-hdd-as-nvme
    cloud: aws
    kind: fix
    title: Hard disks labelled as NVMe
    reason: >
      These local disks are spinning hard disks behind an NVMe interface. Karpenter looks at the
      interface alone, so a pool that asks for local NVMe to get fast random I/O can get them.
    match: {disk_medium: hdd, nvme: true}
    expect: {local_disk_gb: {above: 0}}
    labels:
      remove: [karpenter.k8s.aws/instance-local-nvme]
    evidence:
      - url: https://github.com/aws/karpenter-provider-aws/issues/5468
        note: aws/karpenter-provider-aws#5468
    stock:
      advice: >
        Add this requirement. Do not put a NotIn on the NVMe key itself: merged with Gt, it lets in
        types with no disks.
      select: exclude

  - id: aws-local-disk-labels
    cloud: aws
    kind: addition
    title: Labels that tell SSD from HDD
    reason: >
      No Karpenter label gives the medium of a local disk, and disks without NVMe have no label at all.
      These keys follow a Karpenter maintainer's proposal and exist on no node.
    match: {local_disk_gb: {above: 0}}
    labels:
      add:
        karpenter.sh/instance-local-storage: {fact: local_disk_gb}
        karpenter.sh/instance-local-ssd: {fact: ssd_gb}
        karpenter.sh/instance-local-hdd: {fact: hdd_gb}
    evidence:
      - url: https://github.com/aws/karpenter-provider-aws/issues/5468
        note: aws/karpenter-provider-aws#5468
    stock:
      advice: >
        The NodePool CRD rejects these keys. Filter on them in the explorer, or with
        "skuref list --where disk=ssd --format requirements", and use the requirements it gives.

  - id: aws-fractional-gpu
    cloud: aws
    kind: fix
    title: A GPU slice counted as no GPU
    reason: >
      EC2 gives a GPU count of 0 for a type with a slice of one, while the guest sees a whole
      device. Karpenter therefore never launches the type for a pod that asks for a GPU.
    match: {fractional_gpu: true}
    expect: {gpus: 0}
    set: {gpus: {fact: logical_gpus}}
    show: [gpu_slice]
    evidence:
      - url: https://github.com/aws/karpenter-provider-aws/issues/8324
        note: aws/karpenter-provider-aws#8324
      - url: https://github.com/aws/karpenter-provider-aws/issues/8368
        note: aws/karpenter-provider-aws#8368
    stock:
      advice: >
        Apply this NodeOverlay and turn on the NodeOverlay feature gate, which is off by default.
        The gpu-count label stays 0.
      overlay: {nvidia.com/gpu: 1}
