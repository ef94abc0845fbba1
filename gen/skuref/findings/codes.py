"""Every kind of finding, declared once. `skuref explain --codes` and the site list these."""

from skuref.findings.finding import Code, Level

CODES: dict[str, Code] = {}


def _code(name: str, level: Level, cause: str, remedy: str) -> Code:
    CODES[name] = Code(name, level, cause, remedy)
    return CODES[name]


# Reading
UNREADABLE = _code(
    "unreadable",
    "error",
    "A manifest in a folder cannot be parsed.",
    "Fix the file, or pass --exclude.",
)
PLACEHOLDER = _code(
    "placeholder",
    "warning",
    "A value that matters is a template's placeholder.",
    "Render the file first.",
)

# What the API server or Karpenter rejects
WRONG_API = _code(
    "wrong-api", "error", "The kind does not exist under this apiVersion.", "Write the right one."
)
REMOVED_API = _code(
    "removed-api", "note", "Current releases no longer serve this apiVersion.", "Migrate to v1."
)
NOT_IN_RELEASE = _code(
    "not-in-release",
    "error",
    "The manifest uses what this release of Karpenter lacks.",
    "Upgrade, or pass --model for the release that you run.",
)
UNKNOWN_FIELD = _code(
    "unknown-field", "error", "The kind has no such field.", "Respell or remove it."
)
MISPLACED_FIELD = _code(
    "misplaced-field", "error", "The field has no effect where it is.", "Move it."
)
MISSING_FIELD = _code(
    "missing-field", "warning", "The CRD requires a field that is missing.", "Add it."
)
INVALID_VALUE = _code(
    "invalid-value", "error", "The value is outside what the field allows.", "Write a valid one."
)
INVALID_OPERATOR = _code(
    "invalid-operator", "error", "Pod affinity lacks this operator.", "Write Gt or Lt."
)
UNQUOTED_VALUE = _code(
    "unquoted-value", "warning", "A label's value is a number or a boolean.", "Put it in quotes."
)
RESTRICTED_KEY = _code(
    "restricted-key",
    "error",
    "Karpenter keeps this label key for itself.",
    "Use a well-known key, or a domain of your own.",
)
REMOVED_KEY = _code(
    "removed-key", "error", "The provider has dropped this key.", "Use what replaced it."
)
TOO_MANY_REQUIREMENTS = _code(
    "too-many-requirements", "error", "A pool has over 100 requirements or labels.", "Merge some."
)

# Requirements that read one way and select another
CORRECTED_ONLY_KEY = _code(
    "corrected-only-key",
    "error",
    "The key exists only in the corrected view.",
    "Use what `skuref list --format requirements` prints.",
)
WRONG_PREFIX = _code(
    "wrong-prefix",
    "warning",
    "The key looks like a slip for a well-known one.",
    "Write the well-known key.",
)
LETTER_CASE = _code(
    "letter-case", "warning", "A key, value or operator has the wrong letter case.", "Respell it."
)
UNKNOWN_KEY = _code(
    "unknown-key",
    "warning",
    "No type has this key, so it filters nothing.",
    "Remove it, unless it is a label of your own.",
)
UNKNOWN_VALUE = _code(
    "unknown-value", "warning", "No type has this value.", "Respell or remove it."
)
VALUE_OF_OTHER_KEY = _code(
    "value-of-other-key", "warning", "The value belongs to another key.", "Use that key."
)
WRONG_UNIT = _code(
    "wrong-unit",
    "warning",
    "The value is in the wrong unit.",
    "Write a plain number in the label's unit.",
)
CONTRADICTION = _code(
    "contradiction", "error", "The requirements on one key leave no value.", "Drop one."
)
NEGATIVE_MERGE = _code(
    "negative-merge",
    "warning",
    "Requirements merge into a NotIn, which admits types that lack the label.",
    "Exclude by family or name.",
)
PARTIAL_EXCLUSION = _code(
    "partial-exclusion", "note", "A NotIn misses values that start alike.", "List those too."
)
GPU_IDIOM = _code(
    "gpu-idiom", "warning", "The other cloud's way to ask for no GPU.", "Use this cloud's."
)
MISPLACED_LABELS = _code(
    "misplaced-labels",
    "warning",
    "The label is on the pool, and not on its nodes.",
    "Move it to the template.",
)

