"""Every kind of finding, declared once. `skuref explain --codes` and the site list these."""

from skuref.base.findings.examples import (
    AWS,
    AZURE,
    change,
    controller,
    eksctl,
    example,
    hpa,
    manifest,
    named,
    node_affinity,
    node_class,
    node_overlay,
    pool,
    preferred_affinity,
    requirement,
    workload,
)
from skuref.base.findings.finding import Code

# Reading
UNREADABLE = Code(
    "unreadable",
    "error",
    "A manifest in a folder cannot be parsed.",
    "Fix the file, or pass --exclude.",
    example(pool(), other_file="apiVersion: karpenter.sh/v1\nkind: NodePool\nspec: [\n"),
)
NOT_READ = Code(
    "not-read",
    "warning",
    "An overlay, a chart or a module was not rendered in full.",
    "Install what the message names, mend the file, or pass --exclude.",
    example(
        pool(), other_file="resources: [example.yaml, gone.yaml]\n", other_name="kustomization.yaml"
    ),
    note_rank=-8,
)
WHICH_CLUSTER = Code(
    "which-cluster",
    "warning",
    "Two objects have one name, or nothing says which of several clusters an object is in.",
    "Name the clusters under `clusters` in mkdocs.yml, or leave a definition out with --exclude.",
    example(pool(named("m6i.large")), pool(named("m6i.xlarge"))),
    is_repeated_by_plan=True,
)
REPLACED = Code(
    "replaced",
    "note",
    "An object in a file that is named later takes the place of one of the same kind and name.",
    "If the two are of different clusters, name those under `clusters` in mkdocs.yml.",
    example(
        pool(),
        other_file=example(pool(named("m6i.large"))).files["cluster/example.yaml"],
        options="cluster/other.yaml",
    ),
    is_repeated_by_plan=True,
    note_rank=-9,
)
PLACEHOLDER = Code(
    "placeholder",
    "warning",
    "A value that matters is a template's placeholder.",
    "Render the file first.",
    example(pool(named("m6i.large")), workload({"cpu": "${CPU}"})),
    is_repeated_by_plan=True,
    note_rank=-5,
)

# What the API server or Karpenter rejects
WRONG_API = Code(
    "wrong-api",
    "error",
    "The kind does not exist under this apiVersion.",
    "Write the right one.",
    example(pool(api_version=f"{AWS}v1")),
    rejects_object=True,
)
REMOVED_API = Code(
    "removed-api",
    "note",
    "Current releases no longer serve this apiVersion.",
    "Migrate to v1.",
    example(pool(api_version="karpenter.sh/v1beta1")),
)
NOT_IN_RELEASE = Code(
    "not-in-release",
    "error",
    "The manifest uses what this release of Karpenter lacks.",
    "Upgrade, or pass --model for the release that you run.",
    example(pool(spec={"replicas": 2}), options="--model karpenter-1.7"),
    rejects_object=True,
    depends_on_cluster=True,
)
NEWER_THAN_KNOWN = Code(
    "newer-than-known",
    "warning",
    "A field, a value or a key is in no release that skuref knows.",
    "Upgrade skuref, or pass the cluster's CRDs too.",
    example(pool(), node_class(warmPoolOptions={"size": 2})),
)
UNKNOWN_FIELD = Code(
    "unknown-field",
    "error",
    "The kind has no such field.",
    "Respell or remove it.",
    example(pool(spec={"limit": {"cpu": "100"}})),
)
MISPLACED_FIELD = Code(
    "misplaced-field",
    "error",
    "The field has no effect where it is.",
    "Move it.",
    example(pool(spec={"taints": [{"key": "team", "effect": "NoSchedule"}]})),
)
MISSING_FIELD = Code(
    "missing-field",
    "warning",
    "The CRD requires a field that is missing.",
    "Add it.",
    example(pool(spec={"disruption": {"budgets": [{"nodes": "0", "schedule": "@daily"}]}})),
)
INVALID_VALUE = Code(
    "invalid-value",
    "error",
    "The value is outside what the field allows.",
    "Write a valid one.",
    example(pool(spec={"weight": 500})),
    rejects_object=True,
)
INVALID_OPERATOR = Code(
    "invalid-operator",
    "error",
    "Pod affinity lacks this operator.",
    "Write Gt or Lt.",
    example(
        pool(),
        workload(
            affinity=node_affinity(matchExpressions=[requirement(f"{AWS}instance-cpu", "Gte", "4")])
        ),
    ),
)
UNQUOTED_VALUE = Code(
    "unquoted-value",
    "warning",
    "A number or a boolean stands where a string must.",
    "Put it in quotes.",
    example(pool(requirement(f"{AWS}instance-cpu", "In", 4))),
)
RESTRICTED_KEY = Code(
    "restricted-key",
    "error",
    "Karpenter keeps this label key for itself.",
    "Use a well-known key, or a domain of your own.",
    example(pool(requirement("karpenter.sh/team", "In", "web"))),
    rejects_object=True,
)
REMOVED_KEY = Code(
    "removed-key",
    "error",
    "The provider has dropped this key.",
    "Use what replaced it.",
    example(
        pool(requirement(f"{AZURE}sku-encryptionathost-capable", "In", "true"), kind="AKSNodeClass")
    ),
    rejects_object=True,
)
TOO_MANY_REQUIREMENTS = Code(
    "too-many-requirements",
    "error",
    "A pool has over 100 requirements or labels.",
    "Merge some.",
    example(pool(*(requirement(f"example.com/{number}", "Exists") for number in range(101)))),
    rejects_object=True,
)

