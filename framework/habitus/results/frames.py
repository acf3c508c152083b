"""Turn stored tables into the DataFrames that users get."""

import pandas as pd
import pyarrow as pa


def uncoded(table: pa.Table) -> pa.Table:
    """Turn categories into plain text, which is easier to work with in a small table."""
    fields = [
        field.with_type(pa.string()) if pa.types.is_dictionary(field.type) else field
        for field in table.schema
    ]
    return table.cast(pa.schema(fields))


def macro_frame(table: pa.Table) -> pd.DataFrame:
    """Return the macros table, with each macro's actions as a list, and its `kind`."""
    actions = pd.Series(table["actions"].to_pylist(), dtype=object)
    kind = pd.Series(["sequence" if len(each) else "subgoal" for each in actions], dtype=str)
    return pd.DataFrame(uncoded(table).to_pandas()).assign(actions=actions, kind=kind)
