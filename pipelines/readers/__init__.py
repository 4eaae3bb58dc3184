"""Reads papers from files of any known format, told by content."""

from pipelines.readers.files import list_files, read_records

__all__ = ["list_files", "read_records"]
