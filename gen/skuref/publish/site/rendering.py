"""Jinja, set up so that all text is escaped and a user's template outranks ours."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from traceback import walk_tb
from typing import Any

import jinja2
from jinja2.ext import Extension
from markupsafe import Markup, escape

from skuref.base.core import keys
from skuref.base.core.errors import InputError
from skuref.base.core.price import money, monthly_money
from skuref.base.core.quantity import MIB, Quantity
from skuref.base.core.wording import count, natural
from skuref.publish.site import TEMPLATES
from skuref.publish.site.urls import Urls, anchor

_UNSEEN_BREAKS = re.compile(r"\n+(?=</?(?:t[dh]|d[dt])\b|</(?:tr|div|p|h3)>)")
"""Line breaks before a cell, or before the end of a block. A browser shows no space there."""


class Unindented(Extension):
    """Leaves out the indentation of our own templates, which would add a fifth to every page."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        """Unindent a template of ours. A user's template stays as it is."""
        is_ours = filename is not None and Path(filename).is_relative_to(TEMPLATES)
        return re.sub(r"(?m)^ +", "", source) if is_ours else source


class Renderer:
    """Renders the templates under `skuref/`."""

    def __init__(self, overrides: Sequence[Path], urls: Urls, **shared: object) -> None:
        self.urls = urls
        self._environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(
                [folder / "skuref" for folder in (*overrides, TEMPLATES)]
            ),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            optimized=False,  # Folding constants takes longer than it saves in one build.
            keep_trailing_newline=True,
            extensions=[Unindented],
        )
        self._environment.globals.update(urls=urls, **shared)
        self._environment.filters.update(
            anchor=anchor,
            code_spans=_code_spans,
            count=count,
            by_name=partial(sorted, key=natural),
            mebibytes=_mebibytes,
            money=money,
            monthly_money=monthly_money,
            number="{:,}".format,
            short_key=keys.short,
        )
        self._template = cache(self._load)
        # A broken template should stop a build before it has written anything.
        for folder in overrides:
            for path in (folder / "skuref").rglob("*.html"):
                self._template(path.relative_to(folder / "skuref").with_suffix("").as_posix())

    def _load(self, name: str) -> jinja2.Template:
        try:
            return flatten_globals(self._environment.get_template(f"{name}.html"))
        except jinja2.TemplateError as error:
            raise located(error) from None

    def render(self, template: str, **context: object) -> Markup:
        """One template as HTML. Raises InputError with the place of a fault."""
        try:
            return Markup(self._template(template).render(context))
        except jinja2.TemplateError as error:
            raise located(error) from None

    def part(self, template: str, gather: Callable[..., dict[str, Any]]) -> Callable[..., Markup]:
        """A piece of HTML that many pages share. It is rendered once for each set of arguments.

        Each of its rows is put on one line.
        """

        def rendered(*arguments: object) -> Markup:
            html = _UNSEEN_BREAKS.sub("", self.render(f"parts/{template}", **gather(*arguments)))
            # One wide character doubles the memory of every page that it is copied into.
            return Markup(html.encode("ascii", "xmlcharrefreplace").decode())

        return cache(rendered)


def _code_spans(text: str) -> Markup:
    """The text as HTML, with whatever stands between backticks as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _mebibytes(amount: Quantity) -> str:
    return f"{max(amount.value // MIB, 0)}Mi"


def flatten_globals(template: jinja2.Template) -> jinja2.Template:
    """Make the globals a dict: copying Jinja's ChainMap outweighs rendering a small template."""
    template.globals = dict(template.globals)
    return template


def located(error: jinja2.TemplateError) -> InputError:
    """A template's error, with its file and line."""
    if isinstance(error, jinja2.TemplateSyntaxError):
        return InputError(error.message or "not a valid template", error.filename, error.lineno)
    places = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
    file, line = next(
        (place for place in reversed(places) if place[0].endswith(".html")), (None, None)
    )
    return InputError(f"{type(error).__name__}: {error}", file, line)