# Requirements that read one way and select another
CORRECTED_ONLY_KEY = Code(
    "corrected-only-key",
    "error",
    "The key exists only in the corrected view.",
    "Use what `skuref list --format nodepool` prints.",
    example(pool(requirement("karpenter.sh/instance-local-ssd", "Exists"))),
)
WRONG_PREFIX = Code(
    "wrong-prefix",
    "warning",
    "The key looks like a slip for a well-known one.",
    "Write the well-known key.",
    example(pool(requirement("karpenter.k8s.io/instance-family", "In", "m6i"))),
)
LETTER_CASE = Code(
    "letter-case",
    "warning",
    "A key, value or operator has the wrong letter case.",
    "Respell it.",
    example(pool(requirement(f"{AWS}instance-family", "In", "M6i", "c6i"))),
)
UNKNOWN_KEY = Code(
    "unknown-key",
    "warning",
    "No type has this key, so it filters nothing.",
    "Remove it, unless it is a label of your own.",
    example(pool(requirement("disk-speed", "Gt", "100"))),
)
UNKNOWN_VALUE = Code(
    "unknown-value",
    "warning",
    "No type has this value.",
    "Respell or remove it.",
    example(pool(requirement(f"{AWS}instance-size", "In", "larg"))),
    is_about_absent_value=True,
)
VALUE_OF_OTHER_KEY = Code(
    "value-of-other-key",
    "warning",
    "The value belongs to another key.",
    "Use that key.",
    example(pool(requirement(f"{AWS}instance-family", "In", "m", "c6i"))),
)
WRONG_UNIT = Code(
    "wrong-unit",
    "warning",
    "The value is in the wrong unit.",
    "Write a plain number in the label's unit.",
    example(pool(requirement(f"{AWS}instance-memory", "In", "8Gi"))),
)
CONTRADICTION = Code(
    "contradiction",
    "error",
    "The requirements on one key leave no value.",
    "Drop one.",
    example(
        pool(
            requirement(f"{AWS}instance-cpu", "Gt", "8"),
            requirement(f"{AWS}instance-cpu", "Lt", "4"),
        )
    ),
)
NEGATIVE_MERGE = Code(
    "negative-merge",
    "warning",
    "Requirements merge into a NotIn, which admits types that lack the label.",
    "Exclude by family or name.",
    example(
        pool(
            requirement(f"{AWS}instance-gpu-name", "Exists"),
            requirement(f"{AWS}instance-gpu-name", "NotIn", "t4"),
        )
    ),
)
PARTIAL_EXCLUSION = Code(
    "partial-exclusion",
    "note",
    "A NotIn misses values that start alike.",
    "List those too.",
    example(pool(requirement(f"{AWS}instance-family", "NotIn", "m7i"))),
)
GPU_IDIOM = Code(
    "gpu-idiom",
    "warning",
    "Another cloud's way to ask for no GPU.",
    "Use this cloud's.",
    example(pool(requirement(f"{AZURE}sku-gpu-count", "DoesNotExist"), kind="AKSNodeClass")),
)
MISPLACED_LABELS = Code(
    "misplaced-labels",
    "warning",
    "The label is on the pool, and not on its nodes.",
    "Move it to the template.",
    example(
        pool(metadata={"name": "default", "labels": {"team": "web"}}),
        workload(nodeSelector={"team": "web"}),
    ),
)

