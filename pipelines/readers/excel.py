"""Reads every sheet of an Excel workbook that holds papers."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

import openpyxl

from pipelines.errors import InputError
from pipelines.paper import Record
from pipelines.readers import limits, table
from pipelines.readers.decisions import label_of_file, labelled
from pipelines.readers.pmids import is_pmid_list, read_pmid_list

_DAMAGE = (zipfile.BadZipFile, zlib.error, SyntaxError, KeyError, IndexError, ValueError, TypeError)


def read_excel(content: bytes) -> Iterator[Record]:
    with _workbook(content) as workbook:
        yield from _read_sheets(workbook)


def sheet_rows(content: bytes) -> Iterator[table.Row]:
    """The rows of the first sheet that holds anything."""
    with _workbook(content) as workbook:
        yield from next((_rows(sheet) for sheet in workbook.worksheets if any(map(any, _rows(sheet)))), ())


@contextmanager
def _workbook(content: bytes) -> Iterator[openpyxl.Workbook]:
    try:
        yield _open(content)
    except _DAMAGE as error:
        raise InputError(f"the workbook is cut off or damaged: {error}") from error


def _open(content: bytes) -> openpyxl.Workbook:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("it is a ZIP archive but no Excel workbook; unpack it, or save it as .xlsx, PDF or text")
        size = sum(member.file_size for member in archive.infolist())
    limits.check_whole_size(size)
    limits.check_unpacked_size(size, len(content))
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)


def _read_sheets(workbook: openpyxl.Workbook) -> Iterator[Record]:
    found = False
    for sheet in workbook.worksheets:
        rows = _rows(sheet)
        top = list(islice(rows, table.HEADER_ROWS))
        header_number, columns = table.find_header(top)
        if columns:
            top[header_number] += [""] * 1000  # a sheet's cells never slip, so one without a heading is harmless
            records = table.read_rows(chain(top, rows), f"sheet {sheet.title}, row")
        elif is_pmid_list(map("\t".join, top)):
            records = read_pmid_list(map("\t".join, chain(top, rows)))
        else:
            continue
        found = True
        yield from labelled(records, label_of_file(sheet.title))
    if not found:
        raise InputError(table.NO_HEADER)


def _rows(sheet: Any) -> Iterator[table.Row]:
    sheet.reset_dimensions()  # some programs state too small a range
    return ([_cell_text(value) for value in row] for row in sheet.iter_rows(values_only=True))


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)
