"""Disks that a type cannot attach, and claims beyond a quota."""

import pytest

from tests.support.manifests import TYPE, ZONE, dump, line, pool, resource, workload


def database(storage_class=None, size="10Gi", replicas=1):
    spec = {"storageClassName": storage_class, "resources": {"requests": {"storage": size}}}
    stateful_set = workload(name="db", kind="StatefulSet", replicas=replicas)
    stateful_set["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": spec}]
    return stateful_set


def storage_class(provisioner, **parameters):
    made = resource("storage.k8s.io/v1", "StorageClass", "fast", None)
    return made | {"provisioner": provisioner, "parameters": parameters}


PREMIUM, PLAIN = ["Standard_E8s_v5"], ["Standard_E8_v5"]
DISK = storage_class("disk.csi.azure.com", skuName="Premium_LRS")
SHARE = storage_class("file.csi.azure.com", skuName="Premium_LRS")


@pytest.mark.parametrize(
    ("cloud", "objects", "before", "after", "disk"),
    [
        ("azure", [database("managed-csi-premium")], PREMIUM, PLAIN, "Premium_LRS"),
        ("azure", [database("fast"), DISK], PREMIUM, PLAIN + PREMIUM, "Premium_LRS"),
        ("azure", [database("fast"), DISK], PLAIN + PREMIUM, PLAIN, "Premium_LRS"),
        ("azure", [database("fast"), DISK], PLAIN, PLAIN + PREMIUM, None),
        ("azure", [database("fast"), SHARE], PREMIUM, PLAIN, None),
        ("azure", [database()], PREMIUM, PLAIN, None),
        ("gcp", [database()], ["n2-standard-8"], ["n4-standard-8"], "pd-balanced"),
        ("gcp", [database("premium-rwo")], ["n2-standard-8"], ["c3-standard-8"], None),
    ],
)
def test_a_type_must_attach_the_disk(repository, reasons_for, cloud, objects, before, after, disk):
    repository.sources = [f"bundled:{cloud}"]
    old, new = (
        {"all.yaml": dump(pool(line(TYPE, "In", *types), cloud=cloud), *objects)}
        for types in (before, after)
    )
    reason = (
        f"StatefulSet db mounts a {disk} disk, which {after[0]} in pool pool may be unable "
        "to attach"
    )
    assert reasons_for(old, new) == ([reason] if disk else [])


@pytest.mark.parametrize(
    ("entry", "allowed", "needed"),
    [
        ("requests.storage", "35Gi", "40Gi"),
        ("persistentvolumeclaims", "3", "4"),
        ("requests.storage", "40Gi", None),
    ],
)
def test_claims_count_against_a_quota(review, entry, allowed, needed):
    request = {"resources": {"requests": {"storage": "10Gi"}}}
    others = (
        pool(),
        resource("v1", "ResourceQuota", "team", {"hard": {entry: allowed}}),
        resource("v1", "PersistentVolumeClaim", "files", request),
    )
    old, new = ({"all.yaml": dump(database("gp2", replicas=n), *others)} for n in (2, 3))
    errors = [f["message"] for f in review(old, new)["findings"] if f["level"] == "error"]
    message = (
        f"ResourceQuota team allows {allowed} of {entry}, and the workloads in its namespace need "
        f"{needed}. The API server rejects what is beyond it."
    )
    assert errors == ([message] if needed else [])


def in_zone(zone, made):
    made["spec"]["template"]["spec"]["nodeSelector"] = {ZONE: zone} if zone else {}
    return made


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [(None, "us-east-1a", "us-east-1b"), ("us-east-1a", None, None)],
)
def test_a_workload_may_leave_the_zone_of_its_volume(reasons_for, before, after, lost):
    zones = pool(line(ZONE, "In", "us-east-1a", "us-east-1b"))
    old, new = ({"all.yaml": [zones, in_zone(zone, database())]} for zone in (before, after))
    reason = (
        f"StatefulSet db can no longer run in {lost}, and the files do not say which zone its "
        "volume data is in"
    )
    assert reasons_for(old, new) == ([reason] if lost else [])


def test_a_rolling_update_may_wait_for_the_old_pods_volume(reasons_for):
    def with_strategy(kind):
        made = workload(volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}])
        made["spec"]["strategy"] = {"type": kind}
        claim = resource("v1", "PersistentVolumeClaim", "data", {"accessModes": ["ReadWriteOnce"]})
        return {"all.yaml": [pool(), claim, made]}

    assert reasons_for(with_strategy("Recreate"), with_strategy("RollingUpdate")) == [
        "Deployment app now starts a new pod beside the old one, which may still hold its volume "
        "on another node"
    ]