# Pools
SELECTS_NOTHING = Code(
    "selects-nothing",
    "error",
    "The pool selects no type.",
    "Widen it.",
    example(pool(named("m6i.large"), requirement("kubernetes.io/arch", "In", "arm64"))),
)
MIN_VALUES = Code(
    "min-values",
    "error",
    "Too few values remain for minValues.",
    "Widen the pool, or lower minValues.",
    example(pool(named("m6i.large"), requirement(f"{AWS}instance-family", "Exists", minValues=2))),
)
NEGATIVE_ALLOCATABLE = Code(
    "negative-allocatable",
    "note",
    "Some types reserve more than they have, and are never launched.",
    "Exclude them, or reserve less.",
    example(
        pool(named("t3.nano", "t3.large")),
        node_class(kubelet={"systemReserved": {"memory": "1Gi"}}),
    ),
    is_informational=True,
    note_rank=7,
)
LAUNCHED_LAST = Code(
    "launched-last",
    "note",
    "Metal and accelerated types are launched only if no other type fits.",
    "Give them a pool of their own.",
    example(pool(named("m6i.large", "m6i.metal"))),
    is_informational=True,
    note_rank=8,
)
TYPE_RETIRES = Code(
    "type-retires",
    "warning",
    "A pool or a workload depends on types that the cloud will retire.",
    "Allow a newer series.",
    example(pool(named("Standard_D4s_v3"), kind="AKSNodeClass")),
)
STATIC_POOL = Code(
    "static-pool",
    "note",
    "The pool keeps a fixed number of nodes, and launches none for a pod.",
    "Remove spec.replicas to make it scale.",
    example(pool(spec={"replicas": 2})),
    is_informational=True,
)
NOT_READY = Code(
    "not-ready",
    "error",
    "The status shows a pool or its NodeClass as not Ready.",
    "Fix the failing condition.",
    example(pool(status={"conditions": [{"type": "Ready", "status": "False"}]})),
)
LIMITS_REACHED = Code(
    "limits-reached",
    "warning",
    "The pool's limits leave room for no further node.",
    "Raise the limits.",
    example(pool(spec={"limits": {"cpu": "8"}}, status={"resources": {"cpu": "8"}})),
)
DAEMON_SET_TOO_LARGE = Code(
    "daemon-set-too-large",
    "error",
    "DaemonSets leave no room on any of the pool's types.",
    "Lower their requests, or allow larger types.",
    example(pool(named("m6i.large")), workload({"cpu": "2"}, kind="DaemonSet")),
)
DAEMON_SET_ON_EVERY_TYPE = Code(
    "daemon-set-on-every-type",
    "note",
    "Before 1.14, a DaemonSet counts on types that it does not run on.",
    "Upgrade, or give its types a pool of their own.",
    example(
        pool(named("m6i.large", "m6i.xlarge")),
        workload({"cpu": "1"}, kind="DaemonSet", nodeSelector={f"{AWS}instance-size": "xlarge"}),
        options="--model karpenter-1.13",
    ),
)
GROUP_POD_LIMIT = Code(
    "group-pod-limit",
    "warning",
    "One type lowers a managed group's pod limit, or an expression raises its reservation.",
    "Take the type out, or bound the expression.",
    example(eksctl(instanceTypes=["m5.xlarge", "d3en.xlarge"])),
)

