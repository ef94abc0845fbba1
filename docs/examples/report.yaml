apiVersion: batch/v1
kind: Job
metadata: {name: report}
spec:
  template:
    spec:
      containers:
        - {name: main, resources: {requests: {cpu: "2", memory: 64Gi}}}
