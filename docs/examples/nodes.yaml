# Invented nodes, cut down to what skuref reads.
apiVersion: v1
kind: List
items:
  - kind: Node
    metadata:
      name: node-a
      labels:
        node.kubernetes.io/instance-type: m5.large
        eks.amazonaws.com/nodegroup: web-a
        eks.amazonaws.com/sourceLaunchTemplateId: lt-0a
    status:
      capacity: {cpu: "2", memory: 7700Mi, pods: "29"}
      allocatable: {cpu: 1930m, memory: 7026Mi, pods: "29"}
  - kind: Node
    metadata:
      name: node-b
      labels:
        node.kubernetes.io/instance-type: m5.large
        eks.amazonaws.com/nodegroup: web-b
        eks.amazonaws.com/sourceLaunchTemplateId: lt-0b
    status:
      capacity: {cpu: "2", memory: 7700Mi, pods: "29"}
      allocatable: {cpu: 1930m, memory: 7026Mi, pods: "29"}
