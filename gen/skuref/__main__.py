"""`python -m skuref`."""

from skuref.cli import main

main(prog_name="skuref")
