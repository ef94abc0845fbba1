"""skuref: the corrected instance-type reference for Kubernetes on three clouds.

The names below are the public Python API. Every submodule is private and may change.

    >>> import skuref
    >>> catalog = skuref.load_catalog(["bundled:aws"])
    >>> str(catalog.find("c6gd.16xlarge").karpenter.allocatable["memory"])
    '112720Mi'
"""

from skuref.catalog import Catalog, load_catalog
from skuref.core.errors import InputError
from skuref.core.instance_type import InstanceType, View
from skuref.core.quantity import Quantity
from skuref.core.version import VERSION as __version__  # noqa: N811

__all__ = [
    "Catalog",
    "InputError",
    "InstanceType",
    "Quantity",
    "View",
    "__version__",
    "load_catalog",
]