# Pools
SELECTS_NOTHING = _code("selects-nothing", "error", "The pool selects no type.", "Widen it.")
MIN_VALUES = _code(
    "min-values",
    "error",
    "Too few values remain for minValues.",
    "Widen the pool, or lower minValues.",
)
NEGATIVE_ALLOCATABLE = _code(
    "negative-allocatable",
    "note",
    "Some types reserve more than they have, and are never launched.",
    "Exclude them, or reserve less.",
)
LAUNCHED_LAST = _code(
    "launched-last",
    "note",
    "Metal and accelerated types are launched only if no other type fits.",
    "Give them a pool of their own.",
)
STATIC_POOL = _code(
    "static-pool",
    "note",
    "The pool keeps a fixed number of nodes, and launches none for a pod.",
    "Remove spec.replicas to make it scale.",
)
NOT_READY = _code(
    "not-ready",
    "error",
    "The status shows a pool or its NodeClass as not Ready.",
    "Fix the failing condition.",
)
LIMITS_REACHED = _code(
    "limits-reached",
    "warning",
    "The pool's limits leave room for no further node.",
    "Raise the limits.",
)
DAEMON_SET_TOO_LARGE = _code(
    "daemon-set-too-large",
    "error",
    "DaemonSets leave no room on any of the pool's types.",
    "Lower their requests, or allow larger types.",
)

# NodeClasses and overlays
MAX_PODS_ABOVE_ADDRESSES = _code(
    "max-pods-above-addresses",
    "note",
    "maxPods is above the pod addresses that a type has.",
    "Lower it, or use prefix delegation.",
)
UNSEEN_KUBELET_SETTINGS = _code(
    "unseen-kubelet-settings",
    "warning",
    "userData or the image sets what Karpenter does not read.",
    "Repeat the setting in spec.kubelet.",
)
WRONG_VOLUME = _code(
    "wrong-volume",
    "warning",
    "A size is given to a volume that pods do not use.",
    "Size the data volume.",
)
WINDOWS_EVICTION = _code(
    "windows-eviction",
    "note",
    "Windows holds back more memory than Karpenter counts.",
    "Set evictionHard memory.available to 500Mi.",
)
OVERLAY_GATE = _code(
    "overlay-gate",
    "note",
    "NodeOverlays need a feature gate that is off by default.",
    "Turn on the NodeOverlay gate.",
)
OVERLAY_REFUSED = _code(
    "overlay-refused",
    "error",
    "An overlay sets a resource that it may not.",
    "Remove that resource.",
)
OVERLAY_CONFLICT = _code(
    "overlay-conflict",
    "error",
    "Two overlays of one weight set the same thing.",
    "Give them different weights.",
)

# Workloads
FITS_NOWHERE = _code(
    "fits-nowhere",
    "error",
    "No pool can launch a node for the workload.",
    "Change the workload or the closest pool.",
)
MATCH_FIELDS = _code(
    "match-fields",
    "warning",
    "Karpenter ignores a pod that uses matchFields.",
    "Use matchExpressions.",
)
RUNS_ELSEWHERE = _code(
    "runs-elsewhere",
    "note",
    "The workload is meant for nodes that no given pool makes.",
    "Pass its node group too.",
)
LIMITS_TOO_LOW = _code(
    "limits-too-low",
    "warning",
    "The pools' limits cannot hold all the replicas.",
    "Raise the limits.",
)
LIMIT_RANGE = _code(
    "limit-range", "note", "A LimitRange gives a container its requests.", "State the requests."
)
TIME_SLICED_GPUS = _code(
    "time-sliced-gpus",
    "note",
    "Karpenter counts physical GPUs, not their slices.",
    "Declare the slices in a NodeOverlay.",
)
CORRECTION = _code(
    "correction", "warning", "A correction rule bears on the answer.", "Follow the rule's advice."
)
REALLY_DOES_NOT_FIT = _code(
    "really-does-not-fit",
    "warning",
    "A real node has less memory than the pod needs.",
    "Exclude the type, or request less.",
)
REALLY_FITS = _code(
    "really-fits",
    "note",
    "Real memory would hold a pod that Karpenter rejects.",
    "Lower VM_MEMORY_OVERHEAD_PERCENT.",
)
REAL_REPLICAS = _code(
    "real-replicas",
    "note",
    "Real memory holds more or fewer replicas than predicted.",
    "Size by the real figure.",
)
THIN_MARGIN = _code(
    "thin-margin",
    "note",
    "The fit rests on less memory than estimates can tell.",
    "Pass a real node with --nodes.",
)

