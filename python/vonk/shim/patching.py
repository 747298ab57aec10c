"""The ways in which the shim changes the client."""

import functools
from collections.abc import Callable
from typing import Any

Function = Callable[..., Any]

_wrappers: set[Function] = set()


def wrap(owner: object, name: str, wrapper: Function) -> None:
    """Replaces owner.name with a wrapper, which gets the original as its first argument.

    Other names of the same function, such as drop_duplicates for dropDuplicates, are replaced with it.
    """
    original = getattr(owner, name)
    if original in _wrappers:
        raise AssertionError(f"{name} is wrapped twice, so its behaviour would depend on the order")

    @functools.wraps(original)
    def patched(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    # Tracebacks, and the call sites in the event log, show the name of the code.
    patched.__code__ = patched.__code__.replace(co_name=name)  # type: ignore[attr-defined]
    _wrappers.add(patched)
    for alias in {name, *(alias for alias, member in vars(owner).items() if member is original)}:
        setattr(owner, alias, patched)


def replace(owner: Any, name: str, member: object) -> None:
    """Sets a member as if it were defined in the class or module."""
    setattr(owner, name, member)
    if isinstance(member, functools.cached_property):
        member.__set_name__(owner, name)
