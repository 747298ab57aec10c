"""The ways in which the shim changes the client."""

import functools
from collections.abc import Callable
from typing import Any

Function = Callable[..., Any]

_wrappers: set[Function] = set()


def around(owner: object, name: str) -> Callable[[Function], Function]:
    """Replaces owner.name with the decorated function, which gets the original as its first argument.

    Other names of the same function, such as drop_duplicates for dropDuplicates, are replaced with it.
    """

    def install(replacement: Function) -> Function:
        original = getattr(owner, name)
        if original in _wrappers:
            raise AssertionError(f"{name} is wrapped twice, so its behaviour would depend on the order")

        @functools.wraps(original)
        def patched(*args: Any, **kwargs: Any) -> Any:
            return replacement(original, *args, **kwargs)

        # Tracebacks, and the call sites in the event log, show the name of the code.
        patched.__code__ = patched.__code__.replace(co_name=name)  # type: ignore[attr-defined]
        _wrappers.add(patched)
        for alias in {name, *(alias for alias, member in vars(owner).items() if member is original)}:
            setattr(owner, alias, patched)
        return replacement

    return install


def replace(owner: type, name: str, member: object) -> None:
    """Sets a member as if it stood in the body of the class."""
    setattr(owner, name, member)
    if isinstance(member, functools.cached_property):
        member.__set_name__(owner, name)
