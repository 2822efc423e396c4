"""A mapping: which of a file's columns are ours, and what to do to their values."""

from pydantic import BaseModel, ConfigDict

ROW_NUMBER = "#row"
"""In place of a header: number the rows, for a snapshots file that has no id."""


class Filter(BaseModel):
    """Keep the rows whose `header` holds one of `values`; or with `keep` false, drop them."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    header: str
    values: tuple[str, ...]
    keep: bool = True

    def __str__(self) -> str:
        return f"{self.header}{'=' if self.keep else '!='}{','.join(self.values)}"


class Mapping(BaseModel):
    """Everything is optional: what is not said is worked out from the headers.

    `columns` gives each of our columns its headers, of which a row's first that is not blank
    counts; none leaves the column out. `translate` turns their values into ours (`*` is any other
    value, and `skip` leaves the row out). `undated` columns hold the value of the export day.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    table: str = ""
    preset: str = ""
    columns: dict[str, tuple[str, ...]] = {}
    constants: dict[str, str] = {}
    translate: dict[str, dict[str, str]] = {}
    scale: dict[str, float] = {}
    filters: tuple[Filter, ...] = ()
    minor_units: bool = False
    utc: bool = False
    undated: tuple[str, ...] = ()

    def list_headers(self) -> list[str]:
        named = [header for headers in self.columns.values() for header in headers]
        return [*(h for h in named if h != ROW_NUMBER), *(rule.header for rule in self.filters)]

    def overlay(self, other: "Mapping") -> "Mapping":
        """This mapping with whatever `other` says in its place."""
        filtered = {rule.header for rule in other.filters}
        moved = {k for k, v in other.columns.items() if self.columns.get(k, v) != v}
        return Mapping(
            table=other.table or self.table,
            preset=other.preset or self.preset,
            columns=self.columns | other.columns,
            constants={k: v for k, v in self.constants.items() if k not in other.columns}
            | other.constants,
            translate=self.translate
            | {k: self.translate.get(k, {}) | v for k, v in other.translate.items()},
            scale={k: v for k, v in self.scale.items() if k not in moved} | other.scale,
            filters=(*(r for r in self.filters if r.header not in filtered), *other.filters),
            minor_units=self.minor_units or other.minor_units,
            utc=self.utc or other.utc,
            undated=other.undated or self.undated,
        )


class Remembered(BaseModel):
    """What a user once said about a file with these headers."""

    headers: tuple[str, ...]
    mapping: Mapping
