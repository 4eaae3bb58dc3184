"""Finds the key behind a failed validation, and says what would be right."""

from difflib import get_close_matches
from typing import Any, get_args, get_origin

import msgspec

from monitor.settings import SECRETS

_PLAIN = {bool: "true or false, without quotes", str: "text in quotes"}


def find_mistake(value: Any, kind: Any, path: tuple[str, ...] = ()) -> str | None:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        complaint = str(error)
    else:
        return None
    where = ".".join(path)
    is_section = isinstance(kind, type) and issubclass(kind, msgspec.Struct)
    if not is_section and get_origin(kind) is not dict:
        return f"{where} must be {_expected(kind, value)}."
    if not isinstance(value, dict):
        header = where if is_section and len(path) == 1 else "watch.NAME"
        return f"{where} must be a section. Start it with a line [{header}]."
    fields = {field.encode_name: field.type for field in msgspec.structs.fields(kind)} if is_section else {}
    for key, item in value.items():
        if is_section and key not in fields:
            return f"{'.'.join((*path, key))} is not a setting. {_instead(key, list(fields), path)}"
        if mistake := find_mistake(item, fields[key] if is_section else get_args(kind)[1], (*path, key)):
            return mistake
    return f"[{where}]: {complaint}."


def _instead(key: str, known: list[str], path: tuple[str, ...]) -> str:
    if path and key in ("password", "api_key"):
        suffix = f"{'NCBI' if path[0] == 'pubmed' else path[0]}_{key}".upper()
        if variable := next((name for name in SECRETS if name.endswith(suffix)), None):
            return f"Secrets come from the environment: set {variable}."
    close = get_close_matches(key.lower(), known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"The choices are: {', '.join(known)}."


def _expected(kind: Any, value: Any) -> str:
    if get_origin(kind) is list:
        example = f', as in ["{value}"]' if isinstance(value, str) else ""
        return f"a list in square brackets{example}, each item {_expected(get_args(kind)[0], None)}"
    if metadata := getattr(kind, "__metadata__", None):
        return metadata[0].description
    return _PLAIN.get(kind) or _expected(get_args(kind)[0], value)
