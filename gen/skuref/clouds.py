"""The clouds that skuref knows. A new one is registered here and nowhere else."""

from functools import cache
from typing import Any

from skuref.aws import AWS
from skuref.azure import AZURE
from skuref.cloud import Cloud
from skuref.glossary import Term

CLOUDS: dict[str, Cloud[Any, Any]] = {AWS.id: AWS, AZURE.id: AZURE}


@cache
def label_keys() -> dict[str, Term]:
    """Every label key that any cloud's glossary explains."""
    return {key: term for cloud in CLOUDS.values() for key, term in cloud.glossary.items()}
