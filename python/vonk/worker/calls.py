"""A user's function, ready to be called."""

import dataclasses
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from vonk.worker.columns import View


@dataclasses.dataclass
class Function:
    call: Callable[..., Any]
    view: View
    spark: Any  # the type that the user declared
    schema: Any  # of the batches that the engine expects

    def batch(self, arrays: list[Any]) -> Any:
        return pa.RecordBatch.from_arrays(arrays, names=self.schema.names)


def with_keywords(call: Callable[..., Any], names: list[str] | None) -> Callable[..., Any]:
    """Returns call taking by position the last arguments, those that the query names."""
    keywords = [name for name in names or () if name]
    if not keywords:
        return call
    split = -len(keywords)
    return lambda *args: call(*args[:split], **dict(zip(keywords, args[split:], strict=True)))
