"""Finding the configuration of the provider that a resource is made with."""

import re
from collections.abc import Mapping

from skuref.cluster.repository.terraform.resources import Resource, module_of
from skuref.cluster.repository.terraform.syntax import HclBlock

_PASSED = re.compile(r"([\w.-]+)\s*[=:]\s*([\w.-]+)")


def provider_of(
    resource: Resource, blocks: Mapping[str, HclBlock], providers: Mapping[str, Resource]
) -> Resource | None:
    """The provider block that `provider`, `providers` or inheritance gives a resource.

    `blocks` are by the address of each instance, and `providers` by module, name and alias.
    """
    default = resource.type.partition("//")[0].rpartition("/")[2].partition("_")[0]
    address = resource.instance
    name = blocks[address].argument("provider") or default
    while address in blocks:
        name = dict(_PASSED.findall(blocks[address].argument("providers"))).get(name, name)
        module = module_of(address)
        if provider := providers.get(module + name):
            return provider
        address = module.removesuffix(".")
    return None
