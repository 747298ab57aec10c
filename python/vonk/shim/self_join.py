"""Reads `df.join(df.where(...), df.id == df.id)` as classic Spark does: as the left `id` and the right `id`."""

import copy
from typing import Any

from pyspark.sql.connect.column import Column
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.expressions import ColumnReference, UnresolvedFunction
from pyspark.sql.connect.plan import LogicalPlan

from vonk.shim.patching import Function


def _made_from(frame: Any, plan_id: int) -> bool:
    pending, seen = [frame._plan], set()
    while pending:
        plan = pending.pop()
        if plan._plan_id not in seen:
            seen.add(plan._plan_id)
            pending.extend(part for part in vars(plan).values() if isinstance(part, LogicalPlan))
    return plan_id in seen


def _compares_with_itself(call: Any) -> bool:
    if call._name not in ("==", "=", "<=>") or not all(isinstance(side, ColumnReference) for side in call._args):
        return False
    a, b = call._args
    return a._plan_id is not None and (a._plan_id, a._unparsed_identifier) == (b._plan_id, b._unparsed_identifier)


def join(original: Function, left: Any, other: Any, on: Any = None, how: Any = None) -> Any:
    if isinstance(on, list) and not on:  # Spark Connect takes it for a cross join.
        raise IndexError("The list of columns to join on is empty. Use crossJoin to pair all rows.")
    right = other

    def disambiguate(expression: Any) -> Any:
        nonlocal right
        if not isinstance(expression, UnresolvedFunction):
            return expression
        call = copy.copy(expression)
        if not _compares_with_itself(call):
            call._args = [disambiguate(argument) for argument in call._args]
        elif all(_made_from(side, call._args[0]._plan_id) for side in (left, other)):
            if right is left:
                right = left.select("*")
            call._args = [side._col(call._args[0]._unparsed_identifier)._expr for side in (left, right)]
        return call

    if isinstance(other, DataFrame) and isinstance(on, (Column, list)):
        parts = on if isinstance(on, list) else [on]
        on = [Column(disambiguate(part._expr)) if isinstance(part, Column) else part for part in parts]
    return original(left, right, on, how)