# HPAs
HPA_INVALID_TARGET = _code(
    "hpa-invalid-target",
    "error",
    "The API server rejects the target.",
    "Write a whole percentage, or a quantity.",
)
HPA_NO_REQUEST = _code(
    "hpa-no-request", "warning", "A container has no CPU request.", "Give every container one."
)
HPA_NO_WORKLOAD = _code(
    "hpa-no-workload", "note", "The HPA's workload is not among the manifests.", "Pass it too."
)
HPA_ABOVE_100 = _code(
    "hpa-above-100",
    "warning",
    "The CPU target is above what pods request.",
    "Make sure that nodes have CPU to spare.",
)
HPA_LIMIT_BELOW_TARGET = _code(
    "hpa-limit-below-target",
    "warning",
    "CPU limits keep pods under the target.",
    "Raise the limits, or lower the target.",
)
HPA_OVERCOMMITTED = _code(
    "hpa-overcommitted",
    "warning",
    "A full node lacks the CPU for the target.",
    "Raise the request, and lower the target.",
)
HPA_FULL_NODE = _code(
    "hpa-full-node", "warning", "A full node never reaches the target.", "Raise the request."
)

# What skuref cannot know
FIT_UNKNOWN = _code(
    "fit-unknown",
    "note",
    "The workload fits no known type, but something unknown may take it.",
    "Supply what the message names.",
)
UNDECIDED = _code(
    "undecided",
    "note",
    "The sources do not settle a requirement.",
    "Use a snapshot from `skuref fetch`.",
)
PLACE_UNKNOWN = _code(
    "place-unknown", "note", "No source covers the zone or the region.", "Fetch it."
)
NOT_IN_CATALOG = _code(
    "not-in-catalog",
    "note",
    "A type or a value may be real, and the sources lack it.",
    "Fetch a snapshot that has it.",
)
NO_SOURCE = _code(
    "no-source",
    "warning",
    "The sources have no types of the pool's cloud.",
    "Add one with --source.",
)
UNKNOWN_CLASS = _code(
    "unknown-class",
    "note",
    "The NodeClass is of a provider that skuref does not model.",
    "None: the pool is not evaluated.",
)
NODE_CLASS_MISSING = _code(
    "node-class-missing", "note", "The pool's NodeClass is not among the manifests.", "Pass it too."
)
NODE_CLASS_UNKNOWN = _code(
    "node-class-unknown",
    "warning",
    "Part of a NodeClass cannot be evaluated.",
    "Render it, or write a literal.",
)
AUTO_MODE = _code(
    "auto-mode",
    "note",
    "EKS Auto Mode's reservations are undocumented.",
    "Pass real nodes with --nodes.",
)
CONTROLLER = _code(
    "controller",
    "note",
    "Karpenter's Deployment sets a release or options.",
    "Override them with --model or --set.",
)

# Plans
UNPRICED = _code(
    "unpriced",
    "note",
    "Some types or offerings have no price.",
    "Fetch prices, or pass your own with --prices.",
)
PLAN_ASSUMES = _code(
    "plan-assumes",
    "note",
    "The plan rests on something that the inputs do not state.",
    "Supply what the message names.",
)

# Acceptances
STALE_ACCEPTANCE = _code(
    "stale-acceptance",
    "warning",
    "An accepted code no longer matches a finding.",
    "Remove the acceptance.",
)