# NodeClasses and NodeOverlays
MAX_PODS_ABOVE_ADDRESSES = Code(
    "max-pods-above-addresses",
    "note",
    "maxPods is above the pod addresses that a type has.",
    "Lower it, or use prefix delegation.",
    example(pool(named("t3.medium")), node_class(kubelet={"maxPods": 110})),
)
UNSEEN_KUBELET_SETTINGS = Code(
    "unseen-kubelet-settings",
    "warning",
    "userData or the image sets what Karpenter does not read.",
    "Repeat the setting in spec.kubelet.",
    example(
        pool(), node_class(userData="/etc/eks/bootstrap.sh --kubelet-extra-args --max-pods=110")
    ),
)
WRONG_VOLUME = Code(
    "wrong-volume",
    "warning",
    "A size is given to a volume that pods do not use, that Karpenter does not count, or that "
    "cannot be launched.",
    "Size the volume that holds the pods' storage, or mark it with rootVolume.",
    example(
        pool(),
        node_class(
            "bottlerocket@latest",
            blockDeviceMappings=[{"deviceName": "/dev/xvda", "ebs": {"volumeSize": "100Gi"}}],
        ),
    ),
)
OS_DISK_DOES_NOT_FIT = Code(
    "os-disk-does-not-fit",
    "error",
    "An Azure size cannot hold the ephemeral OS disk that its pool or NodeClass asks for.",
    "Make the OS disk smaller, or use a managed one.",
    example(
        other_file='[{"name": "work", "vmSize": "Standard_D4s_v5", "osDiskType": "Ephemeral"}]\n',
        other_name="pools.json",
    ),
)
WRONG_BOOTSTRAP = Code(
    "wrong-bootstrap",
    "warning",
    "userData calls a script that the image does not support.",
    "Write a NodeConfig.",
    example(pool(), node_class(userData="/etc/eks/bootstrap.sh demo")),
)
LATE_TAINT = Code(
    "late-taint",
    "note",
    "Nodes get a taint that Karpenter's scheduler does not see.",
    "Give the NodePool that taint too.",
    example(
        pool(named("g2-standard-4"), kind="GCENodeClass"),
        manifest(
            "karpenter.k8s.gcp/v1alpha1",
            "GCENodeClass",
            "default",
            spec={"imageSelectorTerms": [{"alias": "Ubuntu@latest"}], "autoGPUTaint": True},
        ),
    ),
)
NO_OFFERING = Code(
    "no-offering",
    "warning",
    "The cloud has the type, but the provider has no price for it and so does not offer it.",
    "Allow other types too, or pass a newer table of prices.",
    example(
        pool(named("n2-standard-4"), kind="GCENodeClass"),
        options="--prices cluster/prices.csv",
        other_file="name,region,hour,hourSpot\ne2-standard-4,us-central1,0.13,0.08\n",
        other_name="prices.csv",
    ),
)
NO_RESERVATION = Code(
    "no-reservation",
    "warning",
    "The pool allows reserved capacity, and its NodeClass selects none.",
    "Add capacityReservationSelectorTerms.",
    example(
        pool(requirement("karpenter.sh/capacity-type", "In", "reserved", "on-demand")), node_class()
    ),
)
OTHER_MAKER = Code(
    "other-maker",
    "warning",
    "--model names another maker than the pool's NodeClass does.",
    "Rewrite the keys that the message lists, and the NodeClass.",
    example(pool(requirement(f"{AWS}instance-family", "In", "m6i")), options="--model eks-auto"),
)
WINDOWS_EVICTION = Code(
    "windows-eviction",
    "note",
    "Windows holds back more memory than Karpenter counts.",
    "Set evictionHard memory.available to 500Mi.",
    example(pool(), node_class("windows2022@latest")),
)
NODE_OVERLAY_GATE = Code(
    "overlay-gate",
    "note",
    "NodeOverlays need a feature gate that is off by default.",
    "Turn on the NodeOverlay gate.",
    example(pool(), node_overlay("discount", priceAdjustment="-10%")),
)
NODE_OVERLAY_REFUSED = Code(
    "overlay-refused",
    "error",
    "An overlay sets a resource that it may not.",
    "Remove that resource.",
    example(pool(), node_overlay("more", capacity={"cpu": "8"})),
)
NODE_OVERLAY_CONFLICT = Code(
    "overlay-conflict",
    "error",
    "Two overlays of one weight set the same thing.",
    "Give them different weights.",
    example(
        pool(),
        node_overlay("one", priceAdjustment="-10%"),
        node_overlay("other", priceAdjustment="-20%"),
    ),
    depends_on_cluster=True,
)

