schema: 1
rules:
  - id: aws-hdd-as-nvme
    cloud: aws
    kind: fix
    title: Hard disks labelled as NVMe
    reason: >
      These local disks are spinning hard disks behind an NVMe interface. Karpenter looks at the
      interface alone, so a pool that asks for local NVMe to get fast random I/O can get them.
      A NotIn on the NVMe label does not help: Karpenter merges it with Gt, and then also allows
      types that have no disks.
    match: {disk_medium: hdd, nvme: true}
    expect: {local_disk_gb: {above: 0}}
    labels:
      remove: [karpenter.k8s.aws/instance-local-nvme]
    evidence:
      - url: https://github.com/aws/karpenter-provider-aws/issues/5468
        note: aws/karpenter-provider-aws#5468
    stock:
      advice: Exclude these families.
      select: exclude

  - id: aws-local-disk-labels
    cloud: aws
    kind: addition
    title: Labels that tell SSD from HDD
    reason: >
      No Karpenter label says whether a local disk is an SSD, and disks without NVMe have no label at
      all. These keys follow a Karpenter maintainer's proposal and exist on no node.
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
        A NodePool cannot use these keys. For a pool of the same types, filter on them in the
        explorer, or run "skuref list --where local-ssd --format nodepool".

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
        Declare the GPU in a NodeOverlay, and turn on that feature gate, which is off by default.
        The gpu-count label stays 0.
      overlay: {nvidia.com/gpu: 1}

  - id: aws-logical-neuron-cores
    cloud: aws
    kind: fix
    title: Twice as many Neuron cores counted as a node offers
    reason: >
      EC2 lists the 8 physical cores of each Trainium2 device. By default each two are joined into
      one logical core, so a node offers half of what Karpenter counts.
    match: {accelerator_name: Trainium2}
    expect: {cores_per_neuron_device: 8}
    set: {neuron_cores: {fact: neuron_core_pairs}}
    evidence:
      - url: https://github.com/aws/sagemaker-training-toolkit/pull/226
        note: aws/sagemaker-training-toolkit#226
      - url: https://awsdocs-neuron.readthedocs-hosted.com/en/v2.34.0/about-neuron/arch/neuron-features/logical-neuroncore-config.html
        note: Logical NeuronCore configuration
    stock:
      advice: >
        No NodeOverlay may change this count. Request whole devices, as aws.amazon.com/neuron.

  - id: aws-trainium-as-gpu
    cloud: aws
    kind: fix
    title: Trainium devices listed as GPUs
    reason: >
      EC2 lists these devices under GpuInfo and not under NeuronInfo. Karpenter therefore gives the
      type GPU labels and no Neuron resource, and never launches it for a pod that asks for one.
    match: {gpu_name: {like: Trainium*}}
    expect: {accelerators: 0}
    set:
      accelerators: {fact: gpus}
      accelerator_name: {fact: gpu_name}
      accelerator_manufacturer: AWS
      neuron_devices: {fact: gpus}
      gpus: 0
      gpu_name: ""
      gpu_manufacturer: ""
      gpu_memory_mib: 0
    evidence:
      - url: https://github.com/getmoto/moto
        note: The EC2 API's record of trn3.48xlarge, as moto 5.2.7 has it
    stock:
      advice: Select the type by name, and keep it out of pools that select on a GPU label.
      select: names

  - id: aws-t4-memory
    cloud: aws
    kind: fix
    title: A T4 with less memory than listed
    reason: EC2 lists 16384 MiB for each T4 and T4g, and the driver shows 15360 MiB.
    match: {gpu_name: [T4, T4g]}
    expect: {gpu_memory_mib: 16384}
    set: {gpu_memory_mib: 15360}
    evidence:
      - url: https://github.com/SpareCores/sc-inspector-data
        note: Spare Cores' measurements of g4dn and g5g
    stock:
      advice: The gpu-memory label stays 16384. Size models for 15360 MiB.

  - id: aws-gpu-slice-memory
    cloud: aws
    kind: fix
    title: A GPU slice with more memory than listed
    reason: >
      EC2 lists a share of the 22888 MiB that it gives for a whole L4. The driver shows that share
      of 24 GiB: 3072 MiB for an eighth, 6144 for a quarter and 12288 for a half.
    match: {gpu_name: L4, fractional_gpu: true}
    expect: {gpu_memory_mib: [2861, 5722, 11444]}
    set: {gpu_memory_mib: {fact: gpu_slice_mib}}
    evidence:
      - url: https://github.com/SpareCores/sc-inspector-data
        note: Spare Cores' measurements of g6f and gr6f
    stock:
      advice: The gpu-memory label keeps the lower figure, so select on that.

  - id: aws-measured-disk-size
    cloud: aws
    kind: caution
    title: Local disks that were measured at another size
    reason: >
      One p3dn.24xlarge had 1,880 GB of local disk, where EC2 lists 1,800. One p4d.24xlarge had
      7,520 GB, where EC2 lists 8,000. Each was measured only once, so skuref keeps EC2's figures.
    match: {name: [p3dn.24xlarge, p4d.24xlarge]}
    expect: {local_disk_gb: [1800, 8000]}
    doubts: [local_disk_gb]
    show: [local_disk_gb]
    evidence:
      - url: https://github.com/SpareCores/sc-inspector-data
        note: Spare Cores' measurements of p3dn and p4d
    stock:
      advice: Plan for the lower of the two figures, and check with lsblk on a node.

  - id: aws-swap-volume
    cloud: aws
    kind: caution
    title: A type that comes with swap
    reason: >
      EC2 gives the type a swap volume of 900 MiB. If the image turns it on, the kubelet by default
      refuses to start.
    match: {name: [c1.medium, m1.small]}
    evidence:
      - url: https://docs.aws.amazon.com/AWSEC2/latest/UserGuide/instance-store-swap-volumes.html
        note: Instance store swap volumes
    stock:
      advice: Exclude these types.
      select: exclude

  - id: aws-second-network-card
    cloud: aws
    kind: caution
    title: A pod limit on which AWS's sources disagree
    reason: >
      EC2 now divides this type's interfaces between two network cards, and only the first serves
      pods. AWS's max-pods table of August 2026 counts them all, and so allows about twice as many.
    match: {name: [i7ie.48xlarge, i7ie.metal-48xl, i8ge.48xlarge, i8ge.metal-48xl]}
    expect: {interfaces: {below: 15}}
    show: [interfaces]
    evidence:
      - url: https://github.com/aws/amazon-vpc-cni-k8s/blob/master/misc/eni-max-pods.txt
        note: AWS's max-pods table
    stock:
      advice: Set maxPods no higher than the pod limit that skuref shows for the type.
