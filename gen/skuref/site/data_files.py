"""The JSON that the explorer, the comparison and search load."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from typing import Any, NamedTuple

import msgspec

from skuref.catalog import Catalog
from skuref.node_models.registry import label_keys
from skuref.query import columns
from skuref.query.columns import Cell, Column, Row
from skuref.site.urls import Urls


def explorer(catalog: Catalog, urls: Urls) -> bytes:
    """Every column for every type. `table.js` unpacks it."""
    corrected, uncorrected = columns.rows(catalog, "corrected"), columns.rows(catalog, "karpenter")
    differing = [
        index
        for index, row in enumerate(uncorrected)
        if row.computation is not corrected[index].computation
    ]
    known = columns.columns([*corrected, *(uncorrected[index] for index in differing)], catalog)
    readers = [column.cell for column in known.values()]
    by_row = ([read(row) for read in readers] for row in corrected)
    usual = {member.name: f"{member.cloud}/{member.name}" for member in catalog.types}
    return msgspec.json.encode(
        {
            "clouds": {
                name: {"title": cloud.title, "grouping": catalog.models[name].label_rules.grouping}
                for name, cloud in catalog.clouds.items()
            },
            "defaults": columns.DEFAULT,
            "pageEnding": urls.page("_")[1:],
            "oddPaths": [
                (name, urls.types[name]) for name, path in usual.items() if urls.types[name] != path
            ],
            "columns": [
                _column(column, own, uncorrected, differing)
                for column, own in zip(known.values(), zip(*by_row, strict=True), strict=True)
            ],
        }
    )


def _column(
    column: Column, cells: tuple[Cell, ...], uncorrected: list[Row], differing: list[int]
) -> dict[str, Any]:
    """Each distinct cell is stored once. A row holds 0 for the next new one, or else its number."""
    first_seen: dict[Cell, int] = {}
    firsts = list(map(first_seen.setdefault, cells, range(len(cells))))
    numbers = {first: number for number, first in enumerate(first_seen.values(), 1)}
    rows = [0 if first == row else numbers[first] for row, first in enumerate(firsts)]
    others = ((index, column.cell(uncorrected[index])) for index in differing)
    term = label_keys().get(column.id)
    return {
        "id": column.id,
        "title": column.title,
        "numeric": column.numeric,
        "unit": column.unit,
        "isLabel": column.is_label,
        "role": term.role if term else "",
        "stock": column.label_by_cloud,
        "stockScale": column.label_scale,
        "cells": list(first_seen),
        "rows": rows,
        "karpenter": [(index, cell) for index, cell in others if cell != cells[index]],
    }


class Hit(NamedTuple):
    """Something that search can find. `text` is searched as well as the title."""

    kind: str
    title: str
    url: str
    detail: str = ""
    text: str = ""


_HEADING = re.compile(r'<h[1-3] id="([^"]*)">(.*?)</h[1-3]>', re.DOTALL)


def prose_hits(title: str, url: str, html: str) -> Iterator[Hit]:
    """One for each section of a page of prose."""
    opening, *rest = _HEADING.split(html)
    if not rest:
        yield Hit("page", title, url, text=_plain(opening))
    for start in range(0, len(rest), 3):
        target, heading, body = rest[start : start + 3]
        yield Hit(
            "page",
            _plain(heading),
            f"{url}#{target}" if start else url,
            title if start else "",
            _plain(body),
        )


def _plain(html: str) -> str:
    return " ".join(unescape(re.sub(r"<[^<>]*>", "", html)).replace("¶", "").split())


def search(hits: Iterable[Hit]) -> bytes:
    """The search index."""
    return msgspec.json.encode(list(hits))