# Workloads
FITS_NOWHERE = Code(
    "fits-nowhere",
    "error",
    "No pool can launch a node for the workload.",
    "Change the workload or the closest pool.",
    example(pool(named("m6i.large")), workload({"memory": "8Gi"})),
)
MATCH_FIELDS = Code(
    "match-fields",
    "warning",
    "Karpenter ignores a pod that uses matchFields.",
    "Use matchExpressions.",
    example(
        pool(),
        workload(
            affinity=node_affinity(matchFields=[requirement("metadata.name", "In", "node-a")])
        ),
    ),
)
PREFERS_NO_POOL = Code(
    "prefers-no-pool",
    "warning",
    "Karpenter ignores a pod that prefers nodes of no pool.",
    "Prefer a label of the other nodes.",
    example(
        pool(),
        workload(affinity=preferred_affinity(requirement("karpenter.sh/nodepool", "DoesNotExist"))),
    ),
)
VOLUME_LIMIT = Code(
    "volume-limit",
    "warning",
    "More replicas fit a node than it can attach volumes for.",
    "Spread the replicas, or cap the pool's sizes.",
    example(
        pool(named("m5.4xlarge")),
        manifest("storage.k8s.io/v1", "StorageClass", "gp3", provisioner="ebs.csi.aws.com"),
        workload(
            replicas=50,
            volumes=[
                {
                    "name": "data",
                    "ephemeral": {"volumeClaimTemplate": {"spec": {"storageClassName": "gp3"}}},
                }
            ],
        ),
    ),
)
RUNS_ELSEWHERE = Code(
    "runs-elsewhere",
    "note",
    "The workload is meant for nodes that no given pool makes.",
    "Pass its node group too.",
    example(pool(), workload(nodeSelector={"eks.amazonaws.com/nodegroup": "system"})),
    is_repeated_by_plan=True,
    note_rank=1,
)
LIMITS_TOO_LOW = Code(
    "limits-too-low",
    "warning",
    "The pools' limits cannot hold all the replicas.",
    "Raise the limits.",
    example(pool(spec={"limits": {"cpu": "8"}}), workload({"cpu": "1"}, replicas=20)),
)
LIMIT_RANGE = Code(
    "limit-range",
    "note",
    "A LimitRange gives a container its requests.",
    "State the requests.",
    example(
        pool(),
        manifest(
            "v1",
            "LimitRange",
            "defaults",
            spec={"limits": [{"type": "Container", "default": {"cpu": "1"}}]},
        ),
        workload(),
    ),
    is_informational=True,
    note_rank=4,
)
TIME_SLICED_GPUS = Code(
    "time-sliced-gpus",
    "note",
    "Karpenter counts physical GPUs, not their slices.",
    "Declare the slices in a NodeOverlay.",
    example(
        pool(named("g5.xlarge")),
        manifest(
            "v1",
            "ConfigMap",
            "nvidia-device-plugin",
            data={
                "config.yaml": "sharing: {timeSlicing: "
                "{resources: [{name: nvidia.com/gpu, replicas: 4}]}}"
            },
        ),
        workload(limits={"nvidia.com/gpu": "1"}),
    ),
)
CORRECTION = Code(
    "correction",
    "warning",
    "A correction rule bears on the answer.",
    "Follow the rule's advice.",
    example(pool(named("d3.xlarge"), requirement(f"{AWS}instance-local-nvme", "Gt", "100"))),
)
REALLY_DOES_NOT_FIT = Code(
    "really-does-not-fit",
    "warning",
    "A real node has less memory than the pod needs.",
    "Exclude the type, or request less.",
    example(pool(named("c7a.medium")), workload({"memory": "1440Mi"})),
)
REALLY_FITS = Code(
    "really-fits",
    "note",
    "Real memory would hold a pod that Karpenter rejects.",
    "Lower VM_MEMORY_OVERHEAD_PERCENT.",
    example(pool(named("m6i.large")), workload({"memory": "7000Mi"})),
)
REAL_REPLICAS = Code(
    "real-replicas",
    "note",
    "Real memory holds more or fewer replicas than predicted.",
    "Size by the real figure.",
    example(pool(named("i4i.32xlarge")), workload({"memory": "10Gi"})),
    is_informational=True,
    note_rank=6,
)
THIN_MARGIN = Code(
    "thin-margin",
    "note",
    "The fit rests on less memory than estimates can tell.",
    "Pass a real node with --nodes.",
    example(pool(named("c5.large")), workload({"memory": "3100Mi"})),
    note_rank=5,
)

