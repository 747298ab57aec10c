"""Keeps pyarrow from importing pandas, a quarter of a second, only to see that a list is not a Series."""

import sys
from importlib.machinery import ModuleSpec
from typing import Any


class _PandasFinder:
    """Hides pandas while pyarrow first looks, and has it look again once something else imports pandas."""

    def __init__(self, api: Any) -> None:
        self._api = api
        self.hiding = True

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name != "pandas":
            return None
        if self.hiding:
            raise ModuleNotFoundError(name)
        specs = (finder.find_spec(name, path) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, specs), None)
        if spec is None or spec.loader is None:
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_tell(module: Any) -> None:
            execute(module)
            if module.__name__ == name:
                self._api.pd  # noqa: B018 (reading it makes pyarrow try again)

        loader.exec_module = execute_and_tell
        return spec


def hide_pandas_from_pyarrow() -> None:
    import pyarrow

    api = getattr(pyarrow.lib, "_pandas_api", None)
    if api is None or "pandas" in sys.modules:
        return
    finder = _PandasFinder(api)
    sys.meta_path.insert(0, finder)
    api.have_pandas  # noqa: B018 (reading it tries the import, once)
    finder.hiding = False
