"""The reasons for the pod limit, and the disk that holds the system and the pods' storage."""

import json

import pytest

import skuref
from tests.support.commands import run
from tests.support.manifests import TYPE, container, dump, line, node_class, pool, workload
from tests.support.records import sku

STORAGE = "ephemeral-storage"
GIB = 2**30
CUSTOM_IMAGE = [{"name": "hardened-*"}]


def breakdown(catalog, name, resource):
    return catalog.computed(name).karpenter.breakdowns[resource]


def volume(device, size, **more):
    return {"deviceName": device, "ebs": {"volumeSize": size}, **more}


def azure_size(name, vcpus, cache=0, temporary=0, nvme=0, device=0):
    """A size whose local disks, in GiB, can all hold an ephemeral OS disk."""
    disks = {"CacheDisk": cache, "ResourceDisk": temporary, "NvmeDisk": nvme}
    return sku(
        f"Standard_{name}",
        vcpus,
        EphemeralOSDiskSupported=any(disks.values()),
        SupportedEphemeralOSDiskPlacements=",".join(kind for kind, gib in disks.items() if gib),
        CachedDiskBytes=cache * GIB,
        MaxResourceVolumeMB=temporary * 1024,
        NvmeDiskSizeInMiB=nvme * 1024,
        NvmeSizePerDiskInMiB=device * 1024,
    )


@pytest.fixture
def azure_source(write):
    """The disks are those of Microsoft's pages for each series."""
    sizes = [
        azure_size("NC4as_T4_v3", 4, cache=144, temporary=176),
        azure_size("E2bds_v5", 2, temporary=75),
        azure_size("B20ms", 20, cache=30, temporary=160),
        azure_size("D8ds_v5", 8, temporary=300),
        azure_size("D8s_v5", 8),
        azure_size("D8ds_v6", 8, nvme=440, device=440),
        azure_size("D16ds_v6", 16, nvme=880, device=440),
        azure_size("D64ds_v5", 64, temporary=2400),
    ]
    return write("skus.json", {"value": sizes})


@pytest.fixture
def agent_pool(ask, azure_source):
    """Explains an AKS node pool of one size, beside a pod that asks for 1Gi of storage."""
    catalog = skuref.load_catalog([azure_source])
    pod = workload(containers=[container(**{STORAGE: "1Gi"})])

    def answer(size, **fields):
        given = {"name": "work", "vmSize": f"Standard_{size}", **fields}
        return ask(text=f"{json.dumps(given)}\n---\n{dump(pod)}", catalog=catalog)

    return answer


@pytest.mark.parametrize(
    ("name", "model", "settings", "pods", "how"),
    [
        (
            "p5.48xlarge",
            "eks-self-managed",
            {},
            100,
            "2 interfaces on the first of 32 network cards × (50 addresses − 1) + 2",
        ),
        (
            "p4d.24xlarge",
            "karpenter",
            {},
            737,
            "15 interfaces on the first of 4 network cards × (50 addresses − 1) + 2",
        ),
        (
            "t3.large",
            "karpenter",
            {"aws.reserved-enis": 1},
            24,
            "(3 interfaces − 1 reserved) × (12 addresses − 1) + 2",
        ),
        (
            "m5.large",
            "eks-managed",
            {"aws.custom-networking": True},
            20,
            "(3 interfaces − 1 for custom networking) × (10 addresses − 1) + 2",
        ),
        (
            "m5.large",
            "eks-managed",
            {"aws.prefix-delegation": True},
            110,
            "EKS's cap for up to 30 vCPUs, though 3 interfaces × (10 addresses − 1) × 16 in a "
            "prefix + 2 = 434",
        ),
        ("c6a.large", "eks-auto", {}, 27, "3 interfaces × (10 addresses − 1)"),
        (
            "m5.4xlarge",
            "eks-auto",
            {},
            110,
            "Auto Mode's cap, though 8 interfaces × (30 addresses − 1) = 232",
        ),
        ("Standard_D4s_v5", "karpenter", {}, 250, "the default for network overlay"),
        (
            "Standard_D4s_v5",
            "aks",
            {"azure.network": "node-subnet"},
            30,
            "the default for network node-subnet",
        ),
        ("Standard_D4s_v5", "aks", {"azure.max-pods": 50}, 50, "the setting azure.max-pods"),
    ],
)
def test_the_pod_limit_has_its_reason(name, model, settings, pods, how):
    source = "bundled:azure" if name.startswith("Standard_") else "bundled:aws"
    catalog = skuref.load_catalog([source], models=[model], settings=settings)
    limit = breakdown(catalog, name, "pods")
    assert (limit.count, limit.how) == (pods, how)


