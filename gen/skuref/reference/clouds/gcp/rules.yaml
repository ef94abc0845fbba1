schema: 1
rules:
  - id: gcp-karpenter-gpu-count
    cloud: gcp
    maker: Karpenter
    kind: fix
    title: Several GPUs that Karpenter counts as one
    reason: >
      The API lists each kind of GPU once, with its count. Karpenter's provider takes the length of
      that list, so it believes that a2-megagpu-16g has 1 GPU. Guests see all 16.
    match: {gpus: {above: 1}}
    expect: {karpenter_gpus: 1}
    set: {karpenter_gpus: {fact: gpus}}
    evidence:
      - url: https://github.com/cloudpilot-ai/karpenter-provider-gcp/blob/v0.5.0/pkg/providers/instancetype/types.go
        note: The provider's computeCapacity
      - url: https://github.com/SpareCores/sc-inspector-data/tree/main/data/gcp/a2-megagpu-16g
        note: Spare Cores' measurement of a2-megagpu-16g
    stock:
      advice: >
        Karpenter launches no node for a pod that asks for several GPUs, and a whole machine for
        each pod that asks for one. Up to 0.6, the provider applies no NodeOverlay. Keep these types
        out of NodePools, and run them in a GKE node pool.
      select: exclude

  - id: gcp-karpenter-tpu-as-gpu
    cloud: gcp
    maker: Karpenter
    kind: fix
    title: TPUs that Karpenter counts as an NVIDIA GPU
    reason: >
      The API lists TPUs among a type's accelerators, and Karpenter's provider counts every
      accelerator as nvidia.com/gpu.
    match: {tpus: {above: 0}}
    expect: {karpenter_gpus: {above: 0}}
    set: {karpenter_gpus: 0}
    evidence:
      - url: https://github.com/cloudpilot-ai/karpenter-provider-gcp/blob/v0.5.0/pkg/providers/instancetype/types.go
        note: The provider's computeCapacity
    stock:
      advice: >
        The provider has no price for these types, and so never launches them. Run them in a GKE
        node pool.

  - id: gcp-karpenter-ssd-size
    cloud: gcp
    maker: Karpenter
    kind: fix
    title: One local SSD that Karpenter counts as six or eight
    reason: >
      Up to 0.6, the provider's table gives these types 2,250 and 3,000 GiB of local SSD. It copied
      an error in a price list, which has since been fixed. Each type has one disk of 375 GiB.
    match: {name: [c4d-highmem-8-lssd, c4d-highmem-16-lssd]}
    expect: {karpenter_ssd_gib: {above: {fact: local_ssd_gib}}}
    set: {karpenter_ssd_gib: {fact: local_ssd_gib}}
    evidence:
      - url: https://github.com/cloudpilot-ai/karpenter-provider-gcp/pull/228
        note: cloudpilot-ai/karpenter-provider-gcp#228
      - url: https://github.com/Cyclenerd/google-cloud-pricing-cost-calculator/pull/465
        note: Cyclenerd/google-cloud-pricing-cost-calculator#465
    stock:
      advice: Keep these types out of a pool whose pods request much ephemeral storage.
      select: exclude

  - id: gcp-karpenter-size-label
    cloud: gcp
    maker: Karpenter
    kind: fix
    title: An instance-size label that is not a number
    reason: >
      The provider reads a type's size from the second-to-last part of its name. For these metal
      types that part is lssd or highlssd, not a number, so no Gt or Lt on instance-size matches.
    match: {name: {like: "*lssd-metal"}}
    expect: {karpenter_size: {like: "*lssd"}}
    set: {karpenter_size: {fact: size}}
    evidence:
      - url: https://github.com/cloudpilot-ai/karpenter-provider-gcp/blob/v0.5.0/pkg/providers/instancetype/types.go
        note: The provider's computeRequirements
    stock:
      advice: Select by instance-cpu or by name, not by instance-size.
      select: names

  - id: gcp-shared-core
    cloud: gcp
    kind: caution
    title: Two vCPUs that share a core with other machines
    reason: >
      e2-micro, e2-small and e2-medium show 2 vCPUs, but can sustain only 0.25, 0.5 and 1. GKE leaves
      940m allocatable on all three, which is more than the smaller two can sustain.
    match: {name: [e2-micro, e2-small]}
    evidence:
      - url: https://docs.cloud.google.com/compute/docs/general-purpose-machines#sharedcore
        note: Google's page on shared cores
      - url: https://github.com/GoogleCloudPlatform/cluster-autoscaler/blob/7d250507/pkg/cloudprovider/gke/reserved.go
        note: The reservation in GKE's cluster-autoscaler
    stock:
      advice: Keep steady work off these types.
      select: exclude

  - id: gcp-metal-memory
    cloud: gcp
    kind: caution
    title: A metal machine with more memory than listed
    reason: >
      Guests see 1,159,944 MiB on the standard types and 2,321,160 MiB on the highmem ones, where
      the API lists 1,105,920 and 2,285,568. No source gives the installed amount, so the figures
      stay as listed, and are too low.
    match: {name: {like: c4-*-288-*metal}}
    expect: {memory_mib: [1105920, 2285568]}
    evidence:
      - url: https://github.com/SpareCores/sc-inspector-data/tree/main/data/gcp/c4-standard-288-metal
        note: Spare Cores' measurement of c4-standard-288-metal
    stock:
      advice: Pass a real node with --nodes to see what it holds.

  - id: gcp-fractional-gpu
    cloud: gcp
    kind: caution
    title: A share of one GPU
    reason: >
      g4-standard-6, -12 and -24 have an eighth, a quarter and a half of a GPU, with that share of
      its memory. The GPU count does not show this.
    match: {name: [g4-standard-6, g4-standard-12, g4-standard-24]}
    evidence:
      - url: https://docs.cloud.google.com/compute/docs/gpus
        note: Google's page on GPU machine types
    stock:
      advice: Keep these types out of a pool whose pods need a whole GPU.
      select: exclude
