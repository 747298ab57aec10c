"""Gives agg({"column": "function"}) the names and the order of columns that it has on classic Spark.

There the dictionary passes through a map of Java's and then one of Scala's, and comes out in the order of its hashes.
"""

import functools
import struct
from collections import defaultdict
from typing import Any

from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.group import GroupedData

from vonk.shim.patching import Function, around

_NAMES = {"average": "avg", "mean": "avg", "std": "stddev", "size": "count"}
_WORD = 0xFFFFFFFF


def _java_hash(text: str) -> int:
    units = struct.iter_unpack(">H", text.encode("utf-16-be"))
    return functools.reduce(lambda total, unit: (31 * total + unit[0]) & _WORD, units, 0)


def _scala_hash(text: str) -> int:
    h = _java_hash(text)
    h = (h + ~(h << 9)) & _WORD
    h ^= h >> 14
    h = (h + (h << 4)) & _WORD
    return h ^ (h >> 10)


def _trie_order(keys: list[str], shift: int = 0) -> list[str]:
    """Scala's large map branches on five bits at a time, and lists a node's own keys before those below it."""
    if shift >= 32:
        return keys
    branches = defaultdict(list)
    for key in keys:
        branches[_scala_hash(key) >> shift & 31].append(key)
    ordered = [branch for _, branch in sorted(branches.items())]
    below = [key for branch in ordered if len(branch) > 1 for key in _trie_order(branch, shift + 5)]
    return [branch[0] for branch in ordered if len(branch) == 1] + below


def _jvm_order(keys: list[str]) -> list[str]:
    if len(keys) > 4:
        return _trie_order(keys)
    # Scala's small map keeps the order of Java's, which has 16 buckets.
    return sorted(keys, key=lambda key: (_java_hash(key) ^ _java_hash(key) >> 16) & 15)


def _agg(original: Function, rows: Any, *exprs: Any) -> Any:
    if len(exprs) == 1 and isinstance(given := exprs[0], dict):
        exprs = ({key: _NAMES.get(given[key].lower(), given[key]) for key in _jvm_order(list(given))},)
    return original(rows, *exprs)


def install() -> None:
    for owner in (DataFrame, GroupedData):
        around(owner, "agg")(_agg)
