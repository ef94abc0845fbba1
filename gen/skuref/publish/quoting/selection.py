"""The rows and columns of the catalog in one context, found as `skuref list` finds them."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import TypeVar

from skuref.base.core.errors import InputError
from skuref.base.core.wording import count, hint, some
from skuref.publish.project.config import Config
from skuref.publish.project.project import Project
from skuref.publish.quoting.cells import with_unit
from skuref.publish.quoting.request import Context
from skuref.reference.node_models.registry import models_named
from skuref.reference.prices.reading import NO_PRICES
from skuref.reference.query import columns, conditions
from skuref.reference.query.columns import Column, Row
from skuref.reference.query.conditions import Condition
from skuref.reference.sources.reading import bundled_sources

T = TypeVar("T")


def project_in(project: Project, model: str, region: str) -> Project:
    """The project as the commands see it with `--model` and `--set region=`."""
    if not model and not region:
        return project
    options = Config(
        explicit_models=[model] if model else (), settings={"region": region} if region else {}
    )
    return dataclasses.replace(project, config=project.config.overridden_by(options))


class Selection:
    """The catalog in one context. A figure of one type does not compute the others."""

    def __init__(self, project: Project, context: Context) -> None:
        self.project, self.catalog, self.context = project, project.catalog, context
        self._clouds = set(self.catalog.clouds)
        if context.model:
            self._clouds = {model.cloud.id for model in models_named(context.model)}

    def row(self, name: str) -> Row:
        """The row of one type. Raises InputError."""
        member = self.catalog.find(name)
        if member.cloud not in self._clouds:
            raise InputError(f"The model {self.context.model} cannot launch {member.name}.")
        return columns.row_of(self.catalog, member, self.context.view)

    @cached_property
    def rows(self) -> list[Row]:
        """Every type of the clouds that the model serves."""
        every = columns.rows(self.catalog, self.context.view)
        return [row for row in every if row.type.cloud in self._clouds]

    def column(self, name: str) -> Column:
        """The column of that name. Raises InputError."""
        return self._read(columns.find, name)

    def condition(self, text: str) -> Condition:
        """Parse a condition. Raises InputError."""
        return self._read(conditions.parse, text)

    def misspelt(self, text: str) -> Iterator[str]:
        """A warning for each word in a condition that no type has as a value.

        A value that only this project lacks, such as arm64, is a true empty result.
        """
        column, operator, operands = self.condition(text)
        if column.is_date or column.is_price or operator in conditions.COMPARISONS:
            return
        for operand in operands:
            if not isinstance(operand, str) or conditions.as_number(operand) is not None:
                continue
            test = Condition(column, "~" if operator == "~" else "=", (operand,))
            if _any_passes(self.rows, test) or operand in ("true", "false"):
                continue
            models = tuple(model.name for model in self.catalog.models.values())
            rows = [*self._rows_of_both_views, *_bundled_rows(models)]
            values = sorted({str(value) for row in rows for value in column.cell(row) or ()})
            if values and not _any_passes(rows, test):
                yield f"in {text}, no type has the {column.id} {operand}. {hint(operand, values)}"

    def require(self, text: str, rows: Sequence[Row]) -> None:
        """Raise InputError unless there are rows, and the condition holds for each."""
        condition = self.condition(text)
        if not rows:
            raise InputError(f"{text} is required, but the block shows no type.")
        column = condition.column
        if failing := [row for row in rows if not condition.holds(column.cell(row))]:
            found = some((f"{r.type.name} has {with_unit(column, r)}" for r in failing), 3)
            raise InputError(f"{text} is false for {count(len(failing), 'type')}: {found}.")

    def basis(self, rows: Sequence[Row], shows_prices: bool) -> str:
        """What the rows' figures rest on."""
        catalog = self.catalog
        sentences = ["Corrected." if self.context.view == "corrected" else "Uncorrected."]
        for cloud in dict.fromkeys(row.type.cloud for row in rows):
            config = catalog.configurations[cloud]
            sentences.append(f"Computed for {config.model.title}, {config.description}.")
            sentences += (f"From {s.credit}." for s in catalog.sources if s.cloud == cloud)
            if shows_prices:
                source = catalog.prices_of(cloud).source
                sentences.append(
                    str(source or f"There are no {catalog.clouds[cloud].title} prices.")
                )
        if region := catalog.settings.common.region:
            sentences.append(f"Only types that {region} offers.")
        return " ".join(sentences)

    def _read(self, read: Callable[[str, dict[str, Column]], T], text: str) -> T:
        try:
            return read(text, self._figures)
        except InputError:  # Only all the types together tell which labels there are.
            return read(text, self._figures_and_labels)

    @cached_property
    def _figures(self) -> dict[str, Column]:
        return columns.columns([], self.catalog)

    @cached_property
    def _figures_and_labels(self) -> dict[str, Column]:
        return columns.columns(self._rows_of_both_views, self.catalog)

    @cached_property
    def _rows_of_both_views(self) -> list[Row]:
        return [*columns.rows(self.catalog, "corrected"), *columns.rows(self.catalog, "karpenter")]


def _any_passes(rows: Sequence[Row], condition: Condition) -> bool:
    return any(condition.holds(condition.column.cell(row)) for row in rows)


@cache
def _bundled_rows(models: tuple[str, ...]) -> list[Row]:
    """The types that come with skuref. They are computed only for a value that a project lacks."""
    config = Config(sources=bundled_sources(), prices=[NO_PRICES], models=models)
    return columns.rows(config.load(), "corrected")
