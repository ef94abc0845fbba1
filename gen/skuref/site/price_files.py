"""The JSON of one region's prices, which the browser loads when the reader chooses that region."""

import msgspec

from skuref.catalog import Catalog
from skuref.core.price import TITLES
from skuref.prices.region_prices import RegionPrices


def price_regions(catalog: Catalog, cloud: str) -> list[RegionPrices]:
    """The regions that a reader may choose a cloud's prices in, its usual one first."""
    usual = catalog.prices_of(cloud)
    if not usual.currencies:
        return []
    others = [] if catalog.settings.common.region else catalog.prices.regions(cloud)
    every = (
        catalog.prices.in_region(cloud, name) for name in dict.fromkeys([usual.region, *others])
    )
    return [
        each for each in every if each.source and each.currencies.keys() == usual.currencies.keys()
    ]


def encode(catalog: Catalog, prices: RegionPrices) -> bytes:
    """A type's figures go by their field, each with the number of what it rests on."""
    assert prices.source is not None
    bases = {
        basis: number
        for number, basis in enumerate({part.basis: None for part in prices.source.parts})
    }
    types = {}
    for name in catalog.names(prices.cloud):
        if figures := prices.figures(name).items():
            types[name] = {field: (value, bases[basis]) for field, (value, basis) in figures}
    return msgspec.json.encode(
        {
            "summary": str(prices.source),
            "advice": catalog.prices.advice(prices.cloud, prices.region).replace("`", ""),
            "currency": prices.source.currency,
            "titles": TITLES,
            "bases": list(map(str, bases)),
            "types": types,
        }
    )
