"""The MkDocs plugin."""

from skuref.plugin.plugin import SkurefPlugin

__all__ = ["SkurefPlugin"]
