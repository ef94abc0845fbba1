"""An estimate of the memory that a guest really sees.

A machine loses a fixed amount plus a share of its nominal memory, and both depend on its class
(hypervisor, processor, accelerators). `scripts/fit_memory.py` makes the coefficients.
"""

import math
from functools import cache
from pathlib import Path

import msgspec

from skuref.quantity import MIB, Quantity


class Loss(msgspec.Struct, frozen=True):
    fixed_mib: int
    share: float

    def leaves(self, nominal_mib: float) -> int:
        return math.floor(nominal_mib * (1 - self.share) - self.fixed_mib)


def estimate(coefficients: Path, machine_class: str, nominal: Quantity) -> Quantity:
    return Quantity.of_mib(max(0, _load(coefficients)[machine_class].leaves(nominal.per(MIB))))


@cache
def _load(path: Path) -> dict[str, Loss]:
    return msgspec.json.decode(path.read_bytes(), type=dict[str, Loss])
