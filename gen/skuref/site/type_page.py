"""A type's own page.

There are thousands of these, made mostly of the same rows and subtractions. Each such part is
rendered once and reused, which is what keeps the build fast.
"""

from collections.abc import Iterable, Mapping
from functools import cache, partial
from operator import attrgetter
from typing import Any

from markupsafe import Markup

from skuref.catalog import Catalog, ComputedType
from skuref.core.instance_type import Correction, InstanceType
from skuref.corrections.predicates import fact_types
from skuref.export.tables import encode
from skuref.similarity.node_groups import compatible_types
from skuref.site import type_parts
from skuref.site.relatives import Relatives
from skuref.site.rendering import Renderer
from skuref.site.type_parts import NONE, SUBTRACTED, headline

_COMPATIBLE_SHOWN = 24
_VALUES_SHOWN = 4


class TypePages:
    """Renders types' pages from parts that they share."""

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
        self._breakdown = part("ledger", type_parts.subtraction)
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
        self._link = part("type-link", lambda name: {"root": root, "name": name})
        self._size_row = part("size-row", self._sizes)

    def render(self, instance_type: InstanceType) -> Markup:
        """One type's page."""
        computed, member = (
            self._catalog.computed(instance_type.name),
            self._catalog.facts(instance_type.name),
        )
        uncorrected, corrected = computed.karpenter.breakdowns, computed.corrected.breakdowns
        relabelled = instance_type.karpenter.labels != instance_type.corrected.labels
        compatible = self._compatible.get(instance_type.name, [instance_type.name])
        listed = [
            name for name in compatible[: _COMPATIBLE_SHOWN + 1] if name != instance_type.name
        ]
        elsewhere = {
            f"Nearest on {cloud.title}": self._relatives.nearest(instance_type, name)
            for name, cloud in self._catalog.clouds.items()
            if name != instance_type.cloud
        }
        alternatives = {
            "Neighbouring sizes": self._relatives.neighbours(instance_type),
            **elsewhere,
        }
        facts = self._fact_names[instance_type.cloud]
        return self._renderer.render(
            "type",
            root=self._root,
            type=instance_type,
            cloud=member.cloud,
            source=self._source(member.source),
            configuration=self._catalog.configurations[instance_type.cloud].description,
            stats=self._stats(headline(uncorrected), headline(corrected)),
            changes=self._changes.get(instance_type.name),
            pools=None if self._pools is None else self._pools.get(instance_type.name, []),
            corrections=_join(
                [self._correction(c) for c in instance_type.corrections if c.kind != "addition"]
            ),
            additions=_join(
                [self._correction(c) for c in instance_type.corrections if c.kind == "addition"]
            ),
            breakdowns=_join(
                [self._breakdown(name, uncorrected[name], corrected[name]) for name in SUBTRACTED]
            ),
            resource_rows=self._resource_rows(computed),
            relabelled=relabelled,
            label_rows=self._label_rows(instance_type, relabelled),
            unknown=self._unknown(instance_type.cloud, instance_type.unknown),
            offering_rows=_join(map(self._offering, instance_type.offerings or ())),
            alternatives=[
                (
                    title,
                    _join([self._size_row(other.name, other is instance_type) for other in types]),
                )
                for title, types in alternatives.items()
                if types
            ],
            sizes_head=self._sizes_head,
            comparison=self._renderer.urls.compare(
                instance_type.name, *(other.name for types in elsewhere.values() for other in types)
            ),
            compatible=Markup(" ".join(map(self._link, listed))),
            compatible_count=len(compatible) - 1,
            compatible_hidden=len(compatible) - 1 - len(listed),
            fact_rows=_join(map(self._fact, facts, attrgetter(*facts)(member.outcome.reported))),
        )

    def _sizes(self, name: str, is_this: bool) -> dict[str, Any]:
        figures = headline(self._catalog.computed(name).corrected.breakdowns)
        return {"name": name, "link": self._link(name), "is_this": is_this, "headline": figures}

    def _resource_rows(self, computed: ComputedType) -> Markup:
        uncorrected, corrected = computed.karpenter.breakdowns, computed.corrected.breakdowns
        assumed = computed.type.assumed
        return _join(
            self._resource(
                name, uncorrected.get(name, NONE), corrected.get(name, NONE), name in assumed
            )
            for name in {**uncorrected, **corrected}
        )

    def _label_rows(self, instance_type: InstanceType, relabelled: bool) -> Markup:
        uncorrected = _brief(instance_type.karpenter.labels)
        corrected = _brief(instance_type.corrected.labels) if relabelled else uncorrected
        row, assumed = self._label, instance_type.assumed
        return _join(
            [
                row(key, uncorrected.get(key), corrected.get(key), key in assumed, relabelled)
                for key in (sorted(uncorrected | corrected) if relabelled else uncorrected)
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
