"""The MkDocs plugin: it adds the reference's pages to a site, in our theme or in any other."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import msgspec
from jinja2 import Environment, TemplateError
from markupsafe import Markup
from mkdocs.config.base import LegacyConfig, ValidationError
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils import write_file
from mkdocs.utils.templates import TemplateContext

from skuref.base.core.errors import InputError, SkurefError
from skuref.base.core.garbage import collector_paused
from skuref.base.core.wording import folded
from skuref.base.documents import write_atomically
from skuref.publish.plugin import quoting
from skuref.publish.plugin.generated import FinishedPage
from skuref.publish.plugin.serving import Rebuilder, log
from skuref.publish.project.config import Config, read_config
from skuref.publish.project.missing_releases import missing_releases
from skuref.publish.project.project import Project
from skuref.publish.quoting import extension, hosts
from skuref.publish.quoting.extension import SkurefExtension
from skuref.publish.quoting.hosts import strict_log
from skuref.publish.quoting.quoter import AddressOf, Quoter
from skuref.publish.site import MARKER, PROSE, SCHEMAS, TEMPLATES, search_index, stylesheet
from skuref.publish.site.history_pages import FEED
from skuref.publish.site.links import LinkChecker
from skuref.publish.site.rendering import Unindented, flatten_globals, located
from skuref.publish.site.site import Site
from skuref.reference.catalog.loading import unused_settings

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

THEME = "skuref"
ASSETS = "assets/skuref/"
SEARCH_INDEX = "search.json"
_FEED_LINK = '<link rel="alternate" type="application/atom+xml" title="What changed" href="{}">'
_OVERVIEW = re.compile(r"<!--\s*skuref:overview\s*-->")

COMMAND_LINE: ContextVar[Config | None] = ContextVar("command_line", default=None)
"""The options of `skuref build` or `skuref serve`. They hold through every rebuild."""


class SkurefPlugin(BasePlugin[LegacyConfig]):  # type: ignore[no-untyped-call]
    """Adds the reference's pages and data files to a MkDocs site."""

    def __init__(self) -> None:
        self._during_build = ExitStack()
        self._rebuilder: Rebuilder | None = None
        """Set once the site is being served."""

    def on_startup(self, *, command: str, dirty: bool) -> None:
        """With this hook, MkDocs keeps one instance through every rebuild."""

    def on_shutdown(self) -> None:
        """Stop watching."""
        if self._rebuilder:
            self._rebuilder.stop()
            self._rebuilder = None

    def load_config(self, options: dict[str, Any], config_file_path: str | None = None) -> Any:
        """Read the keys as every command does. MkDocs would only warn of an unknown one."""
        try:
            self._keys = read_config(options)
        except InputError as error:
            raise ValidationError(str(error)) from None
        self._folder = Path(config_file_path or "_").absolute().parent
        if (command_line := COMMAND_LINE.get()) is not None:
            self._keys, self._folder = self._keys.overridden_by(command_line), Path.cwd()
        return super().load_config({}, config_file_path)

    def on_build_error(self, *, error: Exception) -> None:
        """Undo what was set up for the build."""
        self._during_build.close()

    @event_priority(100)
    def _choose_site_dir(self, config: MkDocsConfig) -> None:
        """Before any other plugin looks at it."""
        if self._rebuilder:
            config.site_dir = self._rebuilder.site_dir

    @event_priority(-100)
    def _read_inputs(self, config: MkDocsConfig) -> None:
        """After other plugins have set the form of URLs, and before MkDocs empties the folder."""
        self._during_build.enter_context(collector_paused())
        self._own_theme = config.theme.name == THEME
        self._prefix = self._keys.path
        self._overrides = [Path(config.theme.custom_dir)] if config.theme.custom_dir else []
        # Another theme may index every page, and a user's template may fail on any.
        may_defer = self._own_theme and not self._overrides
        self._deferred = self._rebuilder.deferred if self._rebuilder and may_defer else None
        self._prose: list[search_index.Hit] = []
        if self._own_theme:
            config.theme.dirs.insert(len(self._overrides), str(TEMPLATES / "theme"))
        with _as_plugin_errors():
            self._site = self._read(config)
        others = (other for other in config.markdown_extensions if other != extension.NAME)
        config.markdown_extensions = [*others, SkurefExtension(self._quoter_for)]  # type: ignore[list-item]

    on_config = CombinedEvent(_choose_site_dir, _read_inputs)

    def _read(self, config: MkDocsConfig) -> Site:
        project = Project.of(self._keys, self._folder)
        catalog = project.catalog
        for warning in folded(
            (
                *self._keys.unmatched(self._folder),
                *catalog.warnings,
                *unused_settings(catalog, for_site=True),
            )
        ):
            log.warning("Warning: %s", warning)
        for missing in missing_releases(self._keys, self._folder, project.history):
            is_preview = missing.are_downloads and not config.site_url
            if is_preview:
                log.warning("Warning: %s", missing)
            else:
                strict_log.warning("%s", missing)
        self._quoter = Quoter(project, self._overrides)
        with_pages = quoting.types_with_pages(project, self._quoter, Path(config.docs_dir))
        site = Site(project, self._overrides, config.use_directory_urls, with_pages)
        if errors := [str(error) for cluster in project.clusters for error in cluster.errors]:
            raise InputError("\n".join(dict.fromkeys(errors)))
        return site

    def _quoter_for(self, page: hosts.Page) -> tuple[Quoter, AddressOf]:
        file = page.file
        top = "../" * file.url.removeprefix("./").count("/") if file else ""
        return self._quoter, quoting.addresses_in(self._site, top + self._prefix)

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        """Add the generated pages, the guides, the assets and the data files."""
        users_files = {file.dest_uri.lower(): file for file in files}

        def generate(uri: str, content: str | bytes) -> File:
            return File.generated(config, uri, content=content, inclusion=InclusionLevel.NOT_IN_NAV)

        def add(file: File) -> None:
            if rival := users_files.get(file.dest_uri.lower()):
                problem = f"{rival.src_uri} clashes with a generated file. Set the plugin's `path`."
                raise PluginError(problem)
            files.append(file)

        for generated in self._site.pages():
            file = generate(f"{self._prefix}{generated.path}.md", "")
            add(file)
            FinishedPage(generated, file, config)
        for file in self._data_files(config):
            add(file)
        # mike adds the version to the site's URL, with no slash after it.
        address = f"{config.site_url.rstrip('/')}/{quote(self._prefix)}" if config.site_url else ""
        if feed := self._site.feed(config.site_name, address):
            add(generate(self._prefix + FEED, feed))
        self._search_index = generate(self._prefix + SEARCH_INDEX, b"")
        add(self._search_index)

        for uri, content in self._shipped_files():
            file = generate(uri, content)
            if file.dest_uri.lower() not in users_files:  # The user's own stands in for it.
                files.append(file)
        self._links = LinkChecker(file.dest_uri for file in files)

    def _data_files(self, config: MkDocsConfig) -> Iterator[File]:
        """Each is written to a folder, so that a build need not keep it in memory."""
        folder = config.site_dir
        if not self._deferred:
            folder = self._during_build.enter_context(TemporaryDirectory(prefix="skuref-data-"))
        for name, make in self._site.data_files():
            uri = self._prefix + name
            path = str(Path(folder, uri))
            write = partial(_write_made, make, path)
            if self._deferred:
                self._deferred.add(uri, write)
            else:
                write()
            yield File.generated(
                config, uri, abs_src_path=path, inclusion=InclusionLevel.NOT_IN_NAV
            )

    def _shipped_files(self) -> Iterator[tuple[str, bytes]]:
        yield ASSETS + stylesheet.NAME, stylesheet.content()
        prefixes = {
            PROSE: self._prefix,
            SCHEMAS: f"{self._prefix}schemas/",
            TEMPLATES / "assets": ASSETS,
        }
        left_out = self._site.needless_guides()
        for folder, prefix in prefixes.items():
            for path in sorted(entry for entry in folder.rglob("*") if entry.is_file()):
                if path not in left_out:
                    uri = prefix + path.relative_to(folder).as_posix()
                    yield uri, quoting.shipped_content(path, self._quoter)

    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        """Keep the navigation for the pages that are written later."""
        self._nav = nav

    def on_page_content(
        self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files
    ) -> str:
        """Index a page of prose, and put in the overview where it asks for one."""
        if isinstance(page, FinishedPage):
            return html
        if self._own_theme or page.file.src_uri.startswith(self._prefix):
            url = "../" * self._prefix.count("/") + page.url
            self._prose += search_index.prose_hits(str(page.title), url, html)
        if not _OVERVIEW.search(html):
            return html
        with _as_plugin_errors():
            overview = str(self._site.overview(self._top(page) + self._prefix))
            if page.file.generated_by != THEME:  # A page of ours gets its frame as a whole.
                overview = self._dressed(overview, page)
        return _OVERVIEW.sub(lambda _: overview, html)

    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        """Finish the search index, now that the prose is read, and give our theme what it needs."""
        self._search_index.content_bytes = msgspec.json.encode([*self._site.hits(), *self._prose])
        pages = (
            file.page for file in files.documentation_pages(inclusion=InclusionLevel.is_included)
        )
        prose = [page for page in pages if page and page.url and not isinstance(page, FinishedPage)]
        guide = [
            (page.url, escape(Markup(page.title).striptags()))
            for page in prose
            if not page.is_homepage
        ]
        version = os.environ.get("MIKE_DOCS_VERSION", "")
        env.globals["skuref"] = SimpleNamespace(
            site=self._site,
            name=escape(config.site_name),
            home="" if config.use_directory_urls else "index.html",
            prefix=self._prefix,
            assets=ASSETS,
            prose=guide,
            version=escape(version),
            # mike adds the version to the site's URL only if there is one.
            unnamed_folder=f"{quote(version)}/" if version and not config.site_url else "",
        )
        if self._own_theme:
            env.add_extension(Unindented)
            with _as_plugin_errors():
                flatten_globals(env.get_template("main.html"))
        if self._deferred:
            self._deferred.take_out_of_build(files, config, self._nav, env)

    @event_priority(-100)
    def on_page_context(
        self, context: TemplateContext, /, *, page: Page, config: MkDocsConfig, nav: Navigation
    ) -> None:
        """The content comes last, so that a theme's search indexes only the title."""
        if isinstance(page, FinishedPage):
            with _as_plugin_errors():
                page.content = self._dressed(page.generated.content(), page)
            if self._overrides:  # The links of our own templates are checked by our tests.
                uri = page.file.dest_uri
                for link in self._links.broken(uri, page.content):
                    strict_log.warning("The page %s links to %s, which does not exist.", uri, link)
        elif page.file.generated_by == THEME:  # one of our guides
            page.content = self._dressed(page.content or "", page)

    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        """Free a page's content once it is rendered, and name the feed in another theme's head."""
        if isinstance(page, FinishedPage):
            page.content = ""
        if self._own_theme or not self._site.has_feed:
            return output
        link = _FEED_LINK.format(self._top(page) + quote(self._prefix + FEED))
        return output.replace("</head>", f"{link}</head>", 1)

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        """Mark the folder as ours."""
        sitemap = Path(config.site_dir, "sitemap.xml")
        if self._own_theme and sitemap.exists():  # MkDocs' copy differs by day and by Python.
            write_atomically(sitemap.with_suffix(".xml.gz"), sitemap.read_bytes())
        Path(config.site_dir, MARKER).write_text("skuref built this folder, and may replace it.\n")
        self._during_build.close()

    def on_serve(
        self, server: "LiveReloadServer", /, *, config: MkDocsConfig, builder: Callable[..., Any]
    ) -> None:
        """Watch every input and template."""
        built_in = (cloud.folder / "rules.yaml" for cloud in self._site.catalog.clouds.values())
        for path in (*self._overrides, TEMPLATES, *built_in):
            if path.exists():
                server.watch(str(path))
        self._rebuilder = Rebuilder(server, lambda: self._keys.fingerprint(self._folder))

    def _top(self, page: Page) -> str:
        return "../" * page.url.count("/")

    def _dressed(self, content: str, page: Page) -> str:
        if self._own_theme:
            return str(content)
        return str(self._site.framed(content, self._top(page), self._prefix, ASSETS))


def _write_made(make: Callable[[], bytes], path: str) -> None:
    write_file(make(), path)


@contextmanager
def _as_plugin_errors() -> Iterator[None]:
    try:
        yield
    except SkurefError as error:
        raise PluginError(str(error)) from error
    except TemplateError as error:
        cause = located(error)
        raise PluginError(str(cause)) from cause