def test_show_says_that_only_the_first_card_counts():
    """Source: https://github.com/awslabs/amazon-eks-ami/issues/1392"""
    printed = run("show", "p5.48xlarge", "--model", "eks-self-managed").stdout
    assert "pods: 100, from 2 interfaces on the first of 32 network cards" in printed


@pytest.mark.parametrize("options", [(), ("--type", "m5.large")])
def test_explain_gives_the_reason_where_pods_limit_a_fit(write, options):
    kubelet = {"podsPerCore": 4, "maxPods": 20}
    objects = pool(line(TYPE, "In", "m5.large")), node_class(kubelet=kubelet), workload()
    printed = run("explain", write("cluster.yaml", dump(*objects)), *options).stdout
    assert "8 per node, limited by pods (at most 8, from podsPerCore 4 × 2 vCPUs)" in printed


def test_a_pod_that_daemon_sets_crowd_out_is_told_the_pod_limit(ask):
    answer = ask(
        pool(line(TYPE, "In", "m5.large")),
        node_class(kubelet={"maxPods": 1}),
        workload(name="agent", kind="DaemonSet"),
        workload(),
    )
    assert answer.finding("fits-nowhere")["message"].endswith(
        "The number of pods on that type is at most 1, from maxPods. DaemonSets alone fill the "
        "node: agent."
    )


def test_a_root_volume_of_another_name_needs_the_mark(explained):
    """Source: https://github.com/aws/karpenter-provider-aws/issues/7937"""
    answer = explained("report-root-volume-of-other-name", "input.yaml", status=1)
    assert answer.told[:2] == [("error", "fits-nowhere", 32), ("warning", "wrong-volume", 27)]
    assert answer.types["m6i.large"]["short"] == {STORAGE: "33Gi"}
    (patch,) = answer.finding("wrong-volume")["patches"]
    assert (patch["path"], patch["value"]) == ("/spec/blockDeviceMappings/0/rootVolume", True)


@pytest.mark.parametrize(
    ("image", "mappings", "change"),
    [
        ("al2023", [volume("/dev/sda1", "100Gi")], ("0/deviceName", "/dev/xvda")),
        ("windows2022", [volume("/dev/xvda", "100Gi")], ("0/deviceName", "/dev/sda1")),
        (
            "bottlerocket",
            [volume("/dev/xvda", "4Gi", rootVolume=True), volume("/dev/xvdb", "100Gi")],
            ("0/rootVolume", None),
        ),
    ],
)
def test_a_slip_on_one_of_aws_images_has_its_fix(ask, image, mappings, change):
    terms = [{"alias": f"{image}@latest"}]
    answer = ask(pool(), node_class(amiSelectorTerms=terms, blockDeviceMappings=mappings))
    (patch,) = answer.finding("wrong-volume")["patches"]
    assert (patch["path"].removeprefix("/spec/blockDeviceMappings/"), patch.get("value")) == change


@pytest.mark.parametrize(
    ("family", "mappings"),
    [
        ("AL2023", [volume("/dev/xvda", "50Gi"), volume("/dev/xvdb", "400Gi")]),
        ("AL2023", [volume("/dev/sdf", "400Gi")]),
        ("AL2", [volume("/dev/sda1", "400Gi", rootVolume=True)]),
        ("AL2", [volume("/dev/sda1", "20Gi")]),
        ("Custom", [volume("/dev/sda1", "400Gi")]),
        ("Bottlerocket", [volume("/dev/xvda", "4Gi"), volume("/dev/xvdb", "400Gi")]),
        ("Bottlerocket", [volume("/dev/xvda", "4Gi"), volume("/dev/xvdb", "9Gi", rootVolume=True)]),
    ],
)
def test_ordinary_mappings_raise_no_alarm(ask, family, mappings):
    own = node_class(amiFamily=family, amiSelectorTerms=CUSTOM_IMAGE, blockDeviceMappings=mappings)
    assert "wrong-volume" not in ask(pool(), own).codes


def test_a_pod_short_of_storage_is_told_that_a_data_volume_is_not_counted(ask):
    own = node_class(blockDeviceMappings=[volume("/dev/xvdb", "400Gi")])
    pod = workload(containers=[container(**{STORAGE: "50Gi"})])
    message = ask(pool(), own, pod).finding("fits-nowhere")["message"]
    assert "gives /dev/xvda a volumeSize. Karpenter does not count /dev/xvdb." in message


