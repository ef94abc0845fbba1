"""Each folder in tests/faults is a small input that is easy to answer wrongly."""

import pytest
import yaml

from tests.support.commands import run, run_json
from tests.support.manifests import AWS, TYPE, line


def test_anti_affinity_keeps_one_replica_on_a_node(explained):
    """Source: kubernetes-sigs/karpenter 1.14,
    pkg/controllers/provisioning/scheduling/topologygroup.go (nextDomainAntiAffinity)"""
    answer = explained("anti-affinity-replicas", "cluster.yaml")
    assert answer.told == []
    assert answer.replicas("quorum", "m5.xlarge") == 1
    assert answer.replicas("web", "m5.xlarge") == 39


def test_an_auto_mode_key_filters_nothing_under_karpenter(explained):
    """Source: aws/karpenter-provider-aws 1.14, pkg/apis/v1/labels.go and pkg/operator/operator.go
    (no eks.amazonaws.com label is well known or normalized)"""
    answer = explained("auto-mode-keys-on-karpenter", "cluster.yaml")
    assert answer.told == [("warning", "wrong-prefix", 9)]
    assert {"m5.large", "c5.large"} <= set(answer.selected)
    assert "karpenter.k8s.aws/instance-family" in answer.finding("wrong-prefix")["message"]


def test_auto_mode_nodes_have_their_own_label_and_disk(explained):
    """Source: Amazon EKS User Guide: associate-workload.html and create-node-class.html"""
    answer = explained("auto-mode-pool", "selector.yaml")
    assert answer.told == [("note", "auto-mode", 16)]
    assert answer.replicas("web", "m6i.xlarge") == 37

    answer = explained("auto-mode-pool", "disk.yaml")
    assert answer.told == [("note", "auto-mode", 16)]
    assert answer.replicas("build", "m6i.xlarge") == 3


def test_azure_rejects_its_own_label_keys(explained):
    """Source: Azure/karpenter-provider-azure 1.14, pkg/apis/crds/karpenter.sh_nodepools.yaml"""
    answer = explained("azure-banned-labels", "labels.yaml", status=1)
    assert answer.told == [("error", "restricted-key", 7), ("error", "restricted-key", 21)]
    assert "accelerator" in answer.messages
    assert "agentpool" in answer.messages

    answer = explained("azure-banned-labels", "requirements.yaml", status=1)
    assert answer.told == [("error", "restricted-key", 12), ("error", "restricted-key", 27)]
    assert "storageprofile" in answer.messages
    assert "storagetier" in answer.messages


def test_a_key_that_is_allowed_and_not_well_known_needs_a_pool_that_sets_it(explained):
    """Source: Azure/karpenter-provider-azure 1.14, pkg/apis/v1beta1/labels.go
    (AzureWellKnownLabels, and the comment on RestrictedLabelDomains); kubernetes-sigs/karpenter
    1.14, pkg/scheduling/requirements.go (Compatible)"""
    answer = explained("azure-known-keys", "cluster.yaml")
    assert answer.told == []
    assert answer.replicas("probe", "Standard_D4s_v5", pool="plain") == 0
    assert answer.replicas("probe", "Standard_D4s_v5", pool="labelled") == 38


def test_the_closest_pool_is_named(explained):
    """Source: aws/karpenter-provider-aws 1.14, website/content/en/docs/reference/instance-types.md
    (allocatable memory)"""
    answer = explained("blames-wrong-pool", "cluster.yaml", status=1)
    assert answer.told == [("error", "fits-nowhere", 40)]
    assert "highmem" in answer.finding("fits-nowhere")["message"]
    assert "r5.4xlarge" in answer.finding("fits-nowhere")["message"]


def test_a_broken_file_in_a_folder_is_named_and_the_rest_answered(explained):
    answer = explained("broken-file-in-folder", "repo", status=2)
    assert answer.told == [("error", "unreadable", 11)]
    assert answer.finding("unreadable")["file"].endswith("broken.yaml")
    assert answer.replicas("web", "m5.large") == 19


