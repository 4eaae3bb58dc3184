"""A workspace's own lexicons: loaded from files and addresses, fetched for its watches, or blocked by name."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from monitor import clock
from monitor.workspace import Workspace
from pipelines.errors import InputError, LitwatchError, NotFoundError, ServiceError
from pipelines.lexicons.keys import name_key
from pipelines.lexicons.lexicon import BLOCKED, blocked_names
from pipelines.lexicons.table import SUFFIX
from pipelines.lexicons.tables import own_table
from pipelines.saving import replace_file

if TYPE_CHECKING:
    from pipelines.lexicons.loading import Loaded

REFETCH_AFTER, RETRY_AFTER = timedelta(days=30), timedelta(hours=6)
LONGEST_NAME = 300
_FILE_ENDINGS = re.compile(r"(\.(gz|txt|tsv|csv|xlsx|obo|dmp|tar|tgz))+$", re.IGNORECASE)


def load(
    workspace: Workspace, source: str, *, name: str | None = None, kind: str | None = None, organism: str | None = None
) -> "Loaded":
    """Loads a path or an address. A lexicon of the same name is replaced."""
    from pipelines.lexicons.loading import load_file

    taxon = organism and workspace.lexicon.taxon(organism)
    if organism and not taxon:
        raise InputError(f"{organism!r} is not a known organism. Use its scientific name or its NCBI Taxonomy number.")
    with _on_disk(source) as path, workspace.writing():
        stem = re.sub(r"[^\w.-]+", "_", name or _FILE_ENDINGS.sub("", path.name)).strip(".")[:80] or "lexicon"
        return load_file(path, workspace.lexicon_folder, name=stem, source=_shown(source), kind=kind, taxon=taxon)


def remove(workspace: Workspace, name: str) -> None:
    loaded = [table.name for table in workspace.lexicon.loaded]
    if name not in loaded:
        raise NotFoundError(f"No lexicon named {name!r} is loaded. Loaded: {', '.join(loaded) or 'none'}.")
    with workspace.writing():
        (workspace.lexicon_folder / f"{name}{SUFFIX}").unlink()


def block(workspace: Workspace, name: str) -> None:
    """From now on the name is no mention, in any case or spelling."""
    if not name_key(name):
        raise InputError(f"{name!r} has no letter or digit, so it cannot be a name.")
    if not name.isprintable() or len(name) > LONGEST_NAME:
        raise InputError(f"A name is one line of at most {LONGEST_NAME} characters.")
    _set_blocked(workspace, name, [" ".join(name.split())])


def unblock(workspace: Workspace, name: str) -> None:
    if name_key(name) not in workspace.lexicon.blocked:
        raise NotFoundError(f"{name!r} is not blocked. `litwatch lexicon list` shows the names that are.")
    _set_blocked(workspace, name, [])


def fetch_for_watches(workspace: Workspace, now: datetime | None = None) -> list[str]:
    """Loads NCBI's gene file for each watched organism, at most monthly. Says what it loaded."""
    settings, now = workspace.settings, now or clock.now()
    organisms = (organism for watch in settings.watches.values() for organism in watch.organisms)
    watched = set(map(workspace.lexicon.taxon, organisms)) if settings.lexicons.fetch else set()
    done: list[str] = []
    failures: list[str] = []
    for row in own_table("gene_files"):
        key = f"lexicon_due:{row['taxon']}"
        if row["taxon"] not in watched or now < (workspace.ledger.state.get(key, datetime) or now):
            continue
        if failures:  # the server is probably down, so spare the other waits
            workspace.ledger.state.set(key, now + RETRY_AFTER / 2)
            continue
        try:
            loaded = load(
                workspace, f"{settings.lexicons.gene_info_url.rstrip('/')}/{row['path']}.gene_info.gz", kind="gene"
            )
        except LitwatchError as error:
            failures.append(str(error))
            workspace.ledger.state.set(key, now + RETRY_AFTER)
        else:
            workspace.ledger.state.set(key, now + REFETCH_AFTER)
            done.append(f"Loaded {loaded.types.total():,} genes from {loaded.name}.")
    if failures:
        raise ServiceError(failures[0])
    return done


def cited_pmids(source: str, taxa: Iterable[str]) -> set[str]:
    """The papers that TAIR's Locus_Published or NCBI's gene2pubmed cites for these species."""
    from pipelines.lexicons.loading import read_cited

    with _on_disk(source) as path:
        return read_cited(path, taxa)


def _set_blocked(workspace: Workspace, name: str, spellings: list[str]) -> None:
    from filelock import FileLock

    with FileLock(workspace.home / "blocked.lock"):  # not the writer's lock, which a crawl holds for long
        others = [other for other in blocked_names(workspace.lexicon_folder) if name_key(other) != name_key(name)]
        replace_file(workspace.lexicon_folder / BLOCKED, "".join(f"{line}\n" for line in others + spellings).encode())


@contextmanager
def _on_disk(source: str) -> Iterator[Path]:
    if "://" not in source:
        yield Path(source).expanduser().absolute()
        return
    if not source.startswith(("http://", "https://")):
        raise InputError(
            f"{_shown(source)}: only http and https addresses can be fetched. NCBI's ftp:// ones work as https://."
        )
    from monitor.sources import download

    with TemporaryDirectory() as folder:
        path = Path(folder) / (Path(urlsplit(source).path).name.strip(".") or "lexicon")
        download(source, path)
        yield path


def _shown(source: str) -> str:
    """Without the password or key that an address may hold."""
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", source) if "://" in source else Path(source).name
