"""The one way in which the shim changes the client."""

import functools
from collections.abc import Callable
from typing import Any

Function = Callable[..., Any]


def around(owner: object, name: str) -> Callable[[Function], Function]:
    """Replaces owner.name with the decorated function, which gets the original as its first argument."""

    def install(replacement: Function) -> Function:
        original = getattr(owner, name)

        @functools.wraps(original)
        def patched(*args: Any, **kwargs: Any) -> Any:
            return replacement(original, *args, **kwargs)

        setattr(owner, name, patched)
        return replacement

    return install
