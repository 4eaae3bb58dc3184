"""A workspace: one folder with settings, ledger, models, lexicons and the embedded index."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from msgspec.structs import replace

from monitor.settings import IndexSettings, Settings, Watch, secret
from monitor.settings.file import load_settings
from pipelines.errors import NotFoundError, SettingsError

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from monitor.ledger import Ledger
    from pipelines.lexicons.lexicon import Lexicon
    from search.index import Index

log = logging.getLogger(__name__)


def default_home() -> Path:
    if home := os.environ.get("LITWATCH_HOME"):
        return Path(home).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("litwatch", appauthor=False)


def connect_index(home: Path, settings: IndexSettings, name: str) -> Index:
    from search.index import open_index

    return open_index(
        home / "index",
        url=settings.url,
        name=name,
        username=settings.username,
        password=secret("LITWATCH_INDEX_PASSWORD"),
        api_key=secret("LITWATCH_INDEX_API_KEY"),
        ca_file=home / settings.ca_file if settings.ca_file else None,
    )


class Workspace:
    """Safe to share between threads. It follows changes to the settings and lexicons on disk."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.settings_file = home / "litwatch.toml"
        self.ledger_file = home / "ledger.sqlite"
        self.lexicon_folder = home / "lexicons"
        self.topics_folder = home / "topics"
        self.mail_folder = home / "mail"
        self.scratch_folder = home / "scratch"
        self.web_options: dict[str, Any] = {}  # from the command line, in place of the keys under [web]
        self._loaded: dict[str, tuple[Any, Any]] = {}

    @classmethod
    def open(cls, home: Path | None = None) -> Workspace:
        workspace = cls(home or default_home())
        try:
            workspace.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SettingsError(f"Cannot use {workspace.home}: {error.strerror}. Set LITWATCH_HOME.") from error
        _ = workspace.settings, workspace.ledger  # a mistake or a newer format stops every command at once
        return workspace

    @property
    def settings(self) -> Settings:
        return self._cached("settings", (_fingerprint([self.settings_file]), self.web_options), self._load_settings)

    def _load_settings(self) -> Settings:
        settings = load_settings(self.settings_file)
        given = {key: value for key, value in self.web_options.items() if value}
        return replace(settings, web=replace(settings.web, **given))

    @cached_property
    def ledger(self) -> Ledger:
        from monitor.ledger import Ledger

        return Ledger(self.ledger_file)

    @property
    def lexicon(self) -> Lexicon:
        from pipelines.lexicons.lexicon import Lexicon

        files = sorted(self.lexicon_folder.rglob("*"))
        return self._cached("lexicon", _fingerprint(files), lambda: Lexicon(self.lexicon_folder))

    @property
    def index(self) -> Index:
        settings = self.settings.index
        return self._cached("index", settings, lambda: connect_index(self.home, settings, self.index_name))

    @property
    def index_name(self) -> str:
        """Its own by default, since two workspaces under one name would overwrite each other's papers."""
        return self.settings.index.name or f"litwatch-{self.ledger.state.get('workspace/id')}"

    def watch(self, name: str) -> Watch:
        watches = self.settings.watches
        if name not in watches:
            known = f"The watches are: {', '.join(watches)}." if watches else "There are none yet."
            raise NotFoundError(f"No watch named {name!r}. {known} Add [watch.NAME] to {self.settings_file}.")
        return watches[name]

    def taxa(self, name: str) -> list[str]:
        """The taxonomy identifiers of a watch's organisms."""
        lexicon, taxa = self.lexicon, []
        for organism in self.watch(name).organisms:
            if not (taxon := lexicon.taxon(organism)) or not lexicon.organism_names(taxon):
                raise SettingsError(
                    f"watch.{name}.organisms: {organism!r} is not a known organism. "
                    "Use its scientific name or its NCBI Taxonomy number; `litwatch lexicon load` adds NCBI's taxdump."
                )
            taxa.append(taxon)
        return taxa

    def models_folder(self, watch: str) -> Path:
        """Holds one folder for each version, named by its number."""
        name = quote(watch, safe="")
        return self.home / "models" / (name if len(name) < 200 else watch)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One crawl, analysis or index write at a time, across threads and processes. May be nested."""
        from filelock import Timeout

        try:
            self._writer_lock.acquire(timeout=0)
        except Timeout:
            log.info("Another litwatch job is writing to this workspace; waiting for it.")
            self._writer_lock.acquire()
        try:
            yield
        finally:
            self._writer_lock.release()

    @contextmanager
    def without_other_daemon(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        try:
            held = FileLock(self.home / "daemon.lock").acquire(timeout=0)
        except Timeout:
            raise SettingsError(f"`litwatch run` is already running on {self.home}. Stop it first.") from None
        with held:
            yield

    @cached_property
    def _writer_lock(self) -> BaseFileLock:
        from filelock import FileLock

        return FileLock(self.home / "writer.lock")

    def _cached(self, name: str, key: Any, load: Any) -> Any:
        if name not in self._loaded or self._loaded[name][0] != key:
            self._loaded[name] = key, load()
        return self._loaded[name][1]


def _fingerprint(files: list[Path]) -> list[tuple[int, int, int]]:
    found = []
    for file in files:
        try:
            status = file.stat()
        except FileNotFoundError:
            continue
        found.append((status.st_ino, status.st_mtime_ns, status.st_size))
    return found
