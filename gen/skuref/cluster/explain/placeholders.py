"""How to supply a value that a placeholder hides."""

from skuref.base.documents import Field
from skuref.cluster.repository.search import TERRAFORM_SUFFIXES


def how_to_supply(at: Field) -> str:
    """A sentence of advice that suits the language of the field's file."""
    if at.file.endswith((*TERRAFORM_SUFFIXES, ".tftpl")):
        return "Pass the .tfvars file that you use, or the output of `terraform show -json`."
    return "Render the file first, with `helm template`, `kustomize build` or `envsubst`."