def test_real_types_that_the_catalog_lacks_are_no_error(explained):
    """Source: aws/karpenter-provider-aws 1.14, website/content/en/docs/reference/instance-types.md;
    Azure/karpenter-provider-azure 1.14, pkg/providers/instancetype/known_skus.yaml"""
    answer = explained("catalog-hole", "g4ad.yaml")
    assert answer.told == [("note", "not-in-catalog", 9)]
    assert "g4ad" in answer.finding("not-in-catalog")["message"]
    assert "skuref fetch" in answer.finding("not-in-catalog")["message"]

    answer = explained("catalog-hole", "a1.yaml")
    assert answer.told == [("note", "not-in-catalog", 9)]
    assert "a1" in answer.finding("not-in-catalog")["message"]

    answer = explained("catalog-hole", "v7.yaml")
    assert answer.told == [("note", "not-in-catalog", 9)]
    assert "v7" in answer.finding("not-in-catalog")["message"]


def test_a_quantity_with_an_exponent_is_no_expression(explained):
    """Source: aws/karpenter-provider-aws 1.14, pkg/apis/crds/karpenter.k8s.aws_ec2nodeclasses.yaml
    (the pattern of kubeReserved) and pkg/providers/instancetype/types.go (kubeReservedResources)"""
    answer = explained("exponent-quantity", "cluster.yaml")
    assert answer.told == [("note", "real-replicas", 27)]
    assert answer.replicas("web", "m5.large") == 5


