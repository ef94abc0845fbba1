"""Terraform and OpenTofu.

`plans` reads what `terraform show -json` prints. `modules` has tfparse evaluate `.tf` files, once
`rewriting` has prepared them. Both give `resources`, which become objects and Helm releases.
"""

import importlib.util


def is_installed() -> bool:
    """Whether the `terraform` extra is there. Without it `syntax` cannot be imported."""
    return all(map(importlib.util.find_spec, ("tfparse", "tree_sitter", "tree_sitter_hcl")))
