schema: 1
disable: [aws-local-disk-labels]
rules:
  - id: our-harvest
    cloud: azure
    kind: fix
    title: Our Harvest VMs have twelve cores
    reason: Every one of them has shown 12 CPUs.
    match: {name: {like: Harvest_E4*}, vcpus: {above: 2, below: 8}}
    expect: {vcpus: [4]}
    set: {vcpus: 12}
    show: [family]
    evidence: [{url: "https://example.com/1", note: Our survey}]
    stock: {advice: Select it by name., select: names}
  - id: our-disk-size
    cloud: aws
    kind: addition
    reason: Our charts select on it.
    match: {disk_medium: {not: none}}
    labels: {add: {example.com/disk: {fact: local_disk_gb}, example.com/tier: cold}}
    evidence: [{url: "https://example.com/2"}]
    stock: {advice: Leave them out., select: exclude}
  - id: our-doubt
    cloud: aws
    kind: caution
    reason: The device plugin counts otherwise.
    match: {family: {is: m5}}
    doubts: [gpus]
    evidence: [{url: "https://example.com/3"}]
    stock: {advice: Add the device., overlay: {example.com/fuse: 1}}
