"""Figures and blocks in the pages of a site, and the types that get a page of their own."""

from pathlib import Path
from urllib.parse import urlencode

from skuref.base.core.errors import InputError
from skuref.base.documents.files import read
from skuref.publish.project.project import Project
from skuref.publish.quoting import guides
from skuref.publish.quoting.hosts import strict_log
from skuref.publish.quoting.quoter import AddressOf, Quoter
from skuref.publish.quoting.request import Context
from skuref.publish.quoting.selection import Selection
from skuref.publish.site.site import Site
from skuref.reference.query import conditions

_LIMIT_MIB = 64


def types_with_pages(project: Project, quoter: Quoter, docs: Path) -> set[str] | None:
    """The types that get a page, or None for all. Raises InputError."""
    pages, where = project.config.pages, project.config.where
    if pages == "all" and not where:
        return None
    selection = Selection(project, Context())
    try:
        asked = list(map(selection.condition, where))
    except InputError as error:
        raise InputError(f"In the plugin's key `where`: {error}") from None
    for problem in (problem for text in where for problem in selection.misspelt(text)):
        strict_log.warning("In the plugin's key `where`: %s", problem)
    names = {row.type.name for row in conditions.matching(selection.rows, asked)}
    if pages == "used":
        templates = (template for cluster in project.explanations for template in cluster.pools)
        used = {name for t in templates for name in t.index.names(t.selected.possible)}
        texts = (read(str(path), _LIMIT_MIB).text for path in docs.rglob("*.md") if path.is_file())
        names &= used | quoter.types_in(texts)
    return set() if pages == "none" else names


def shipped_content(path: Path, quoter: Quoter) -> bytes:
    """The content of a file that comes with skuref. A guide is fitted to the project."""
    if path.suffix == ".md":
        return guides.fitted(path.read_text("utf-8"), quoter).encode()
    return path.read_bytes()


def addresses_in(site: Site, root: str) -> AddressOf:
    """A type is linked only to a page that can show it in the same context."""

    def address_of(name: str, context: Context) -> str | None:
        if name not in site.urls.paged_types or not site.shows(name, context.model, context.region):
            return None
        view = context.view if context.view == "karpenter" else ""
        given = {"model": context.model, "view": view, "region": context.region}
        query = urlencode({key: value for key, value in given.items() if value})
        return root + site.urls.type(name) + (f"?{query}" if query else "")

    return address_of
