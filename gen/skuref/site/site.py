"""Every generated page and data file of one site."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from skuref.catalog import Catalog
from skuref.core.wording import count
from skuref.diff.changes import Diff
from skuref.explain.explanation import Explanation
from skuref.export import tables as exported_tables
from skuref.similarity.flavours import flavours
from skuref.site import changes_page, data_files, labels_page, overviews, pool_pages
from skuref.site.data_files import Hit
from skuref.site.relatives import Relatives
from skuref.site.rendering import Renderer
from skuref.site.type_page import TypePages
from skuref.site.urls import Urls
from skuref.sources.reading import source_name


class GeneratedPage(NamedTuple):
    """A page's place and title, and how to render it."""

    path: str
    title: str
    content: Callable[[], str]
    """Called when the page is written, so that the site is never in memory all at once."""

    @property
    def section(self) -> str:
        """The top folder of its path."""
        return self.path.partition("/")[0]


class Site:
    """The pages and data files for one catalog."""

    def __init__(
        self,
        catalog: Catalog,
        explanation: Explanation | None,
        diff: Diff | None,
        template_folders: list[Path],
        directory_urls: bool,
    ) -> None:
        self.catalog, self._explanation, self._diff = catalog, explanation, diff
        pools = [pool.types.name or "" for pool in explanation.pools] if explanation else []
        self.urls = Urls(catalog.types, pools, directory_urls)
        self._relatives = Relatives(catalog)
        self._labels = labels_page.labels(catalog)
        self._sections = {
            **{f"{name}/index": cloud.title for name, cloud in catalog.clouds.items()},
            "explore": "Explore",
            "compare": "Compare",
            "labels": "Labels",
            "corrections": "Corrections",
            **({"pools/index": "Pools"} if explanation else {}),
            **({"changes": "Changes"} if diff else {}),
        }
        self._renderer = Renderer(
            template_folders,
            self.urls,
            sources=catalog.sources,
            only_region=catalog.settings.common.region,
            clouds=catalog.clouds,
            label_keys={entry.key for section in self._labels.values() for entry in section},
            file_name=source_name,
            configurations={
                catalog.clouds[name].title: configuration.description
                for name, configuration in catalog.configurations.items()
            },
        )
        self.navigation = cache(self._navigation)
        self.provenance = cache(lambda root: self._renderer.render("parts/provenance", root=root))
        self.partial_notice = self._renderer.render("parts/partial")

    def pages(self) -> Iterator[GeneratedPage]:
        """Every generated page."""
        catalog, explanation, diff = self.catalog, self._explanation, self._diff
        for name, cloud in catalog.clouds.items():
            yield self._page(
                f"{name}/index",
                cloud.title,
                "cloud",
                partial(overviews.cloud, catalog, self._relatives, name),
            )
        for key, members in self._relatives.families.items():
            yield self._page(
                self.urls.families[key],
                f"{key[1]} family",
                "family",
                partial(overviews.family, catalog, members),
            )
        by_type = changes_page.changes_by_type(diff) if diff else {}
        type_pages = TypePages(
            catalog,
            self._renderer,
            self._relatives,
            by_type,
            pool_pages.pools_by_type(explanation) if explanation and explanation.pools else None,
        )
        for instance_type in catalog.types:
            yield GeneratedPage(
                self.urls.types[instance_type.name],
                instance_type.name,
                partial(type_pages.render, instance_type),
            )
        yield self._page("explore", "Explore", "explore", dict)
        yield self._page("compare", "Compare", "compare", dict)
        yield self._page(
            "labels", "Labels", "labels", lambda: {"sections": self._labels, "flavours": flavours()}
        )
        yield self._page(
            "corrections", "Corrections", "corrections", lambda: {"reports": catalog.rules.values()}
        )
        if explanation:
            yield self._page(
                "pools/index", "Pools", "pools", partial(pool_pages.pools, explanation)
            )
            for name, path in self.urls.pools.items():
                yield self._page(
                    path, f"Pool {name}", "pool", partial(pool_pages.pool, explanation, name)
                )
        if diff:
            yield self._page(
                "changes", "What changed", "changes", partial(changes_page.changes, diff, by_type)
            )

    def data_files(self) -> Iterator[tuple[str, bytes]]:
        """The name and the bytes of each data file."""
        yield "types.json", exported_tables.to_json(exported_tables.tables_of(self.catalog))
        yield "types.csv", exported_tables.to_csv(self.catalog.types)
        yield "explore.json", data_files.explorer(self.catalog, self.urls)

    def hits(self) -> Iterator[Hit]:
        """Everything generated that search can find."""
        urls, clouds = self.urls, self.catalog.clouds
        for instance_type in self.catalog.types:
            shape = self._relatives.shapes[instance_type.name]
            yield Hit(
                "type",
                instance_type.name,
                urls.type(instance_type.name),
                f"{clouds[instance_type.cloud].title} · "
                f"{shape.cpus:g} vCPUs · {round(shape.gib, 2):g} GiB",
            )
        for (cloud, family), members in self._relatives.families.items():
            yield Hit(
                "family",
                family,
                urls.family(cloud, family),
                f"{clouds[cloud].title} · {count(len(members), 'size')}",
            )
        for entry in (entry for section in self._labels.values() for entry in section):
            yield Hit(
                "label", entry.key, urls.label(entry.key), entry.term.meaning, " ".join(entry.traps)
            )
        for rule in (report.rule for report in self.catalog.rules.values()):
            yield Hit("rule", rule.id, urls.rule(rule.id), rule.title, rule.reason)
        for name in urls.pools:
            yield Hit("pool", name, urls.pool(name))
        for path, title in self._sections.items():
            yield Hit("page", title, urls.page(path))

    def overview(self, root: str) -> Markup:
        """The part of the home page that comes from the data."""
        return self._renderer.render("home", root=root, **overviews.home(self.catalog))

    def framed(self, content: str, root: str, assets: str) -> Markup:
        """Content for another theme, which knows nothing of our navigation, styles or sources."""
        return self._renderer.render(
            "guest",
            content=Markup(content),
            root=root,
            assets=assets,
            navigation=self.navigation(root, ""),
            partial_notice=self.partial_notice,
            provenance=self.provenance(root),
        )

    def _navigation(self, root: str, section: str) -> Markup:
        links = [
            (title, self.urls.page(path), path.partition("/")[0] == section)
            for path, title in self._sections.items()
        ]
        return self._renderer.render("parts/navigation", root=root, links=links)

    def _page(
        self, path: str, title: str, template: str, gather: Callable[[], dict[str, Any]]
    ) -> GeneratedPage:
        return GeneratedPage(
            path,
            title,
            lambda: self._renderer.render(template, root=self.urls.root(path), **gather()),
        )