@pytest.mark.parametrize(
    ("size", "disk_gb", "how"),
    [
        (
            "D16ds_v6",
            128,
            "an ephemeral OS disk on the 880 GiB local NVMe, leaving 440 GiB to mount; an "
            "osDiskSizeGB above 944 keeps the NVMe free",
        ),
        ("D8ds_v6", 473, "a managed OS disk"),
        (
            "D8ds_v5",
            128,
            "an ephemeral OS disk on the 300 GiB temporary disk, leaving 172 GiB to mount",
        ),
        ("NC4as_T4_v3", 128, "an ephemeral OS disk on the 144 GiB cache"),
        # https://github.com/Azure/karpenter-provider-azure/issues/1900
        ("B20ms", 128, "a managed OS disk"),
        ("D8s_v5", 128, "a managed OS disk"),
    ],
)
def test_where_karpenter_puts_the_os_disk(azure_source, write, size, disk_gb, how):
    own = write("class.yaml", dump(node_class("azure", osDiskSizeGB=disk_gb)))
    catalog = skuref.load_catalog([azure_source], node_classes=[own])
    storage = breakdown(catalog, f"Standard_{size}", STORAGE)
    assert (str(storage.capacity), storage.how) == (f"{disk_gb}G", how)


def test_the_os_disk_takes_the_only_nvme_device(in_fault):
    """Source: https://github.com/Azure/karpenter-provider-azure/issues/1247"""
    in_fault("report-azure-os-disk-takes-nvme")
    options = "--node-class", "input.yaml", "--source", "skus.json"
    printed = " ".join(run("show", "Standard_D8ds_v6", *options).stdout.split())
    assert (
        "ephemeral-storage: 128G, from an ephemeral OS disk on the 440 GiB local NVMe, leaving "
        "nothing to mount; an osDiskSizeGB above 472 keeps the NVMe free"
    ) in printed


@pytest.mark.parametrize(("disk_gb", "fixed"), [(300, []), (301, [300]), (322, [300]), (323, [])])
def test_karpenters_decimal_gb_can_overfill_the_local_disk(ask, azure_source, disk_gb, fixed):
    only = pool(line(TYPE, "In", "Standard_D8ds_v5"), cloud="azure")
    own = node_class("azure", osDiskSizeGB=disk_gb) | {"apiVersion": "karpenter.azure.com/v1beta1"}
    answer = ask(only, own, catalog=skuref.load_catalog([azure_source]))
    misfits = [found for found in answer.findings if found["code"] == "os-disk-does-not-fit"]
    assert [found["patches"][0]["value"] for found in misfits] == fixed


def test_an_ephemeral_disk_fits_neither_the_cache_nor_the_temporary_disk(explained, azure_source):
    """Source: https://github.com/Azure/AKS/issues/2635"""
    folder = "report-azure-ephemeral-disk-too-large"
    answer = explained(folder, "pools.json", "--source", azure_source, status=1)
    assert answer.told == [("error", "os-disk-does-not-fit", 15)]
    assert answer.messages == (
        "An ephemeral OS disk of 180 GiB does not fit Standard_NC4as_T4_v3, so AKS refuses the "
        "pool. Its 144 GiB cache or its 176 GiB temporary disk can hold 176 GiB at most. Set "
        "osDiskSizeGb to 176, or use a managed disk."
    )


@pytest.mark.parametrize(
    ("size", "kind", "gib", "fixed"),
    [
        ("E2bds_v5", "Ephemeral", 100, [75]),
        ("E2bds_v5", "Ephemeral", None, ["Managed"]),
        ("D8s_v5", "Ephemeral", 60, ["Managed"]),
        ("D8ds_v6", "Ephemeral", 441, [440]),
        ("D64ds_v5", "Ephemeral", 2048, [2040]),
        ("E2bds_v5", "Ephemeral", 60, []),
        ("E2bds_v5", None, 100, []),
        ("NC4as_T4_v3", "Ephemeral", 176, []),
        ("NC4as_T4_v3", "Managed", 180, []),
        ("D8ds_v5", "Ephemeral", None, []),
    ],
)
def test_aks_refuses_only_an_ephemeral_disk_that_fits_nowhere(agent_pool, size, kind, gib, fixed):
    answer = agent_pool(size, osDiskType=kind, osDiskSizeGb=gib)
    assert [found["patches"][0]["value"] for found in answer.findings] == fixed


@pytest.mark.parametrize(
    ("size", "fields", "gib"),
    [
        ("D8ds_v5", {}, 300),
        ("D8ds_v5", {"osDiskType": "Managed"}, 256),
        ("D8s_v5", {}, 256),
        ("D8ds_v6", {}, 440),
        ("D64ds_v5", {}, 2040),
        ("D8ds_v5", {"osDiskSizeGb": 100, "kubeletDiskType": "Temporary"}, 200),
        ("NC4as_T4_v3", {"osDiskSizeGb": 100, "kubeletDiskType": "Temporary"}, 176),
    ],
)
def test_the_disk_that_holds_the_pods_of_an_aks_pool(agent_pool, size, fields, gib):
    """A real node has 129886128Ki of 128 GiB, and the kubelet keeps a tenth of that."""
    answer = agent_pool(size, maxPods=5000, **fields)
    assert answer.replicas("app", f"Standard_{size}") == int(gib * 129886128 / 128 / 2**20 * 0.9)


