"""Sources, rules and real nodes in; instance types out, for any profile.

facts ------------------> compute(profile) -------------------> karpenter view
facts --> fact rules ---> compute(profile) --> label rules ---> corrected view
"""

from skuref.catalog.catalog import Catalog, Working
from skuref.catalog.loading import Inputs, assemble, load_catalog
from skuref.catalog.members import RuleReport

__all__ = ["Catalog", "Inputs", "RuleReport", "Working", "assemble", "load_catalog"]
