"""CSV and Excel: a paper a row."""

import codecs
import csv
import io
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from pipelines.errors import LimitError
from pipelines.readers.cells import guard
from search.exports.row import Row, xml_safe

Cell = str | float | None

_EXCEL_ROWS = 1_048_575
_WIDE_COLUMNS = {"title": 70, "abstract": 70, "authors": 30, "journal": 30, "note": 30, "genes": 30, "doi": 28}


def _mentioned(entity_type: str, row: Row) -> str:
    """The names of a type, most frequent first."""
    text = row.document.text if row.document else ""
    names = Counter(each.name or text[each.start : each.end] for each in row.entities if each.type == entity_type)
    return "; ".join(name for name, _ in names.most_common())


_COLUMNS: dict[str, Callable[[Row], Cell]] = {
    "id": lambda row: row.paper.id,
    "pmid": lambda row: row.paper.pmid,
    "title": lambda row: row.paper.title,
    "decision": lambda row: row.decision,
    "probability": lambda row: row.probability and round(row.probability, 4),
    "tags": lambda row: "; ".join(row.tags),
    "note": lambda row: row.note,
    "flags": lambda row: "; ".join(row.paper.flags),
    "authors": lambda row: "; ".join(row.paper.authors),
    "journal": lambda row: row.paper.journal,
    "published": lambda row: row.paper.published,
    "volume": lambda row: row.paper.volume,
    "issue": lambda row: row.paper.issue,
    "pages": lambda row: row.paper.pages,
    "doi": lambda row: row.paper.doi,
    "pmcid": lambda row: row.paper.pmcid,
    "url": lambda row: row.url,
    "genes": partial(_mentioned, "gene"),
    "species": partial(_mentioned, "species"),
    "brain_regions": partial(_mentioned, "brain_region"),
    "chemicals": partial(_mentioned, "chemical"),
    "diseases": partial(_mentioned, "disease"),
    "keywords": lambda row: "; ".join(row.paper.keywords),
    "mesh": lambda row: "; ".join(row.paper.mesh),
    "abstract": lambda row: row.paper.abstract,
}


def _cells(row: Row) -> list[Cell]:
    return [value_of(row) for value_of in _COLUMNS.values()]


def _csv_line(cells: Iterable[Cell]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(guard(xml_safe(cell)) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue().encode()


def write_csv(rows: Iterable[Row]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8 + _csv_line(_COLUMNS)  # without the mark, Excel garbles Greek letters
    for row in rows:
        yield _csv_line(_cells(row))


def write_excel(rows: Iterable[Row]) -> Iterator[bytes]:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Papers")

    def as_cell(value: Cell) -> Any:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        cell = WriteOnlyCell(sheet, xml_safe(value))
        cell.data_type = "s"  # openpyxl would take a leading "=" for a formula
        if guard(value) != value:
            cell.quotePrefix = True  # and Excel would do so once the cell is edited
        return cell

    header = [as_cell(name) for name in _COLUMNS]
    for number, cell in enumerate(header, 1):
        cell.font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(number)].width = _WIDE_COLUMNS.get(cell.value, 13)
    sheet.freeze_panes = "A2"
    sheet.append(header)
    for number, row in enumerate(rows, 1):
        if number > _EXCEL_ROWS:
            raise LimitError(f"A sheet holds at most {_EXCEL_ROWS:,} papers. Export CSV, or narrow the search.")
        sheet.append([as_cell(value) for value in _cells(row)])
    with tempfile.TemporaryFile() as file:
        workbook.save(file)
        file.seek(0)
        yield from iter(partial(file.read, 1 << 16), b"")
