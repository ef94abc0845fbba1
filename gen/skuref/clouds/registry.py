"""The clouds that skuref knows, by id. A new one is added to this dict and nowhere else."""

from typing import Any

from skuref.clouds.aws import AWS
from skuref.clouds.azure import AZURE
from skuref.clouds.cloud import Cloud
from skuref.clouds.gcp import GCP

CLOUDS: dict[str, Cloud[Any]] = {AWS.id: AWS, AZURE.id: AZURE, GCP.id: GCP}
