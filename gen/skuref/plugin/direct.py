"""Generated files that are written straight to the site, past MkDocs' work for each page."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from jinja2 import Template
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.utils import normalize_url

from skuref.site.rendering import blank, stencil
from skuref.site.site import GeneratedPage

_PASSIVE_PLUGINS = frozenset({"skuref", "search", "mike"})
"""They do not change a page."""
_FIELDS = ("title", "canonical", "content")


def can_bypass(config: MkDocsConfig, overrides: Sequence[Path]) -> bool:
    """Whether nothing but our own frame would touch the generated pages."""
    has_own_frame = any((folder / "main.html").exists() for folder in overrides)
    return not has_own_frame and not config.hooks and config.plugins.keys() <= _PASSIVE_PLUGINS


class Frames:
    """Our theme's frame, rendered once for each section and depth, and filled in for each page."""

    def __init__(self, template: Template, config: MkDocsConfig) -> None:
        self._template, self._config = template, config
        self._stencil = cache(self._render)

    def page(self, generated: GeneratedPage, url: str) -> str:
        """A whole page."""
        fill = self._stencil(generated.section, url.count("/"))
        canonical = f"{(self._config.site_url or '').rstrip('/')}/{url}"
        return fill(title=generated.title, canonical=canonical, content=generated.content())

    def _render(self, section: str, depth: int) -> Callable[..., str]:
        config, base = self._config, "/".join([".."] * depth) or "."
        page = SimpleNamespace(
            title=blank("title"),
            canonical_url=blank("canonical") if config.site_url else None,
            content=blank("content"),
            generated=SimpleNamespace(section=section),
            url="_/" * depth,
        )
        extra_css = [normalize_url(path, base=base) for path in config.extra_css]
        html = self._template.render(page=page, base_url=base, config=config, extra_css=extra_css)
        return stencil(html, *_FIELDS)
