"""Terraform that may make a cluster's nodes, and that is named but not read."""

import re

from msgspec.structs import replace

from skuref.base.documents import Document, Field
from skuref.cluster.repository.contents import Unread
from skuref.cluster.repository.terraform import resources

SHOW_NODES = "To see its nodes, pass the output of `kubectl get nodes,pods -A -o json`"
SHOW_PLAN = "Pass the output of `terraform show -json`"

_MAKES_NODES = re.compile(
    r"\w+_((node|agent|machine|worker)_?(pool|group|template)s?|fargate_profile|cluster)(_v\d)?"
    r"|spotinst_ocean_(aws|aks|gke)\w*|kops_instance_group"
)
"""Any provider's clusters and pools, unless they are of another service."""
_OTHER_SERVICES = frozenset(
    """
    vpc vpcs vnet network networks networking virtualnetwork subnet subnets nat vpn peering gateway
    router firewall waf wafs wafv2 security networksecuritygroup endpoint endpoints privateendpoint
    publicipaddress address alb elb nlb lb loadbalancer apigateway applicationgateway cloudfront cdn
    dns route53 privatednszone acm certificate website bastion
    kms key keyvault vault secret secrets ssm cloudhsm cognito policy account accounts project
    organization folder resourcegroup managedidentity authorization guardduty cloudtrail budget
    s3 bucket storage efs fsx ebs filestore backup ecr registry containerregistry
    rds aurora db database sql mysql postgres postgresql dbforpostgresql dbformysql alloydb spanner
    dynamodb docdb documentdb cosmosdb neptune redshift dsql dax memorydb elasticache redis cache
    memorystore bigtable bigquery opensearch elasticsearch mongodbatlas cockroach clickhouse kusto
    sqs sns ses eventbridge eventhub servicebus pubsub msk kafka mq kinesis
    lambda function functions ecs batch emr dataproc databricks hdinsight fabric cognitiveservices
    cloudwatch log logging monitoring alarm alarms insights operationalinsights datadog sentinel
    notify notifier slack label labels naming tags regions tfe
    """.split()  # noqa: SIM905
)
"""Words that name what runs no Kubernetes pods."""
_MAKES_MACHINES = re.compile(
    r"aws(cc)?_(autoscaling_(auto_scaling_)?group|ec2_fleet|spot_fleet_request)"
    r"|azurerm_(\w+_)?virtual_machine_scale_set|google_compute_(region_)?instance_group_manager"
    r"|spotinst_elastigroup_\w+|.*(/autoscaling/aws|/mig|autoscale-group/aws|vmss.*|scaleset.*)"
)
"""Groups of machines, which may serve any purpose."""
_MAKES_ANYTHING = re.compile(
    r"aws_instance|azurerm_(linux|windows)_virtual_machine|google_compute_instance|null_resource"
    r"|terraform_data|.*(/ec2-instance/aws|/(container-)?vm/google.*|virtual-?machine/azurerm)"
)
_PASSES_A_TEMPLATE = re.compile(
    r"azapi_(update_)?resource|azurerm_\w*template_deployment|aws_cloudformation_stack(_set)?"
    r"|aws_cloudcontrolapi_resource"
)
_NAMES_A_TYPE = re.compile(r"(?i)\bMicrosoft\.\w+/\w|\bAWS::\w+::")
_JOINS_A_CLUSTER = re.compile(
    r"(?i)managedClusters(/agentPools)?[@\"'\\]|AWS::EKS::(Cluster|Nodegroup|Fargate)"
    r"|eks/bootstrap\.sh|nodeadm|(az aks|container clusters) create|eks create-cluster"
    r"|kubernetes\.io/cluster/|kubeadm|eksctl create (cluster|nodegroup|fargate)"
    r"|create-nodegroup|nodepool add|node-pools create"
)
_KUBERNETES = re.compile(r"(?i)(?<![a-z])(kube|k8s|k3s|rke2|eks|aks|gke|container_cluster|nodeadm)")
_NAMED_FOR_PODS = re.compile(r"(?i)node|worker")
_NOT_FOR_PODS = re.compile(r"(?i)(?<![a-z])(bastion|jump(box|host)?|nat|vpn|ecs)(?![a-z])")
_NOT_KUBERNETES = re.compile(r"google_compute_node_|aws_route53|vsphere_|argocd_")


def makes_nodes(kind: str, address: str, definition: str, surroundings: str) -> bool:
    """Whether a resource or module that is not read may make nodes, by it and the text around."""
    if resources.is_read(kind) or _NOT_KUBERNETES.match(kind):
        return False
    if _MAKES_MACHINES.fullmatch(kind):
        is_near = _KUBERNETES.search(surroundings) or _NAMED_FOR_PODS.search(address)
        is_for_cluster = is_near and not _NOT_FOR_PODS.search(address)
        return bool(is_for_cluster or _JOINS_A_CLUSTER.search(definition))
    if _MAKES_ANYTHING.fullmatch(kind):
        return _JOINS_A_CLUSTER.search(definition) is not None
    if _PASSES_A_TEMPLATE.fullmatch(kind):
        is_harmless = _NAMES_A_TYPE.search(definition) or is_for_other_service(address)
        return bool(_JOINS_A_CLUSTER.search(definition) or not is_harmless)
    return bool(_MAKES_NODES.fullmatch(kind)) and not is_for_other_service(kind)


def is_for_other_service(name: str) -> bool:
    """Whether a name says that a resource or module is for a network, a database or the like."""
    return not _OTHER_SERVICES.isdisjoint(re.split(r"[\W_]+", name.lower()))


def is_for_machines(source: str) -> bool:
    """Whether a module makes plain machines, which `makes_nodes` judges by their arguments."""
    return bool(_MAKES_MACHINES.fullmatch(source) or _MAKES_ANYTHING.fullmatch(source))


def unread_maker(at: Field, address: str) -> Unread:
    """An entry for a resource that may make nodes."""
    reason = f"{address} may create nodes, and skuref does not read it. {SHOW_NODES}"
    unread = Unread.at(at, "not modelled", reason, may_hold_pools=True)
    namespaces = _namespaces(at.value) if "fargate" in address else ()
    return replace(unread, namespaces=namespaces, is_resource=True)


def _namespaces(definition: object) -> tuple[str, ...]:
    """The namespaces that a Fargate profile selects, or none unless all are written out."""
    written = re.findall(r"""\bnamespace'?\s*[=:]\s*(\S+)""", str(definition))
    literals = [re.fullmatch(r"""["']([\w*?-]+)["'][,}\]]*""", value) for value in written]
    return tuple(literal[1] for literal in literals if literal) if all(literals) else ()


def unread_json(document: Document) -> list[Unread]:
    """An entry for a .tf.json file, unless it holds only settings such as a backend."""
    text = document.text
    if not re.search(r'"(resource|module|variable|locals)"\s*:', text):
        return []
    keys = set(re.findall(r'"([\w/.-]+)"', text))
    may_hold_pools = any(resources.is_read(key) or makes_nodes(key, "", "", text) for key in keys)
    reason = f"skuref does not read .tf.json files. {SHOW_PLAN}"
    at = Field(text, document.name)
    return [Unread.at(at, "template", reason, may_hold_pools=may_hold_pools)]