# HPAs
HPA_INVALID_TARGET = Code(
    "hpa-invalid-target",
    "error",
    "The API server rejects the target.",
    "Write a whole percentage, or a quantity.",
    example(pool(), workload({"cpu": "1"}), hpa(0.8)),
)
HPA_NO_REQUEST = Code(
    "hpa-no-request",
    "warning",
    "A container has no CPU request.",
    "Give every container one.",
    example(pool(), workload({"memory": "1Gi"}), hpa(80)),
)
HPA_NO_WORKLOAD = Code(
    "hpa-no-workload",
    "note",
    "The HPA's workload is not among the manifests.",
    "Pass it too.",
    example(pool(), hpa(80)),
)
HPA_ABOVE_100 = Code(
    "hpa-above-100",
    "warning",
    "The CPU target is above what pods request.",
    "Make sure that nodes have CPU to spare.",
    example(pool(), workload({"cpu": "1"}), hpa(150)),
)
HPA_LIMIT_BELOW_TARGET = Code(
    "hpa-limit-below-target",
    "warning",
    "CPU limits keep pods under the target.",
    "Raise the limits, or lower the target.",
    example(pool(), workload({"cpu": "1"}, limits={"cpu": "1"}), hpa(95)),
)
HPA_OVERCOMMITTED = Code(
    "hpa-overcommitted",
    "warning",
    "A full node lacks the CPU for the target.",
    "Raise the request, and lower the target.",
    example(
        pool(named("m6i.large")),
        workload({"cpu": "100m"}),
        hpa(400),
        command="plan",
        options="--replicas max",
    ),
)
HPA_FULL_NODE = Code(
    "hpa-full-node",
    "warning",
    "A full node never reaches the target.",
    "Raise the request.",
    example(pool(named("m6i.large")), workload({"cpu": "100m"}), hpa(400)),
)

