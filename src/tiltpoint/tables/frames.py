"""polars and pandas frames. Neither library is imported unless the user has passed one of its frames."""

import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import unique_names
from tiltpoint.tables.cells import cell_text, plain_cell
from tiltpoint.tables.layout import distinct
from tiltpoint.tables.table import Cell, Column, Phrases, Table

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

_Frame = TypeVar("_Frame")


def _is_from(library: str, value: object) -> bool:
    return library in sys.modules and isinstance(value, sys.modules[library].DataFrame)


def is_frame(value: object) -> bool:
    """Whether ``value`` is a polars or pandas ``DataFrame``."""
    return _is_from("polars", value) or _is_from("pandas", value)


def column_names(frame: Any) -> list[str]:
    """The names of a frame's columns, as text."""
    if not is_frame(frame):
        raise InputError(f"A polars or pandas DataFrame is needed here, not a {type(frame).__name__}.")
    return [str(name) for name in frame.columns]


def from_frame(frame: Any, names: Collection[str] | None = None, *, likely: Mapping[str, Sequence[str]] = {}) -> Table:
    """The columns with these ``names``, or all. Knowing a column's ``likely`` cells only makes it quicker."""
    chosen = [(place, name) for place, name in enumerate(column_names(frame)) if names is None or name in names]
    if _is_from("polars", frame):
        return Table(tuple(_from_polars(frame, [name for _, name in chosen], likely)), "frame")
    return Table(
        tuple(_from_pandas(name, frame.iloc[:, place], likely.get(name, ())) for place, name in chosen), "frame"
    )


def with_columns(frame: _Frame, columns: Sequence[Column]) -> _Frame:
    """A frame of the same kind with ``columns`` added. See ``joined`` for names that clash."""
    given: Any = frame
    renamed = _renaming(column_names(frame), columns)
    if _is_from("polars", frame):
        result = given.rename(renamed).with_columns([polars_series(column) for column in columns])
    else:
        added = {column.name: _pandas_array(column) for column in columns}
        result = (given.rename(columns=renamed) if renamed else given).assign(**added)
    return result  # type: ignore[no-any-return]


def with_numbers(
    frame: _Frame, numbers: Mapping[str, np.ndarray[Any, Any]], *, missing: np.ndarray[Any, Any]
) -> _Frame:
    """``with_columns``, for arrays of numbers that are ``missing`` in some rows."""
    given: Any = frame
    renamed = _renaming(column_names(frame), [Column.of(name, ()) for name in numbers])
    if _is_from("polars", frame):
        import polars as pl

        series = (pl.Series(name, own).scatter(np.flatnonzero(missing), None) for name, own in numbers.items())
        return given.rename(renamed).with_columns(series)  # type: ignore[no-any-return]
    added = {name: np.where(missing, np.nan, own) if missing.any() else own for name, own in numbers.items()}
    return given.rename(columns=renamed).assign(**added)  # type: ignore[no-any-return]


def take_rows(frame: _Frame, rows: Sequence[int] | np.ndarray[Any, Any]) -> _Frame:
    """These rows of a frame, which may repeat."""
    given: Any = frame
    return given[rows] if _is_from("polars", frame) else given.iloc[rows]  # type: ignore[no-any-return]


def text_in(frame: Any, places: Iterable[int]) -> str:
    """All the text in these columns, a line for each cell. Far quicker than converting them."""
    if _is_from("polars", frame):
        texts = (series for series in map(frame.to_series, places) if series.dtype.to_python() is str)
        return "\n".join(series.cast(str).str.join("\n").item() for series in texts)
    texts = (series for series in (frame.iloc[:, place] for place in places) if series.dtype.kind in "OU")
    return "\n".join("\n".join(map(str, np.asarray(series))) for series in texts)


def joined(table: Table, columns: Sequence[Column]) -> Table:
    """``table`` with result ``columns`` added. A column of the same name stays too, as "name (input)"."""
    renamed = _renaming(table.header, columns)
    kept = (Column(renamed.get(column.name, column.name), column.cells, column.codes) for column in table.columns)
    return Table((*kept, *columns), table.source, table.lines, separator=table.separator)


