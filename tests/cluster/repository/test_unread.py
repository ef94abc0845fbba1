"""What is not read is named, unless it is shown to be harmless, and spoils nothing else."""

import re

import pytest

from tests.support.commands import run
from tests.support.manifests import resource, workload
from tests.support.repositories import application, flux, pool_of

REMOTE = "github.com/example/store/deploy?ref=v1"


def module(source, *arguments):
    return "\n".join(('module "it" {', f'source = "{source}"', *arguments, "}"))


def causes(answer):
    return [(entry["file"], entry["cause"]) for entry in answer.skipped if entry["cause"]]


@pytest.mark.parametrize(
    "text",
    [
        module("Azure/avm-res-containerservice-managedcluster/azurerm"),
        module("example/vpc-and-eks/aws"),
        module("example/network/azurerm", "default_agent_pool = {}"),
        module("git::https://example.com/modules.git//platform?ref=v1", 'vm_size = "a"'),
        module("storage/platform/aws", 'cluster = "a"'),
        'resource "awscc_eks_nodegroup" "it" {}',
        'resource "digitalocean_kubernetes_cluster" "it" {}',
        'resource "azurerm_redhat_openshift_cluster" "it" {}',
        'resource "azapi_resource" "it" { type = "Microsoft.ContainerService/managedClusters@1" }',
        'resource "azapi_resource" "it" { type = var.type }',
        'resource "aws_cloudformation_stack" "it" { template_body = file("a.json") }',
    ],
)
def test_terraform_that_may_make_nodes_is_named_and_may_hold_a_pods_pool(repository, text):
    files = {"main.tf": text, "pool.yaml": pool_of("m5.large"), "app.yaml": workload(cpu="3")}
    assert [file for file, _ in repository.explain(files).unread] == ["main.tf"]


def test_a_module_of_no_known_purpose_is_named_and_excuses_no_pod(repository):
    files = {"main.tf": module("example/extras/aws"), "pool.yaml": pool_of("m5.large")}
    answer = repository.explain(files | {"app.yaml": workload(cpu="3")}, status=1)
    assert causes(answer) == [("main.tf", "remote")]


def test_terraform_for_other_services_leaves_the_answer_complete(repository):
    harmless = [
        module("terraform-aws-modules/vpc/aws", 'tags = { "kubernetes.io/role/elb" = 1 }'),
        module("terraform-aws-modules/iam/aws//modules/iam-role-for-service-accounts-eks"),
        module("terraform-aws-modules/eks/aws//modules/karpenter"),
        module("terraform-aws-modules/eks-pod-identity/aws"),
        module("terraform-aws-modules/rds-aurora/aws"),
        module("terraform-aws-modules/ec2-instance/aws"),
        module("Azure/avm-res-containerregistry-registry/azurerm"),
        module("git@github.com:example/modules.git//S3_log_bucket?ref=v1"),
        'resource "aws_rds_cluster" "it" {}',
        'resource "aws_ecs_cluster" "it" {}',
        'resource "kubernetes_cluster_role" "it" {}',
        'resource "azapi_resource" "it" { type = "Microsoft.Web/sites@1" }',
    ]
    files = {f"{number}/main.tf": text for number, text in enumerate(harmless)}
    assert repository.explain(files | {"pool.yaml": pool_of("m5.large")}).unread == []


@pytest.mark.parametrize(
    ("api", "kind", "is_named"),
    [
        ("eks.aws.upbound.io/v1beta1", "NodeGroup", True),
        ("container.gcp.upbound.io/v1beta1", "NodePool", True),
        ("containerservice.azure.upbound.io/v1beta1", "KubernetesCluster", True),
        ("cluster.x-k8s.io/v1beta1", "MachineDeployment", True),
        ("eks.services.k8s.aws/v1alpha1", "Cluster", True),
        ("container.cnrm.cloud.google.com/v1beta1", "ContainerNodePool", True),
        ("containerservice.azure.com/v1api20240901", "ManagedCluster", True),
        ("kops.k8s.io/v1alpha2", "InstanceGroup", True),
        ("kafka.strimzi.io/v1beta2", "KafkaNodePool", False),
        ("rds.aws.upbound.io/v1beta1", "Cluster", False),
    ],
)
def test_an_operators_object_that_makes_nodes_is_named(repository, api, kind, is_named):
    files = {"it.yaml": resource(api, kind, "it", {}), "pool.yaml": pool_of("m5.large")}
    assert causes(repository.explain(files)) == [("it.yaml", "not modelled")] * is_named