def test_the_bundles_default_aks_disks_are_those_of_the_api(reference):
    def disks(source):
        catalog = skuref.load_catalog([source], models=["aks"])
        return {name: breakdown(catalog, name, STORAGE).nominal for name in catalog.names("azure")}

    recorded, bundled = disks(reference / "azure/skus-westus-2024-10.json"), disks("bundled:azure")
    known = {name: size for name, size in bundled.items() if size and name in recorded}
    assert len(known) > 550
    assert known == {name: recorded[name] for name in known}


@pytest.mark.parametrize(
    ("image", "size", "fixed"),
    [
        ("al2023@latest", "10Gi", ["20Gi"]),
        ("al2023@latest", "20G", ["20Gi"]),
        ("al2023@latest", "21G", []),
        ("al2@latest", "10Gi", []),
        ("al2@latest", "3Gi", ["4Gi"]),
        ("bottlerocket@latest", "1Gi", ["2Gi"]),
        ("bottlerocket@latest", "4Gi", []),
        (None, "10Gi", []),
    ],
)
def test_a_root_volume_must_hold_the_images_snapshot(ask, image, size, fixed):
    """Source: https://github.com/awslabs/amazon-eks-ami/issues/162"""
    own = node_class(blockDeviceMappings=[volume("/dev/xvda", size)])
    custom = {"amiSelectorTerms": CUSTOM_IMAGE, "amiFamily": "AL2023"}
    own["spec"] |= {"amiSelectorTerms": [{"alias": image}]} if image else custom
    answer = ask(pool(line(TYPE, "In", "m5.large")), own)
    errors = [found for found in answer.findings if found["level"] == "error"]
    assert [found["patches"][0]["value"] for found in errors] == fixed


def test_a_mapping_with_only_a_snapshot_counts_as_the_default(ask):
    own = node_class(blockDeviceMappings=[{"deviceName": "/dev/xvda", "ebs": {"snapshotID": "s"}}])
    pod = workload(containers=[container(**{STORAGE: "900Gi"})])
    message = ask(pool(line(TYPE, "In", "m5.large")), own, pod).finding("fits-nowhere")["message"]
    assert "its default of 20Gi until the NodeClass gives /dev/xvda a volumeSize." in message


@pytest.mark.parametrize(("asked", "short"), [("921700Mi", "≈883.1Gi"), ("17508Mi", "100Mi")])
def test_a_large_shortfall_is_in_gi(ask, asked, short):
    """The default volume leaves pods 17Gi."""
    pod = workload(containers=[container(**{STORAGE: asked})])
    answer = ask(pool(line(TYPE, "In", "m5.large")), node_class(), pod)
    assert f"short by {short} of" in answer.finding("fits-nowhere")["message"]


@pytest.mark.parametrize(("per_core", "told"), [(14, False), (15, True)])
def test_pods_per_core_can_keep_the_limit_within_the_addresses(ask, per_core, told):
    """An m5.large has 2 vCPUs, and addresses for 29 pods."""
    own = node_class(kubelet={"podsPerCore": per_core, "maxPods": 110})
    answer = ask(pool(line(TYPE, "In", "m5.large")), own)
    assert ("max-pods-above-addresses" in answer.codes) is told


@pytest.mark.parametrize(("kind", "codes"), [("Ephemeral", ["undecided"]), ("Managed", [])])
def test_an_ephemeral_disk_that_cannot_be_checked_gets_a_note(ask, bundled, kind, codes):
    given = {"name": "work", "vmSize": "Standard_D2ds_v5", "osDiskSizeGb": 128, "osDiskType": kind}
    answer = ask(text=json.dumps(given), catalog=bundled)
    assert [found["code"] for found in answer.findings] == codes


def test_show_says_why_the_storage_on_local_ssds_is_unknown(write):
    own = "apiVersion: karpenter.k8s.gcp/v1alpha1\nkind: GCENodeClass\n"
    path = write("class.yaml", own + "metadata: {name: a}\nspec: {localSsdMode: Ephemeral}\n")
    printed = run("show", "n2-standard-8", "--node-class", path, "--model", "karpenter").stdout
    assert "unknown, from the local SSDs, whose number a pool" in " ".join(printed.split())