def test_a_pool_of_an_unknown_provider_selects_nothing(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/utils/nodepool/nodepool.go (IsManaged: a provider
    serves only pools that refer to its own NodeClass kind)"""
    answer = explained("unknown-node-class", "cluster.yaml")
    assert answer.told == [("note", "unknown-class", 1)]
    assert [(pool["name"], pool["selected"], pool["undecided"]) for pool in answer.pools] == [
        ("general", ["m5.large", "m5.xlarge"], []),
        ("other", [], []),
    ]


def test_a_workload_that_truly_fits_nowhere_is_an_error(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/controllers/provisioning/scheduling/scheduler.go
    and nodeclaim.go"""
    answer = explained("guard-fits-nowhere", "memory.yaml", status=1)
    assert answer.told == [("error", "fits-nowhere", 25)]
    assert answer.fitting == []

    answer = explained("guard-fits-nowhere", "disk.yaml", status=1)
    assert answer.told == [("error", "fits-nowhere", 25)]
    assert answer.fitting == []

    answer = explained("guard-fits-nowhere", "label.yaml", status=1)
    assert answer.told == [("error", "fits-nowhere", 27)]
    assert answer.fitting == []


def test_a_wrong_prefix_filters_nothing(explained):
    """Source: aws/karpenter-provider-aws 1.14, pkg/apis/v1/labels.go"""
    answer = explained("guard-wrong-prefix", "cluster.yaml")
    assert answer.told == [("warning", "wrong-prefix", 9)]
    assert "karpenter.k8s.aws/instance-family" in answer.finding("wrong-prefix")["message"]
    assert "c5.large" in answer.selected


def test_a_chart_in_a_folder_is_rendered(explained, program):
    program("helm")
    answer = explained("helm-chart-in-folder", "repo")
    assert answer.told == []
    assert answer.replicas("web", "m5.large") == 19
    assert answer.unread == []


def test_a_host_port_keeps_one_replica_on_a_node(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/scheduling/hostportusage.go (Conflicts)"""
    answer = explained("host-port-replicas", "cluster.yaml")
    assert answer.told == []
    assert answer.replicas("ingress", "m5.xlarge") == 1
    assert answer.replicas("web", "m5.xlarge") == 39


def test_values_that_the_crd_rejects_are_errors(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/apis/crds/karpenter.sh_nodepools.yaml"""
    answer = explained("invalid-v1-pool", "weight.yaml", status=1)
    assert answer.told == [("error", "invalid-value", 5)]
    assert "weight" in answer.finding("invalid-value")["message"]

    answer = explained("invalid-v1-pool", "effect.yaml", status=1)
    assert answer.told == [("error", "invalid-value", 13)]
    assert "NoScheduling" in answer.finding("invalid-value")["message"]

    answer = explained("invalid-v1-pool", "label.yaml", status=1)
    assert answer.told == [("error", "invalid-value", 7)]
    assert "data science" in answer.finding("invalid-value")["message"]


def test_no_overlay_is_offered_that_would_not_help(explained):
    """Source: Amazon EC2 G6f specifications; aws/karpenter-provider-aws 1.14,
    website/content/en/docs/reference/instance-types.md"""
    answer = explained("irrelevant-g6f-overlay", "cluster.yaml")
    assert answer.told == [("note", "launched-last", 1)]
    assert answer.replicas("train", "g5.12xlarge") == 1


def test_karpenter_itself_runs_elsewhere(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/controllers/provisioning/provisioner.go
    (validateKarpenterManagedLabelCanExist); aws/karpenter-provider-aws 1.14,
    charts/karpenter/values.yaml"""
    answer = explained("karpenter-own-deployment", "cluster.yaml")
    assert answer.told == [("note", "runs-elsewhere", 41)]
    assert answer.replicas("karpenter", "m5.large") == 0
    assert answer.replicas("web", "m5.large") == 19


def test_kubelet_on_a_v1_pool_has_no_effect(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/apis/crds/karpenter.sh_nodepools.yaml (no kubelet
    field)"""
    answer = explained("kubelet-on-v1-pool", "cluster.yaml", status=1)
    assert answer.told == [("error", "misplaced-field", 12)]
    assert "kubelet" in answer.finding("misplaced-field")["message"]
    assert answer.replicas("web", "m5.large") == 29


def test_without_a_pool_there_is_no_launch_loop(explained):
    """Source: aws/karpenter-provider-aws 1.14, pkg/providers/instancetype/instancetype.go (from
    1.1, discoveredCapacityCache holds a type's real memory after one launch)"""
    answer = explained("launch-loop-without-pool", "cluster.yaml")
    assert answer.told == []
    assert "m5.xlarge" in answer.fitting


def test_limits_in_use_stop_every_launch(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/controllers/provisioning/scheduling/scheduler.go
    (filterByRemainingResources)"""
    answer = explained("limits-reached", "cluster.yaml", status=1)
    assert answer.told == [("error", "limits-reached", 30), ("warning", "limits-reached", 1)]
    assert "cpu" in answer.messages


def test_without_its_node_class_the_disk_is_unknown(explained):
    """Source: aws/karpenter-provider-aws 1.14, pkg/providers/instancetype/types.go
    (ephemeralStorage reads blockDeviceMappings); skuref's design: a value that the input lacks is
    unknown, which is neither absent nor zero"""
    answer = explained("missing-node-class", "cluster.yaml")
    assert answer.told == [("note", "node-class-missing", 1)]
    assert answer.types["m5.large"]["replicas"] is None
    assert answer.selected == ["m5.large", "m5.xlarge"]


def test_every_type_has_a_zone(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/cloudprovider/types.go (an Offering's
    requirements always hold capacity type and zone)"""
    answer = explained("needless-undecided", "cluster.yaml")
    assert answer.told == []
    assert answer.selected == ["m5.large", "m5.xlarge"]
    assert answer.pools[0]["undecided"] == []


def test_a_type_with_negative_allocatable_takes_no_pod(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/utils/resources/resources.go (Fits) and
    pkg/controllers/provisioning/scheduling/scheduler.go (NewScheduler)"""
    answer = explained("negative-allocatable", "cluster.yaml")
    assert answer.told == [("note", "negative-allocatable", 1)]
    assert "t3.nano" in answer.finding("negative-allocatable")["message"]
    assert answer.replicas("ping", "t3.nano") == 0
    assert answer.replicas("ping", "t3.medium") == 17


def test_a_pod_of_a_node_group_runs_elsewhere(explained):
    """Source: Amazon EKS User Guide, managed node groups; kubernetes-sigs/karpenter 1.14,
    pkg/scheduling/requirements.go (Compatible)"""
    answer = explained("node-group-pod", "cluster.yaml")
    assert answer.told == [("note", "runs-elsewhere", 41)]
    assert answer.replicas("dns", "m5.large") == 0
    assert answer.replicas("web", "m5.large") == 19


def test_a_pool_with_no_nodes_left_is_not_chosen(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/controllers/provisioning/scheduling/scheduler.go
    (addToNewNodeClaim)"""
    answer = explained("nodes-limit-zero", "cluster.yaml")
    assert answer.told == [("warning", "limits-reached", 1)]
    assert answer.replicas("web", "c5.xlarge", pool="paused") == 0
    assert answer.replicas("web", "m5.large", pool="general") == 19
    assert answer.chosen == ["general"]


def test_braces_in_json_are_no_placeholder(explained):
    """Source: RFC 8259"""
    answer = explained("one-line-json-braces", "cluster.json")
    assert answer.told == []
    assert answer.replicas("render", "m5.large") == 3


def test_the_later_name_wins_a_tie_of_overlays(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/apis/v1alpha1/nodeoverlay.go (OrderByWeight) and
    pkg/controllers/nodeoverlay/controller.go"""
    answer = explained("overlay-tie", "cluster.yaml", status=1)
    assert answer.told == [("error", "overlay-conflict", 25), ("note", "overlay-gate", 36)]
    assert answer.replicas("signer", "m5.xlarge") == 4
    assert "alpha" in answer.finding("overlay-conflict")["message"]


def test_a_daemon_set_that_fits_no_node_is_named(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/controllers/provisioning/scheduling/scheduler.go
    (buildDaemonOverheadGroups) and nodeclaim.go"""
    answer = explained("oversized-daemonset", "alone.yaml", status=1)
    assert answer.told == [("error", "daemon-set-too-large", 25)]
    assert "log-agent" in answer.finding("daemon-set-too-large")["message"]

    answer = explained("oversized-daemonset", "with-workload.yaml", status=1)
    assert answer.told == [("error", "daemon-set-too-large", 25)]
    assert "no pool can run Deployment" in answer.messages
    assert answer.fitting == []


def test_a_pool_may_have_labels_of_its_own(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/apis/v1/labels.go (IsRestrictedLabel) and
    pkg/controllers/provisioning/scheduling/nodeclaimtemplate.go"""
    answer = explained("own-template-label", "label.yaml")
    assert answer.told == []
    assert answer.replicas("web", "m5.large") == 19

    answer = explained("own-template-label", "requirement.yaml")
    assert answer.told == []
    assert answer.replicas("web", "m5.large") == 19


def test_pod_level_limits_become_requests(explained):
    """Source: kubernetes/kubernetes, pkg/apis/core/v1/defaults.go (defaultPodRequests);
    kubernetes-sigs/karpenter 1.14, pkg/utils/resources/resources.go (Ceiling)"""
    answer = explained("pod-level-limits", "cluster.yaml")
    assert answer.told == []
    assert answer.replicas("web", "m5.xlarge") == 2


def test_a_pod_with_a_restricted_key_is_ignored(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/controllers/provisioning/provisioner.go
    (validateNodeSelectorTerm); pkg/apis/v1/labels.go (RestrictedLabels)"""
    answer = explained("pod-restricted-key", "cluster.yaml", status=1)
    assert answer.told == [("error", "fits-nowhere", 41)]
    assert answer.replicas("picky", "m5.large") == 0
    assert "hostname" in answer.finding("fits-nowhere")["message"]
    assert answer.replicas("web", "m5.large") == 19


def test_a_pool_that_is_not_ready_is_not_chosen(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/controllers/provisioning/provisioner.go
    (NewScheduler)"""
    answer = explained("pool-not-ready", "cluster.yaml", status=1)
    assert answer.told == [("error", "not-ready", 1), ("error", "fits-nowhere", 34)]
    assert answer.chosen == []


def test_removed_apis_are_answered_with_a_note(explained):
    """Source: aws/karpenter-provider-aws 1.14,
    website/content/en/docs/upgrading/upgrade-guide.md"""
    answer = explained("removed-api", "beta.yaml")
    assert answer.told == [("note", "removed-api", 1), ("note", "removed-api", 13)]
    assert "v1beta1" in answer.messages
    assert "m5.large" in answer.selected

    answer = explained("removed-api", "alpha.yaml")
    assert answer.told == [("note", "removed-api", 1), ("note", "removed-api", 11)]
    assert "v1alpha5" in answer.messages
    assert "m5.large" in answer.selected


def test_a_rollout_is_a_workload(explained):
    """Source: Argo Rollouts documentation, Rollout specification"""
    answer = explained("rollout-kind", "cluster.yaml")
    assert answer.told == []
    assert answer.replicas("checkout", "m5.large") == 3


def test_a_static_pool_is_not_chosen(explained):
    """Source: kubernetes-sigs/karpenter 1.14, pkg/controllers/provisioning/provisioner.go
    (NewScheduler drops pools for which IsStatic holds)"""
    answer = explained("static-pool", "cluster.yaml")
    assert answer.told == [("note", "static-pool", 17)]
    assert answer.replicas("web", "c5.xlarge", pool="standing") == 0
    assert answer.replicas("web", "m5.large", pool="general") == 19
    assert answer.chosen == ["general"]


def test_a_windows_pod_needs_a_windows_pool(explained):
    """Source: aws/karpenter-provider-aws 1.14, pkg/providers/instancetype/types.go (getOS)"""
    answer = explained("windows-pod-no-pool", "linux-pool.yaml", status=1)
    assert answer.told == [("error", "fits-nowhere", 25)]
    assert answer.fitting == []
    assert "Windows" in answer.finding("fits-nowhere")["message"]

    answer = explained("windows-pod-no-pool", "alone.yaml")
    assert answer.told == [("note", "fit-unknown", 1)]
    assert "Windows" in answer.finding("fit-unknown")["message"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing.yaml", "missing.yaml: cannot be read: No such file or directory"),
        ("broken.yaml", "broken.yaml:4: not valid YAML"),
        ("template.yaml", "template.yaml:1: This is an unrendered Helm template."),
    ],
)
def test_a_named_file_is_never_skipped(in_fault, name, message):
    in_fault("guard-unreadable-file")
    result = run("explain", "cluster.yaml", name, status=2)
    assert result.stderr.startswith(f"Error: {message}")
    assert result.stdout == ""


def test_free_pod_slots_do_not_keep_groups_apart(in_fault):
    in_fault("similar-free-pods")
    (pair,) = run_json("similar", "nodes.yaml")["pairs"]
    assert (pair["similar"], pair["blockers"]) == (True, [])


def test_an_allow_list_stays_an_allow_list(cached_catalogs):
    names = ["g4dn.2xlarge", "g4dn.4xlarge", "g4dn.8xlarge", "g4dn.xlarge"]
    conditions = ("--where", f"name={','.join(names)}", "--where", "gpu-name=t4")
    text = run("list", *conditions, "--format", "requirements", sources=["bundled:aws"]).stdout
    assert yaml.safe_load(text)["requirements"] == [
        line(AWS + "gpu-name", "In", "t4"),
        line(TYPE, "In", *names),
    ]


def test_a_short_key_means_its_label_on_both_clouds(cached_catalogs):
    names = run("list", "--where", "gpu-name=t4,T4", "--format", "names").stdout.split()
    sizes = ("xlarge", "2xlarge", "4xlarge", "8xlarge", "12xlarge", "16xlarge", "metal")
    assert names == [
        *(f"g4dn.{size}" for size in sizes),
        *(f"Standard_NC{cpus}as_T4_v3" for cpus in (4, 8, 16, 64)),
    ]


def test_azure_disk_size_is_the_resource_volume(reference, cached_catalogs):
    conditions = ("--where", "disk-size>100", "--where", "name=Standard_D4ds_v5,Standard_D4s_v5")
    source = reference / "azure/skus-westus-2024-10.json"
    assert (
        run("list", *conditions, "--format=names", sources=[source]).stdout == "Standard_D4ds_v5\n"
    )


def test_types_added_or_removed_are_a_difference(cached_catalogs):
    result = run("diff", "bundled:aws", "bundled:azure", "--exit-code", status=1)
    assert result.stdout.startswith("1,163 types added, 1,434 removed, 0 values changed.")
    assert run("diff", "bundled:aws", "bundled:aws", "--exit-code").stdout == "No changes.\n"
