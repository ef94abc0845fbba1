"""The fields of EKS's Terraform, eksctl files and ConfigMaps that are modelled, or are harmless."""

from skuref.base.documents import Field
from skuref.base.documents.declared_fields import DeclaredFields
from skuref.reference.node_models.shared.arguments import IN_ANY_BLOCK, UnreadArgument

USER_DATA = (
    *("bootstrap_extra_args", "pre_bootstrap_user_data", "post_bootstrap_user_data"),
    *("cloudinit_pre_nodeadm", "cloudinit_post_nodeadm"),
)
DEFAULTS = {"ip_family": "ipv4", "cluster_ip_family": "ipv4", "platform": "linux"}
"""The value at which an argument that is not modelled changes nothing."""

_OF_ACCESS = """
    *tags tags_all tag_specifications *iam_* *security_group* *subnet_ids vpc_id region partition
    account_id *_arn arn *access_entr* key_name remote_access
"""
_OF_INSTANCES = """
    ebs_optimized disable_api_* kernel_id ram_disk_id credit_specification maintenance_options
    license_specification* metadata_options *monitoring private_dns_name_options
    instance_initiated_shutdown_behavior hibernation_options
    network_interfaces.associate_* network_interfaces.delete_on_termination
    network_interfaces.description network_interfaces.device_index
    network_interfaces.security_groups network_interfaces.subnet_id
    placement.group_name placement_group placement_group_strategy create_placement_group
    capacity_reservation_specification.capacity_reservation_preference
"""

CLUSTER = DeclaredFields(
    modelled="skuref_* name compute_config",
    harmless=f"""
        {IN_ANY_BLOCK} {_OF_ACCESS} vpc_config access_config encryption_config upgrade_policy
        enabled_cluster_log_types bootstrap_self_managed_addons force_update_version
        deletion_protection storage_config zonal_shift_config control_plane_scaling_config
        kubernetes_network_config.service_* kubernetes_network_config.elastic_load_balancing
        certificate_authority cluster_id created_at endpoint identity platform_version status
    """,
)
NODE_GROUP = DeclaredFields(
    modelled="""
        skuref_* cluster_name node_group_name* ami_type capacity_type disk_size instance_types
        labels taint scaling_config launch_template
    """,
    harmless=f"""
        {IN_ANY_BLOCK} {_OF_ACCESS} release_version force_update_version update_config
        node_repair_config resources status
    """,
)
LAUNCH_TEMPLATE = DeclaredFields(
    modelled="instance_type block_device_mappings",
    harmless=f"""
        {IN_ANY_BLOCK} {_OF_ACCESS} {_OF_INSTANCES} name name_prefix description *default_version
        latest_version
    """,
)
MODULE = DeclaredFields(
    modelled="""
        skuref_* create name cluster_name *compute_config *managed_node_group* addons cluster_addons
        fargate_profiles
    """,
    harmless=f"""
        {IN_ANY_BLOCK} {_OF_ACCESS} *_version *_timeouts *log_types *cloudwatch_log_group* *kms_key*
        *encryption_* *endpoint_p* *service_ipv?_cidr *upgrade_policy *zonal_shift_config
        *identity_providers *aws_auth* *oidc* openid_connect_audiences enable_irsa prefix_separator
        authentication_mode enable_cluster_creator_admin_permissions deletion_protection
        control_plane_scaling_config dataplane_wait_duration bootstrap_self_managed_addons
        fargate_profile_defaults enable_efa_support putin_khuylo
    """,
)
_OF_ANY_GROUP = f"""
    skuref_* create name use_name_prefix cluster_name ami_type ami_id desired_size max_size
    block_device_mappings {" ".join(USER_DATA)}
"""
_HARMLESS_IN_ANY_GROUP = f"""
    {IN_ANY_BLOCK} {_OF_ACCESS} {_OF_INSTANCES} *_version min_size cluster_endpoint
    cluster_auth_base64 cluster_service_* enable_bootstrap_user_data create_launch_template
    launch_template_name launch_template_use_name_prefix launch_template_description
    create_schedule enable_efa_only efa_indices
"""
MANAGED_GROUP = DeclaredFields(
    modelled=f"""
        {_OF_ANY_GROUP} instance_types capacity_type labels taints disk_size
        use_custom_launch_template
    """,
    # The module takes its groups as free maps, and ignores the last line's keys in them.
    harmless=f"""
        {_HARMLESS_IN_ANY_GROUP} update_config node_repair_config
        description node_group_name
    """,
)
SELF_MANAGED_GROUP = DeclaredFields(
    modelled=f"""
        {_OF_ANY_GROUP} instance_type instance_market_options use_mixed_instances_policy
        create_autoscaling_group
    """,
    harmless=f"""
        {_HARMLESS_IN_ANY_GROUP} additional_cluster_dns_ips ignore_failed_scaling_activities context
        capacity_rebalance default_* protect_from_scale_in health_check_* force_delete*
        termination_policies suspended_processes max_instance_lifetime *metrics* *_timeout
        initial_lifecycle_hooks instance_maintenance_policy instance_refresh *_elb_capacity
        target_group_arns
    """,
)

CLUSTER_CONFIG = DeclaredFields(
    modelled="managedNodeGroups nodeGroups fargateProfiles autoModeConfig vpc.id vpc.cidr",
    harmless="""
        apiVersion kind metadata cloudWatch gitops identityProviders accessConfig.accessEntries
        upgradePolicy zonalShiftConfig deletionProtection
        iam.serviceAccounts iam.podIdentityAssociations
    """,
)
"""The fields of an eksctl file whose edits a review evaluates, or that nodes do not need."""
AWS_AUTH = DeclaredFields(
    modelled="", harmless="apiVersion kind metadata data.mapUsers data.mapAccounts"
)
"""Likewise for the ConfigMap by which EKS lets a node join."""
VPC_CNI = DeclaredFields(modelled="", harmless="apiVersion kind metadata")
"""Likewise for the ConfigMap by which pods get addresses."""


def fargate_profile(profile: Field) -> UnreadArgument:
    """A profile of eksctl's or of the module's, with the namespaces that it selects."""
    selectors = profile["selectors"].listed()
    namespaces = tuple(selector["namespace"].known_text("*") for selector in selectors)
    return UnreadArgument(profile, "runs pods on Fargate, which is not modelled", namespaces)