def patch(name, kind="Deployment"):
    return resource("apps/v1", kind, name, {"replicas": 2})


LARGER = resource(
    "karpenter.sh/v1",
    "NodePool",
    "apps",
    {
        "template": {
            "spec": {
                "requirements": [
                    {
                        "key": "node.kubernetes.io/instance-type",
                        "operator": "In",
                        "values": ["m5.xlarge"],
                    }
                ]
            }
        }
    },
)


@pytest.mark.parametrize(
    "edits",
    [
        {"patchesStrategicMerge": ["patch.yaml"]},
        {"patches": [{"path": "patch.yaml"}], "replicas": [{"name": "store", "count": 2}]},
        {
            "patches": [{"path": "patch.yaml"}],
            "configMapGenerator": [{"name": "store", "behavior": "merge", "literals": ["a=b"]}],
        },
    ],
)
@pytest.mark.parametrize(
    "remote",
    [{"resources": [REMOTE]}, {"helmCharts": [{"name": "store", "repo": "https://example.com"}]}],
)
def test_a_patch_for_something_remote_leaves_the_others_applied(repository, edits, remote):
    answer = repository.explain(
        {
            "kustomization.yaml": {"resources": ["store", "pool.yaml"], **edits},
            "store/kustomization.yaml": remote,
            "pool.yaml": pool_of("m5.large"),
            "patch.yaml": [patch("store"), LARGER],
        }
    )
    assert answer.selected == ["m5.xlarge"]
    assert causes(answer) == [("store/kustomization.yaml", "remote")]


def test_a_patch_with_no_object_still_fails_where_nothing_is_remote(repository):
    answer = repository.explain(
        {
            "kustomization.yaml": {"resources": ["pools", REMOTE]},
            "pools/kustomization.yaml": {
                "resources": ["pool.yaml"],
                "patches": [{"path": "patch.yaml"}],
            },
            "pools/pool.yaml": pool_of("m5.large"),
            "pools/patch.yaml": patch("store"),
        }
    )
    assert causes(answer) == [("kustomization.yaml", "failed"), ("kustomization.yaml", "remote")]


def test_a_missing_folder_of_this_repository_is_not_called_remote(repository):
    source = {"kind": "GitRepository", "name": "flux-system"}
    address = "https://example.com/team/infra"
    files = {
        "flux.yaml": flux("Kustomization", "apps", path="./aps", sourceRef=source),
        "source.yaml": flux("GitRepository", "flux-system", url=address),
        "argo.yaml": application("apps", source={"repoURL": address, "path": "aps"}),
        "main.tf": module("./clustr"),
        "other/main.tf": module("../submodule/modules/cluster"),
        "pool.yaml": pool_of("m5.large"),
    }
    assert causes(repository.explain(files)) == [
        ("argo.yaml", "failed"),
        ("flux.yaml", "failed"),
        ("main.tf", "failed"),
        ("other/main.tf", "remote"),
    ]


def test_with_no_pool_the_cloud_of_the_terraform_comes_first(repository):
    files = {"main.tf": module("example/aks/azurerm"), "app.yaml": workload()}
    repository.write(files)
    printed = run("explain", ".", sources=repository.sources).stdout
    assert re.findall(r"On the smallest size that fits \(e\.g\. (Standard_)?", printed) == [
        "Standard_"
    ]


def test_a_scrap_of_json_with_only_its_owners_kind_is_no_manifest(repository):
    scrap = '{"a": 1} "ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet"}], {'
    answer = repository.explain({"pool.yaml": pool_of("m5.large"), "src/test.json": scrap})
    assert (answer.codes, answer.unread) == ([], [])
