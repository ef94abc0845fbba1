"""A type's own page.

There are thousands of these, made mostly of the same rows and subtractions. Each such part is
rendered once and reused, which is what keeps the build fast.
"""

from collections.abc import Iterable, Mapping
from functools import cache, partial
from html import escape
from operator import attrgetter

from markupsafe import Markup

from skuref.catalog import Catalog, Working
from skuref.cluster.similarity import compatible_types
from skuref.corrections.predicates import fact_types
from skuref.model import Correction, InstanceType
from skuref.pages import type_parts
from skuref.pages.relatives import Relatives
from skuref.pages.rendering import Renderer
from skuref.pages.type_parts import NONE, SUBTRACTED, headline
from skuref.tables.exported import encode

_COMPATIBLE_SHOWN = 24
_VALUES_SHOWN = 4


class TypePages:
    def __init__(
        self,
        catalog: Catalog,
        renderer: Renderer,
        relatives: Relatives,
        changes: Mapping[str, list[str]],
        pools: Mapping[str, list[tuple[str, bool]]] | None,
    ) -> None:
        """`pools` names, for each type, the pools that select it and whether they surely do."""
        self._catalog, self._renderer, self._relatives = catalog, renderer, relatives
        self._changes, self._pools = changes, pools
        self._compatible = compatible_types(t for t in catalog.types if t.launchable is not False)
        urls, part = renderer.urls, renderer.part
        self._root = root = urls.root("cloud/type")
        self._fact_names = {
            name: [fact for fact in fact_types(cloud.facts_type) if fact != "name"]
            for name, cloud in catalog.clouds.items()
        }
        self._corrections: dict[bytes, Markup] = {}
        self._sizes_head = renderer.render("parts/sizes-head")
        self._source = part("source", lambda source: {"source": source})
        self._stats = part("stats", type_parts.stats)
        self._ledger = part("ledger", type_parts.ledger)
        self._resource = part("resource-row", type_parts.resource_row)
        self._fact = part("fact-row", lambda name, value: {"name": name, "value": str(value)})
        self._offering = part("offering-row", lambda offering: {"offering": offering})
        self._unknown = part("unknown", partial(type_parts.unknown, catalog))
        label_link = cache(lambda key: Markup(root + urls.label(key)))
        self._label = part(
            "label-row",
            lambda key, *rest: {
                "key": key,
                "link": label_link(key),
                "cells": type_parts.label_cells(*rest),
            },
        )
        self._link = cache(lambda name: f'<a href="{root}{urls.type(name)}">{escape(name)}</a>')
        self._size_row = cache(self._sizes)

    def render(self, each: InstanceType) -> Markup:
        working, member = self._catalog.working(each.name), self._catalog.member(each.name)
        stock, corrected = working.karpenter.ledgers, working.corrected.ledgers
        relabelled = each.karpenter.labels != each.corrected.labels
        compatible = self._compatible.get(each.name, [each.name])
        listed = [name for name in compatible[: _COMPATIBLE_SHOWN + 1] if name != each.name]
        elsewhere = {
            f"Nearest on {cloud.title}": self._relatives.nearest(each, name)
            for name, cloud in self._catalog.clouds.items()
            if name != each.cloud
        }
        alternatives = {"Neighbouring sizes": self._relatives.neighbours(each), **elsewhere}
        facts = self._fact_names[each.cloud]
        return self._renderer.render(
            "type",
            root=self._root,
            type=each,
            cloud=member.cloud,
            source=self._source(member.source),
            configuration=self._catalog.profiles[each.cloud].description,
            stats=self._stats(headline(stock), headline(corrected)),
            changes=self._changes.get(each.name),
            pools=None if self._pools is None else self._pools.get(each.name, []),
            corrections=_join(
                [self._correction(c) for c in each.corrections if c.kind != "addition"]
            ),
            additions=_join(
                [self._correction(c) for c in each.corrections if c.kind == "addition"]
            ),
            ledgers=_join(
                [self._ledger(name, stock[name], corrected[name]) for name in SUBTRACTED]
            ),
            resource_rows=self._resource_rows(working),
            relabelled=relabelled,
            label_rows=self._label_rows(each, relabelled),
            unknown=self._unknown(each.cloud, each.unknown),
            offering_rows=_join(map(self._offering, each.offerings or ())),
            alternatives=[
                (title, _join([self._size_row(other.name, other is each) for other in types]))
                for title, types in alternatives.items()
                if types
            ],
            sizes_head=self._sizes_head,
            comparison=self._renderer.urls.compare(
                each.name, *(other.name for types in elsewhere.values() for other in types)
            ),
            compatible=Markup(" ".join(map(self._link, listed))),
            compatible_count=len(compatible) - 1,
            compatible_hidden=len(compatible) - 1 - len(listed),
            fact_rows=_join(map(self._fact, facts, attrgetter(*facts)(member.ruling.reported))),
        )

    def _sizes(self, name: str, is_this: bool) -> str:
        cells = headline(self._catalog.working(name).corrected.ledgers).cells
        if is_this:
            return f'<tr class="sk-this"><th scope="row">{escape(name)}</th>{cells}</tr>'
        return f'<tr><th scope="row">{self._link(name)}</th>{cells}</tr>'

    def _resource_rows(self, working: Working) -> Markup:
        stock, corrected = working.karpenter.ledgers, working.corrected.ledgers
        assumed = working.type.assumed
        return _join(
            self._resource(name, stock.get(name, NONE), corrected.get(name, NONE), name in assumed)
            for name in {**stock, **corrected}
        )

    def _label_rows(self, each: InstanceType, relabelled: bool) -> Markup:
        stock = _brief(each.karpenter.labels)
        corrected = _brief(each.corrected.labels) if relabelled else stock
        row, assumed = self._label, each.assumed
        return _join(
            [
                row(key, stock.get(key), corrected.get(key), key in assumed, relabelled)
                for key in (sorted(stock | corrected) if relabelled else stock)
            ]
        )

    def _correction(self, correction: Correction) -> Markup:
        key = encode(correction)
        if key not in self._corrections:
            self._corrections[key] = self._renderer.render(
                "parts/correction", root=self._root, correction=correction
            )
        return self._corrections[key]


def _join(parts: Iterable[str]) -> Markup:
    return Markup("".join(parts))


def _brief(labels: Mapping[str, tuple[str, ...]]) -> dict[str, type_parts.Values]:
    """Long lists of places are counted here, and spelled out under the offerings."""
    return {key: len(v) if len(v) > _VALUES_SHOWN else v for key, v in labels.items()}
