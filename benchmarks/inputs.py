"""Inputs of any size, written to the current folder. All are seeded."""

import json
import random
from itertools import count, product
from pathlib import Path

from tests.support import dumps, manifests, records
from tests.support.manifests import AWS, line

NODE_TYPES = ("m5.large", "m5.xlarge", "m6i.2xlarge", "c6gd.4xlarge", "r5.large")


def written(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
    return name


def snapshot(cloud, times):
    """The bundled data with each family copied under new names."""
    original = records.bundled(cloud)
    types = list(original["types"])
    for copy in range(1, times):
        for entry in original["types"]:
            if cloud == "aws":
                name = entry["name"].replace(".", f"{'z' * copy}q.", 1)
                renamed = {"InstanceType": name}
            elif cloud == "gcp":
                name = entry["name"].replace("-", f"-{'q' * copy}", 1)
                renamed = {"name": name}
            else:
                name = entry["name"].replace("_", f"_{'Q' * copy}", 1)
                renamed = {"name": name}
            types.append(entry | {"name": name, "record": entry["record"] | renamed})
    return written(f"{cloud}-{times}.json", original | {"types": types})


def sources(times):
    return [f"--source={snapshot(cloud, times)}" for cloud in ("aws", "azure", "gcp")]


def skus(region, number=1200):
    """Records about as large as real ones."""
    padding = {f"Capability{n}": n for n in range(20)}
    return [
        records.sku(
            f"Standard_D{2 + n % 60}s_v{1 + n // 60}", region=region, zones="123", **padding
        )
        for n in range(number)
    ]


def azure_dump(regions):
    return written("skus.json", [item for n in range(regions) for item in skus(f"region{n}")])


def bulk_prices(size):
    """As in a real file, rows have about 90 columns and few are for Linux on demand."""
    row = records.BULK_ROW | {f"Column {n}": "text" for n in range(77)}
    wanted = ({"Instance Type": entry["name"]} for entry in records.bundled("aws")["types"])
    reserved = records.bulk_file({"TermType": "Reserved"}, row=row).splitlines(keepends=True)[-1]
    return records.bulk_file(*wanted, row=row) + reserved * (size // len(reserved))


def rate_card(size):
    """Every type has a price of its own in each zone."""
    chance, names = random.Random(1), [entry["name"] for entry in records.bundled("aws")["types"]]
    rows, length = ["type,hourly,region,zone,capacity_type\n"], 0
    places = ((f"us-east-{n}", letter) for n in count(1) for letter in "abcdef")
    for region, letter in places:
        for kind, name in product(("on-demand", "spot"), names):
            rows.append(f"{name},{chance.uniform(0.01, 50):.5f},{region},{region}{letter},{kind}\n")
            length += len(rows[-1])
        if length >= size:
            break
    return written("rates.csv", "".join(rows))


def rules(number):
    def rule(index):
        return {
            "id": f"rule-{index}",
            "cloud": "aws",
            "kind": "caution",
            "reason": "It is one of many.",
            "match": {"name": records.bundled("aws")["types"][index]["name"]},
            "evidence": [{"url": "https://example.com"}],
            "stock": {"advice": "None.", "select": "exclude"},
        }

    return written("rules.yaml", manifests.dump({"rules": list(map(rule, range(number)))}))


def cluster(pools, workloads, daemon_sets, replicas=1, name="cluster.yaml"):
    """A quarter of the workloads are spread over zones, and a tenth keep to one pod a node."""
    chance = random.Random(1)

    def pool(index):
        kinds = line(AWS + "category", "In", *chance.sample("cmrti", 3))
        age = line(AWS + "generation", "Gt", chance.randint(2, 5))
        found = manifests.pool(kinds, age, name=f"pool-{index}", labels={"team": f"t{index % 5}"})
        found["spec"]["template"]["spec"]["nodeClassRef"]["name"] = f"class-{index % 3}"
        return found

    def node_class(index):
        found = manifests.node_class(kubelet={"maxPods": 58 + 26 * index})
        return found | {"metadata": {"name": f"class-{index}"}}

    def workload(index):
        team = {"team": f"t{index % min(pools, 5)}"}
        selector = chance.choice([{}, team, {"kubernetes.io/arch": "arm64"}])
        cpu, memory = f"{chance.randint(10, 4000)}m", f"{chance.randint(64, 16000)}Mi"
        app, spec = f"app-{index}", {"nodeSelector": selector}
        spec |= manifests.spread(app) if index % 4 == 0 else {}
        spec |= manifests.apart(app) if index % 10 == 1 else {}
        return manifests.workload(cpu, memory, app, replicas=replicas, **spec)

    objects = [
        *map(pool, range(pools)),
        *map(node_class, range(min(pools, 3))),
        *map(workload, range(workloads)),
        *(manifests.hpa(chance.choice([70, 150]), f"app-{n}") for n in range(0, workloads, 5)),
        *(manifests.workload("20m", "32Mi", f"agent-{n}", "DaemonSet") for n in range(daemon_sets)),
    ]
    return written(name, manifests.dump(*objects))


def repository(files, overlays, charts):
    """Each overlay patches a base of 20 workloads. A tenth of the other files are workloads."""
    cluster(5, 0, 5, name="repository/pools.yaml")
    for number in range(overlays):
        names = [f"app-{number}-{index}" for index in range(20)]
        for name in names:
            written(
                f"repository/base-{number}/{name}.yaml",
                manifests.dump(manifests.workload(name=name)),
            )
        patch = manifests.dump(manifests.workload("1", name=names[0]))
        base = {"resources": [f"{name}.yaml" for name in names]}
        overlay = {"resources": [f"../base-{number}"], "patches": [{"patch": patch}]}
        written(f"repository/base-{number}/kustomization.yaml", manifests.dump(base))
        written(f"repository/overlay-{number}/kustomization.yaml", manifests.dump(overlay))
    for number in range(charts):
        template = manifests.dump(manifests.workload("CPU", name=f"chart-{number}"))
        written(
            f"repository/chart-{number}/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.0.0\n"
        )
        written(f"repository/chart-{number}/values.yaml", "cpu: 500m\n")
        written(
            f"repository/chart-{number}/templates/app.yaml",
            template.replace("CPU", "{{ .Values.cpu }}"),
        )
    for number in range(files - 22 * overlays - 3 * charts - 1):
        service = manifests.resource(
            "v1", "Service", f"service-{number}", {"ports": [{"port": 80}]}
        )
        content = service if number % 10 else manifests.workload(name=f"plain-{number}")
        written(f"repository/team-{number % 100}/{number}.yaml", manifests.dump(content))
    return "repository"


def observations(number, groups=20):
    """Each node lists 50 images, the most that a kubelet reports by default."""
    images = [
        {
            "names": [
                f"registry.example/team/app-{n}@sha256:{n:064}",
                f"registry.example/team/app-{n}:1",
            ],
            "sizeBytes": 10**8 + n,
        }
        for n in range(50)
    ]
    for index in range(number):
        group = index % groups
        labels = {f"example.com/label-{n}": "value" for n in range(25)}
        labels["eks.amazonaws.com/nodegroup"] = f"group-{group}"
        memory = f"{7_800_000 + index % 97}Ki"
        node = manifests.node(NODE_TYPES[group % 5], 2, memory, f"node-{index}", labels)
        node["status"]["images"] = images
        yield node


def running_cluster(nodes, pods_each):
    """Three of each node's pods are of DaemonSets. The rest are of one app for each node."""
    chance = random.Random(2)
    sizes = [(f"{chance.randint(10, 500)}m", f"{chance.randint(64, 2000)}Mi") for _ in range(nodes)]
    items = [manifests.pool(line(AWS + "category", "In", *"cmr")), manifests.node_class()]
    for number in range(nodes):
        name, zone = f"node-{number}", f"us-east-1{'abc'[number % 3]}"
        items.append(dumps.running_node(name, "m5.4xlarge", zone=zone))
        items[-1]["status"]["capacity"]["pods"] = items[-1]["status"]["allocatable"]["pods"] = "234"
        for agent in (f"agent-{n}" for n in range(3)):
            items.append(
                _padded(dumps.live_pod(f"{agent}-{number}", name, owner=("DaemonSet", agent)))
            )
        for index in chance.sample(range(nodes), min(pods_each - 3, nodes)):
            app, meta = f"app-{index}", {"namespace": f"team-{index % 40}"}
            spec = manifests.spread(app, skew=3) if index % 4 == 0 else {}
            spec |= manifests.apart(app) if index % 10 == 1 else {}
            pod = dumps.live_pod(f"{app}-{number}", name, *sizes[index], app, meta=meta, **spec)
            items.append(_padded(pod))
    return written("running.json", json.dumps(manifests.listing(*items), indent=4))


def _padded(pod):
    """With as much else as a real pod has, which makes about 6 KB."""
    conditions = ("Initialized", "Ready", "ContainersReady", "PodScheduled")
    pod["spec"]["containers"][0]["env"] = [
        {"name": f"SETTING_{number}", "value": pod["metadata"]["name"]} for number in range(20)
    ]
    pod["status"]["conditions"] = [
        {"type": kind, "status": "True", "lastTransitionTime": "2026-01-01T00:00:00Z"}
        for kind in conditions
    ]
    return pod


def nodes_json(number):
    return written("nodes.json", json.dumps(manifests.listing(*observations(number)), indent=4))


def nodes_yaml(number):
    documents = (json.dumps(node) for node in observations(number))
    return written("nodes.yaml", "".join(f"---\n{item}\n" for item in documents))


def nodes_described(number):
    def described(node):
        labels = "".join(f"    {key}={text}\n" for key, text in node["metadata"]["labels"].items())
        amounts = "".join(
            f"  {name}: {text}\n" for name, text in node["status"]["capacity"].items()
        )
        name = node["metadata"]["name"]
        return f"Name: {name}\nLabels:{labels}Capacity:\n{amounts}Allocatable:\n{amounts}"

    return written("nodes.txt", "\n".join(map(described, observations(number))))


def measurements(number):
    rows = "".join(f"{NODE_TYPES[n % 5]},2,{7600 + n % 97}\n" for n in range(number))
    return written("measured.csv", f"instance_type,cpu,memory_mib\n{rows}")