# What skuref cannot know
FIT_UNKNOWN = Code(
    "fit-unknown",
    "note",
    "The workload fits no known type, but something unknown may take it.",
    "Supply what the message names.",
    example(workload(nodeSelector={"kubernetes.io/os": "windows"})),
    note_rank=-4,
)
UNDECIDED = Code(
    "undecided",
    "note",
    "The sources do not settle a requirement.",
    "Run `skuref update`, or use a snapshot from `skuref fetch`.",
    example(
        pool(
            requirement(f"{AZURE}sku-storage-ephemeralos-maxsize", "Gt", "100"), kind="AKSNodeClass"
        )
    ),
    note_rank=-3,
)
PLACE_UNKNOWN = Code(
    "place-unknown",
    "note",
    "No source covers the zone or the region.",
    "Update or fetch that region.",
    example(pool(requirement("topology.kubernetes.io/zone", "In", "xx-north-1a"))),
    note_rank=-1,
)
NOT_IN_CATALOG = Code(
    "not-in-catalog",
    "note",
    "A type or a value may be real, and the sources lack it.",
    "Run `skuref update`, or fetch a snapshot that has it.",
    example(pool(requirement(f"{AWS}instance-family", "In", "g4ad"))),
    is_about_absent_value=True,
    note_rank=-2,
)
NO_SOURCE = Code(
    "no-source",
    "warning",
    "The sources have no types of the pool's cloud.",
    "Add one with --source.",
    example(pool(kind="AKSNodeClass"), options="--source bundled:aws"),
    is_repeated_by_plan=True,
)
UNKNOWN_CLASS = Code(
    "unknown-class",
    "note",
    "The NodeClass is of a provider that skuref does not model.",
    "None: the pool is not evaluated.",
    example(pool(kind="ECSNodeClass")),
    is_repeated_by_plan=True,
)
NOT_MODELLED = Code(
    "not-modelled",
    "note",
    "Nodes come from GKE Autopilot, a compute class or node auto-provisioning.",
    "None: they are not evaluated.",
    example(manifest("cloud.google.com/v1", "ComputeClass", "cheap", spec={"priorities": []})),
)
RESERVATION_RULE = Code(
    "reservation-rule",
    "note",
    "A node pool's version does not settle how much its nodes reserve.",
    "Name the rule with --set.",
    example({"name": "pool", "version": "1.37.0", "config": {"machineType": "n2-standard-4"}}),
)
NODE_CLASS_MISSING = Code(
    "node-class-missing",
    "note",
    "The pool's NodeClass is not among the manifests.",
    "Pass it too.",
    example(pool()),
    note_rank=-7,
)
NODE_CLASS_UNKNOWN = Code(
    "node-class-unknown",
    "warning",
    "Part of a NodeClass cannot be evaluated.",
    "Render it, or write a literal.",
    example(pool(), node_class(kubelet={"maxPods": "${MAX_PODS}"})),
    note_rank=-6,
)
AUTO_MODE = Code(
    "auto-mode",
    "note",
    "EKS Auto Mode's reservations are undocumented.",
    "Pass real nodes with --nodes.",
    example(pool(kind="NodeClass")),
    note_rank=3,
)
CONTROLLER = Code(
    "controller",
    "note",
    "Karpenter's Deployment or Helm release sets a version or options.",
    "Override them with --model or --set.",
    example(pool(), controller(VM_MEMORY_OVERHEAD_PERCENT="0.05")),
    note_rank=2,
)

# Plans
UNPRICED = Code(
    "unpriced",
    "note",
    "Some types or offerings have no price.",
    "Run `skuref update`, or pass your own with --prices.",
    example(
        pool(named("m6i.large"), requirement("karpenter.sh/capacity-type", "In", "spot")),
        workload({"cpu": "1"}),
        command="plan",
    ),
)
PLAN_ASSUMES = Code(
    "plan-assumes",
    "note",
    "The plan rests on something that the inputs do not state.",
    "Supply what the message names.",
    example(pool(named("m6i.large")), workload({"cpu": "1"}), command="plan"),
)
WASTE = Code(
    "waste",
    "note",
    "A preference or a DaemonSet takes much of the plan's cost.",
    "Drop the preference, or make the DaemonSet smaller.",
    example(
        pool(named("m6i.large")),
        workload({"cpu": "100m"}),
        workload({"cpu": "1500m"}, kind="DaemonSet"),
        command="plan",
    ),
)

