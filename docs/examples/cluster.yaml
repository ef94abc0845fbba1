apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: scratch}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: karpenter.k8s.aws/instance-local-nvme, operator: Gt, values: ["1000"]}
        - {key: karpenter.k8s.aws/instance-cpu, operator: Lt, values: ["9"]}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  amiSelectorTerms: [{alias: bottlerocket@latest}]
  kubelet: {maxPods: 110}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: logs}
spec:
  template:
    spec:
      containers:
        - {name: agent, resources: {requests: {cpu: 100m, memory: 200Mi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: indexer}
spec:
  template:
    spec:
      containers:
        - {name: main, resources: {requests: {cpu: "1", memory: 6Gi}}}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: indexer}
spec:
  scaleTargetRef: {kind: Deployment, name: indexer}
  maxReplicas: 20
  targetCPUUtilizationPercentage: 70
