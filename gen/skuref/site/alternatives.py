"""What a type's page shows under "Cheaper, and at least as large"."""

from functools import cache, partial
from typing import Any

from markupsafe import Markup

from skuref.catalog import Catalog
from skuref.core import keys
from skuref.core.instance_type import InstanceType
from skuref.query.alternatives import Alternatives, as_conditions, why_none_is_known
from skuref.site.rendering import Renderer
from skuref.site.type_parts import headline


class CheaperTypes:
    """It is fixed to each cloud's usual model and region, and to the corrected view."""

    def __init__(self, catalog: Catalog, renderer: Renderer, root: str) -> None:
        self._catalog, self._renderer, self._root = catalog, renderer, root
        self._alternatives = {cloud: Alternatives(catalog, cloud) for cloud in catalog.clouds}
        self._types = {member.name: member for member in catalog.types}
        self._cells = renderer.part("cheaper-cells", self._figures)
        self._ending = renderer.part(
            "cheaper-ending", lambda percent, short: {"percent": percent, "shortfall": short}
        )
        self._explore = cache(partial(renderer.urls.explore, sort="price"))

    def render(self, member: InstanceType) -> Markup:
        """Nothing for a type with no price."""
        if member.price is None or member.price.on_demand is None:
            return Markup()
        others = self._alternatives[member.cloud].of(member)
        size, speed = as_conditions(member)
        return self._renderer.render(
            "parts/cheaper",
            root=self._root,
            model=self._catalog.models[member.cloud].title,
            region=member.price.region,
            own_cells=self._cells(member.name),
            own_ending=self._ending(100, ""),
            rows=[
                (
                    self._cells(other.type.name),
                    self._ending(other.percent_of_price, other.shortfall),
                )
                for other in others
            ],
            why_none=why_none_is_known(member),
            as_fast=self._explore(*size, *speed),
            any_speed=self._explore(*size),
        )

    def _figures(self, name: str) -> dict[str, Any]:
        member = self._types[name]
        figures = headline(self._catalog.computed(name).corrected.breakdowns, None)
        speed = member.hardware.speed
        return {
            "root": self._root,
            "type": member,
            "cells": (
                ", ".join(member.corrected.labels.get(keys.ARCH, ())),
                figures.allocatable_cpu,
                figures.allocatable_memory,
                "unknown" if speed is None else f"{speed:.2f}",
                member.price and member.price.on_demand,
            ),
        }