# Changes
PODS_PENDING = Code(
    "pods-pending",
    "error",
    "A change leaves more pods without a node.",
    "Raise the pool's limits or size, or ask for less.",
    change(
        (pool(named("m6i.large")), workload({"cpu": "1"}, replicas=4)),
        (
            pool(named("m6i.large"), spec={"limits": {"cpu": "4"}}),
            workload({"cpu": "1"}, replicas=4),
        ),
    ),
    needs_base=True,
)
LOSES_POOL = Code(
    "loses-pool",
    "error",
    "After a change, a workload asks for nodes that no pool makes, as when its group is renamed.",
    "Make the selector and the pool agree, or accept this if the nodes are made elsewhere.",
    change(
        (eksctl(instanceType="m5.large"), workload({"cpu": "1"})),
        (
            eksctl(instanceType="m5.large"),
            workload({"cpu": "1"}, nodeSelector={"eks.amazonaws.com/nodegroup": "other"}),
        ),
    ),
    needs_base=True,
)
MISSING_REFERENCE = Code(
    "missing-reference",
    "warning",
    "After a change, a workload names a PriorityClass, a claim or another object that is missing.",
    "Correct the name, define the object, or accept this if it is made elsewhere.",
    change((pool(), workload()), (pool(), workload(priorityClassName="high"))),
    needs_base=True,
)
PODS_REJECTED = Code(
    "pods-rejected",
    "error",
    "After a change, the API server rejects a workload or some of its pods.",
    "Keep requests within their limits, the LimitRange and the ResourceQuota.",
    change(
        (pool(), workload({"cpu": "1"}, limits={"cpu": "1"})),
        (pool(), workload({"cpu": "2"}, limits={"cpu": "1"})),
    ),
    needs_base=True,
)
NODES_REPLACED = Code(
    "nodes-replaced",
    "warning",
    "A change drifts every node of a pool, and no budget slows their replacement.",
    "Give the pool a budget for the reason Drifted.",
    change(
        (pool(), node_class("al2023@v20250915")),
        (
            pool(spec={"disruption": {"consolidateAfter": "1m", "budgets": [{"nodes": "100%"}]}}),
            node_class("al2023@v20251201"),
        ),
    ),
    needs_base=True,
)
DAEMON_SET_LEFT_BEHIND = Code(
    "daemon-set-left-behind",
    "warning",
    "A DaemonSet ran on every node of a pool, and will not after a change.",
    "Widen the DaemonSet's selector or tolerations, or narrow the pool.",
    change(
        (
            pool(named("m6i.large")),
            workload(kind="DaemonSet", nodeSelector={"kubernetes.io/arch": "amd64"}),
        ),
        (
            pool(named("m6i.large", "m7g.large")),
            workload(kind="DaemonSet", nodeSelector={"kubernetes.io/arch": "amd64"}),
        ),
    ),
    needs_base=True,
)
OS_CHANGES = Code(
    "os-changes",
    "warning",
    "A workload that selects no OS had Linux nodes, and has only Windows nodes after a change.",
    "Keep a Linux pool, or have the workload select kubernetes.io/os.",
    change(
        (pool(named("m6i.large")), node_class(), workload({"cpu": "1"})),
        (pool(named("m6i.large")), node_class("windows2022@latest"), workload({"cpu": "1"})),
    ),
    needs_base=True,
)
ARCH_CHANGES = Code(
    "arch-changes",
    "warning",
    "A workload that selects no architecture gets a pool that has only another one.",
    "Select kubernetes.io/arch, or accept this if the images are built for both.",
    change(
        (pool(named("m6i.large")), workload({"cpu": "1"})),
        (pool(named("m7g.large")), workload({"cpu": "1"})),
    ),
    needs_base=True,
)
NEW_TYPE_DOES_NOT_FIT = Code(
    "new-type-does-not-fit",
    "warning",
    "A node group gains a type on which one of its workloads does not fit.",
    "Give the group types of one size.",
    change(
        (eksctl(instanceTypes=["m5.xlarge"]), workload({"memory": "10Gi"})),
        (eksctl(instanceTypes=["m5.xlarge", "c5.xlarge"]), workload({"memory": "10Gi"})),
    ),
    needs_base=True,
)
WORKLOAD_REDUCED = Code(
    "workload-reduced",
    "warning",
    "A workload is gone, or keeps half of its replicas or fewer.",
    "Restore it, or accept this if it is meant.",
    change(
        (pool(named("m6i.large")), workload({"cpu": "1"}, replicas=4)),
        (pool(named("m6i.large")), workload({"cpu": "1"}, replicas=1)),
    ),
    needs_base=True,
)

# Acceptances
STALE_ACCEPTANCE = Code(
    "stale-acceptance",
    "warning",
    "An accepted code no longer matches a finding.",
    "Remove the acceptance.",
    example(pool(metadata={"name": "default", "annotations": {"skuref/ignore": "wrong-unit"}})),
)

CODES = {code.name: code for code in globals().values() if isinstance(code, Code)}
"""Every code above by its name, in the order of declaration."""
