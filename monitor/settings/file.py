"""Reads and edits litwatch.toml. A mistake is reported with its key and its fix."""

import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from monitor.settings import Settings, Watch
from pipelines.errors import SettingsError
from pipelines.saving import replace_file

STARTER = Path(__file__).with_name("starter.toml")
MAX_WATCH_NAME = 80


def load_settings(path: Path) -> Settings:
    try:
        return parse_settings(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        return Settings()
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from error


def parse_settings(text: str) -> Settings:
    try:
        table = tomllib.loads(text)
        settings = msgspec.convert(table, Settings)
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f'{error}. Text goes in straight quotes, and lists look like ["a", "b"].') from error
    except msgspec.ValidationError as error:
        from monitor.settings.mistakes import find_mistake

        raise SettingsError(find_mistake(table, Settings) or str(error)) from error
    for name in settings.watches:
        if not re.fullmatch(rf"(?!\.+$)[^/\\\x00-\x1f\x7f]{{1,{MAX_WATCH_NAME}}}", name) or name != name.strip():
            raise SettingsError(
                f"{name!r} cannot name a watch. Use 1 to {MAX_WATCH_NAME} characters, without slashes or line breaks."
            )
    return settings


def write_starter(path: Path) -> bool:
    """Returns False if there are settings already."""
    if path.exists():
        return False
    _replace(path, STARTER.read_text("utf-8"))
    return True


def edit_watch(path: Path, name: str, values: dict[str, Any] | None) -> None:
    """Sets the given keys of a watch, or removes it. The file's comments and order stay."""
    import tomlkit
    from filelock import FileLock

    with FileLock(path.with_suffix(".lock")):
        document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
        watches = document.setdefault("watch", tomlkit.table(is_super_table=True))
        if values is None:
            watches.pop(name, None)
        else:
            table, defaults = watches.setdefault(name, tomlkit.table()), Watch()
            for key, value in values.items():
                if value is None:
                    table.pop(key, None)
                elif key in table or value != getattr(defaults, key, None):
                    table[key] = value
        text = tomlkit.dumps(document)
        parse_settings(text)
        _replace(path, text)


def _replace(path: Path, text: str) -> None:
    replace_file(path.resolve(), text.encode())  # it may be a link into the lab's own repository
