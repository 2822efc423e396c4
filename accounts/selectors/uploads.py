"""What a mapping would make of an uploaded table."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from accounts.core.errors import Refused
from accounts.core.reading.mapping import Mapping
from accounts.core.reading.preview import Preview, preview_source
from accounts.core.reading.recognise import Proposal, list_presets, propose_mapping
from accounts.core.reading.sources import Source
from accounts.core.settings import Settings
from accounts.models.uploads import Part
from accounts.selectors.imports import read_memory


@dataclass(frozen=True)
class Review:
    """It has no `proposal` while the table is unclear, and no `preview` with a `problem`."""

    part: Part
    proposal: Proposal | None = None
    preview: Preview | None = None
    problem: str = ""

    @property
    def is_mapped(self) -> bool:
        return bool(self.proposal and not self.proposal.missing)

    @property
    def headings(self) -> list[tuple[str, str]]:
        """Each previewed column, and the file's own that it came from."""
        assert self.proposal and self.preview
        columns = self.proposal.mapping.columns
        return [(ours, " or ".join(columns.get(ours, ()))) for ours in self.preview.columns]

    @property
    def layout(self) -> str:
        return list_presets().get(self.proposal.mapping.preset, "") if self.proposal else ""


def read_sample(part: Part) -> pa.Table:
    try:
        return pq.ParquetFile(part.sample).read()
    except OSError:
        raise Refused(f"{part} is no longer on the server. Upload it again.") from None


def open_sample(part: Part) -> Source:
    rows = read_sample(part)
    return Source(
        part.name,
        tuple(part.headers),
        lambda db: db.from_arrow(rows),
        numbered=part.numbered,
        first_row=part.first_row,
        sheet=part.sheet,
    )


def propose_part(part: Part, given: Mapping | None = None) -> Proposal:
    return propose_afresh(open_sample(part), given or Mapping(**part.given))


def propose_afresh(source: Source, given: Mapping) -> Proposal:
    """What a person has set takes the place of what is remembered, so that it can also unset it."""
    return propose_mapping(source, given, read_memory() if given == Mapping() else ())


def review_part(part: Part, settings: Settings, rows: int) -> Review:
    proposal = None
    try:
        proposal = propose_part(part)
        preview = preview_source(open_sample(part), proposal, settings, part.upload.folder, rows)
    except Refused as refusal:
        return Review(part, proposal, problem=str(refusal))
    return Review(part, proposal, preview)
