"""Inputs past each limit, under a cap of 1 GB. Each must be refused for that very limit."""

import gzip
from pathlib import Path

from benchmarks.inputs import written
from benchmarks.measuring import Figure, once

_MIB = 1024**2
_SOURCE = ("show", "m5.large", "--source")
_RULES = ("show", "m5.large", "--rules")


def _sparse(mebibytes):
    with Path(f"{mebibytes}.json").open("wb") as stream:
        stream.truncate(mebibytes * _MIB + 1)
    return stream.name


def run():
    Path("bomb.json.gz").write_bytes(gzip.compress(b" " * 64 * _MIB) * 100)
    laughs = "a0: &a0 [x]\n" + "".join(
        f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)
    )
    cases = {
        "a source over 1,024 MiB": (*_SOURCE, _sparse(1024)),
        "tables over 1,024 MiB": ("diff", _sparse(1024), "bundled:aws"),
        "nodes over 512 MiB": ("nodes", _sparse(512)),
        "manifests over 256 MiB": ("explain", _sparse(256)),
        "rules over 4 MiB": (*_RULES, _sparse(4)),
        "a source that unzips to 6 GiB": (*_SOURCE, "bomb.json.gz"),
        "a source that never ends": (*_SOURCE, "/dev/zero"),
        "JSON a million levels deep": (*_SOURCE, written("deep.json", "[" * 10**6)),
        "YAML a million levels deep": ("explain", written("deep.yaml", "- " * 10**6)),
        "YAML aliases that double 60 times": ("explain", written("laughs.yaml", laughs)),
    }
    for what, arguments in cases.items():
        cost = once("skuref", *arguments, status=2, saying="limit", cap_bytes=10**9)
        yield Figure(f"Refusing {what}", cost.seconds, "s", 5)
