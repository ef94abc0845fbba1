schema: 1
rules:
  - id: azure-harvest-cpu
    cloud: azure
    kind: fix
    title: A Harvest VM with more cores than listed
    reason: >
      The size is listed with 8 vCPUs, and the guest sees 16. This rests on one reported node, and
      the cores behind a Harvest VM vary as it runs.
    match: {name: Harvest_E8s_v3}
    expect: {vcpus: 8}
    set: {vcpus: 16}
    evidence:
      - url: https://github.com/Azure/AgentBaker/pull/8611
        note: Azure/AgentBaker#8611
    stock:
      advice: Karpenter has no way to override the CPU count. Select the size by name.
      select: names

  - id: azure-harvest-unmeasured
    cloud: azure
    kind: caution
    title: A Harvest VM that nobody has measured
    reason: >
      The guest probably sees a different number of CPUs than the API lists. Only one Harvest size
      has been measured, so skuref keeps the listed figure until you pass a real node with --nodes.
    match: {name: {like: Harvest_*}}
    doubts: [vcpus]
    evidence:
      - url: https://github.com/Azure/AgentBaker/pull/8611
        note: Azure/AgentBaker#8611
      - url: https://github.com/Azure/placement-policy-scheduler-plugins/pull/55
        note: Azure/placement-policy-scheduler-plugins#55
    stock:
      advice: Select the size by name, not by sku-cpu.
      select: names

  - id: azure-constrained-vcpu
    cloud: azure
    kind: fix
    title: A constrained size listed with its parent's vCPUs
    reason: >
      A constrained size keeps the memory and disks of a larger size and turns off some of its
      vCPUs. The vCPUs capability still gives the larger count; vCPUsAvailable has the real one.
    match: {constrained: true}
    expect: {vcpus: {above: {fact: vcpus_available}}}
    set: {vcpus: {fact: vcpus_available}}
    evidence:
      - url: https://github.com/Azure/azure-cli/issues/16196
        note: Azure/azure-cli#16196
      - url: https://github.com/Azure/azure-cli/issues/26130
        note: Azure/azure-cli#26130
    stock:
      advice: >
        Karpenter never launches a constrained size. In an AKS node pool, select it by name.
      select: names

  - id: azure-gpu-count
    cloud: azure
    kind: fix
    title: Eight H100s listed as twelve
    reason: >
      The API lists 12 GPUs and the machine has 8, so Karpenter can launch it for pods that will
      not all fit.
    match: {name: Standard_ND96isr_H100_v5}
    expect: {gpus: 12}
    set: {gpus: 8}
    evidence:
      - url: https://github.com/Azure/azure-cli/issues/31176
        note: Azure/azure-cli#31176
    stock:
      advice: >
        Declare the GPU count in a NodeOverlay, and turn on that feature gate, which is off by default.
        The sku-gpu-count label stays 12.
      select: names
      overlay: {nvidia.com/gpu: 8}

  - id: azure-unlisted-v710
    cloud: azure
    kind: fix
    title: A V710 GPU that the API does not list
    reason: >
      The API lists no GPU, so Karpenter never launches the size for a pod that asks for one. The
      guest has one V710, or a share of one.
    match: {gpu_model: AMD V710}
    expect: {gpus: 0}
    set: {gpus: {fact: series_gpus}}
    evidence:
      - url: https://github.com/Azure/azqr/blob/main/internal/skus/known_skus.yaml
        note: The API's counts, as Azure/azqr records them
      - url: https://github.com/MicrosoftDocs/azure-compute-docs/blob/main/articles/virtual-machines/sizes/gpu-accelerated/nvadsv710-v5-series.md
        note: Microsoft's page for the NVads V710 v5 series
    stock:
      advice: >
        Declare the GPU count in a NodeOverlay, and turn on that feature gate, which is off by default.
        The sku-gpu-count label stays 0.
      select: names
      overlay: {amd.com/gpu: 1}

  - id: azure-unlisted-mi300x
    cloud: azure
    kind: fix
    title: Eight MI300X GPUs that the API does not list
    reason: >
      The API lists no GPU, so Karpenter never launches the size for a pod that asks for one. The
      machine has 8, which the API does list for the same size with InfiniBand.
    match: {name: Standard_ND96is_MI300X_v5}
    expect: {gpus: 0}
    set: {gpus: 8}
    evidence:
      - url: https://github.com/Azure/azqr/blob/main/internal/skus/known_skus.yaml
        note: The API's counts, as Azure/azqr records them
      - url: https://github.com/MicrosoftDocs/azure-compute-docs/blob/main/articles/virtual-machines/sizes/gpu-accelerated/ndmi300xv5-series.md
        note: Microsoft's page for the ND MI300X v5 series
    stock:
      advice: >
        Declare the GPU count in a NodeOverlay, and turn on that feature gate, which is off by default.
        The sku-gpu-count label stays 0.
      select: names
      overlay: {amd.com/gpu: 8}

  - id: azure-unlisted-gpu
    cloud: azure
    kind: fix
    title: GPUs that the API does not list
    reason: >
      The API lists no GPU for the V620, GB200 and GB300 sizes. Karpenter treats them as having
      none, and never launches one for a pod that asks for a GPU.
    match: {gpu_model: [AMD V620, NVIDIA GB200, NVIDIA GB300]}
    expect: {gpus: 0}
    set: {gpus: {fact: series_gpus}}
    evidence:
      - url: https://github.com/Azure/azqr/blob/main/internal/skus/known_skus.yaml
        note: The API's counts, as Azure/azqr records them
      - url: https://github.com/MicrosoftDocs/azure-compute-docs/blob/main/articles/virtual-machines/sizes/gpu-accelerated/ngadsv620-series.md
        note: Microsoft's page for the NGads V620 series
      - url: https://github.com/MicrosoftDocs/azure-compute-docs/blob/main/articles/virtual-machines/sizes/gpu-accelerated/nd-gb200-v6-series.md
        note: Microsoft's page for the ND GB200 v6 series
      - url: https://github.com/MicrosoftDocs/azure-compute-docs/blob/main/articles/virtual-machines/sizes/gpu-accelerated/nd-gb300-v6-series.md
        note: Microsoft's page for the ND GB300 v6 series
    stock:
      advice: Select the size by name, not by sku-gpu-count.
      select: names

  - id: azure-fpga-as-gpu
    cloud: azure
    kind: fix
    title: FPGAs listed as GPUs
    reason: >
      The API counts the FPGAs of the NP sizes under GPUs. These sizes have no GPU.
    match: {family: NPs}
    expect: {gpus: {above: 0}}
    set: {gpus: 0}
    show: [fpgas]
    evidence:
      - url: https://github.com/kubernetes/autoscaler/pull/4648
        note: kubernetes/autoscaler#4648
      - url: https://github.com/Azure/azqr/blob/main/internal/skus/known_skus.yaml
        note: The API's counts, as Azure/azqr records them
    stock:
      advice: >
        Karpenter mistakes the FPGAs for GPUs that it does not support, and never launches the size.
        In an AKS node pool, select it by name.
      select: names
