"""The Python-Markdown extension `skuref.markdown`: figures and blocks in any page."""

from skuref.markdown.extension import SkurefExtension, makeExtension

__all__ = ["SkurefExtension", "makeExtension"]