def _renaming(names: Sequence[str], columns: Sequence[Column]) -> dict[str, str]:
    added = [column.name for column in columns]
    clashing = [name for name in added if name in names]
    return dict(zip(clashing, unique_names((f"{name} (input)" for name in clashing), [*names, *added]), strict=True))


def _from_polars(frame: "pl.DataFrame", names: list[str], likely: Mapping[str, Sequence[str]]) -> Iterable[Column]:
    import polars as pl

    schema = frame.schema
    guessed = {
        name: list(dict.fromkeys(likely[name])) for name in names if name in likely and schema[name] == pl.String
    }
    casts = (pl.nth(frame.get_column_index(name)).cast(pl.Enum(cells), strict=False) for name, cells in guessed.items())
    coded = frame.select(cast.to_physical() for cast in casts)
    for name in names:
        series = frame.get_column(name)
        if name in guessed and coded[name].null_count() == series.null_count():
            yield _coded(name, guessed[name], coded[name])
        elif isinstance(series.dtype, pl.Enum):
            yield _coded(name, series.dtype.categories.to_list(), series.to_physical())
        elif series.dtype in (pl.String, pl.Categorical):
            texts = series.cast(pl.String)
            cells = texts.drop_nulls().unique(maintain_order=True)
            yield _coded(name, cells.to_list(), texts.cast(pl.Enum(cells)).to_physical())
        else:
            # A 32-bit 0.1 widens to 0.10000000149, which is on the wrong side of a threshold at 0.1.
            exact = series.cast(pl.String).cast(pl.Float64) if series.dtype == pl.Float32 else series
            yield distinct(name, map(plain_cell, exact.to_list()))


def _coded(name: str, cells: list[str], codes: "pl.Series") -> Column:
    if codes.null_count():
        return Column(name, [*cells, None], codes.cast(int).fill_null(len(cells)).to_numpy())
    return Column(name, cells, codes.to_numpy())


def _from_pandas(name: str, series: "pd.Series[Any]", likely: Sequence[str] = ()) -> Column:
    import pandas as pd

    def cells(values: Iterable[Any]) -> list[Cell]:
        return [None if value is pd.NA or value is pd.NaT else plain_cell(value) for value in values]

    if likely and pd.api.types.is_string_dtype(series.dtype) and pd.api.types.infer_dtype(series) == "string":
        known = list(dict.fromkeys(likely))
        codes = pd.Index(known, dtype=series.dtype).get_indexer(pd.Index(series.array, copy=False))
        if not len(others := np.flatnonzero(codes < 0)):
            return Column(name, known, codes)
        rest = _from_pandas(name, series.iloc[others])
        codes[others] = len(known) + rest.codes
        return Column(name, [*known, *rest.cells], codes)
    if pd.api.types.is_object_dtype(series):
        # pandas would take True for 1, and cannot hash a list.
        return distinct(name, cells(series.tolist()))
    codes, found = series.factorize(use_na_sentinel=False)
    narrow = str(series.dtype).lower().startswith("float32")
    values = pd.Index(found).to_numpy(np.float32, na_value=np.nan).astype(str).astype(float) if narrow else found
    return Column(name, cells(values.tolist()), codes)


def _uniform(column: Column) -> list[Any]:
    """The cells as one type, which frames need: floats if all are numbers, and text if they are mixed."""
    kinds = {float if issubclass(kind, float) else kind for kind in set(map(type, column.cells)) - {type(None)}}
    if len(kinds) < 2:
        return list(column.cells)
    convert: Any = float if kinds == {int, float} else cell_text
    return [None if cell is None else convert(cell) for cell in column.cells]


def polars_series(column: Column) -> "pl.Series":
    """A column as a polars series."""
    import polars as pl

    if isinstance(column.cells, Phrases):
        blocks = (pl.Series(column.name, block, pl.Binary).cast(pl.String) for block in column.cells.encoded())
        return pl.concat(blocks, rechunk=True).gather(column.codes)
    return pl.Series(column.name, _uniform(column)).gather(column.codes)


def _pandas_array(column: Column) -> Any:
    import pandas as pd

    return pd.Series(_uniform(column)).array.take(column.codes.astype(np.intp))
