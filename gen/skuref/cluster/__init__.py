"""Answers about the user's own cluster.

`explain` works from manifests: `selection` finds what each NodePool selects, `fit` places workloads
on that, `autoscaling` judges HPA targets, and `lint` and `advice` say what is amiss. `fleet` sets
real nodes beside the prediction, and `similarity` gives cluster-autoscaler's verdict on them.
"""
