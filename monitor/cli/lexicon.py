"""`litwatch lexicon`."""

from collections.abc import Callable, Iterable

import click
import msgspec

from monitor.cli import main, tell
from monitor.workspace import Workspace

later_option = click.option("--later", is_flag=True, help="Leave stored papers for the daemon or `litwatch reindex`.")


@main.group()
def lexicon() -> None:
    """Load, block and look up the names that mentions are identified by.

    \b
    litwatch lexicon show FT
    """


@lexicon.command()
@click.argument("sources", nargs=-1, required=True, metavar="PATH_OR_ADDRESS...")
@click.option("--type", "kind", help="The entity type, where the file does not say. It may be a new one.")
@click.option("--organism", help="The species of a lab's genes, or the one to take from a file of many.")
@click.option("--name", help="What to call the lexicon. The file's name by default.")
@later_option
def load(sources: tuple[str, ...], kind: str | None, organism: str | None, name: str | None, later: bool) -> None:
    """Load gene_info, TAIR's aliases, taxdump, an OBO ontology or your own table.

    Your own table has a "name" column and, if you like, synonyms, id, type, organism and parent.

    \b
    litwatch lexicon load gene_aliases.txt.gz
    litwatch lexicon load lines.xlsx --type cell_line
    """
    from monitor import lexicons

    if name and len(sources) > 1:
        raise click.UsageError("--name fits one file at a time.")
    workspace = Workspace.open()
    for source in sources:
        loaded = lexicons.load(workspace, source, name=name, kind=kind, organism=organism)
        tell([f"Loaded {loaded.name}: " + ", ".join(f"{n:,} of type {kind}" for kind, n in loaded.types.most_common())])
    _reanalyse(workspace, later)


@lexicon.command()
@click.argument("name")
@later_option
def remove(name: str, later: bool) -> None:
    """Remove a lexicon that was loaded.

    \b
    litwatch lexicon remove lines
    """
    from monitor import lexicons

    _change(lexicons.remove, "Removed", [name], later)


@lexicon.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@later_option
def block(names: tuple[str, ...], later: bool) -> None:
    """Never take a NAME for a mention, in any letter case.

    \b
    litwatch lexicon block GUS "green fluorescent protein"
    """
    from monitor import lexicons

    _change(lexicons.block, "Blocked", names, later)


@lexicon.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@later_option
def unblock(names: tuple[str, ...], later: bool) -> None:
    """Take a NAME off the blocked list.

    \b
    litwatch lexicon unblock GUS
    """
    from monitor import lexicons

    _change(lexicons.unblock, "Unblocked", names, later)


@lexicon.command()
@click.argument("words", nargs=-1, required=True, metavar="NAME")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object an entry.")
def show(words: tuple[str, ...], as_json: bool) -> None:
    """Show what a NAME or an identifier resolves to.

    \b
    litwatch lexicon show AtFT
    """
    from pipelines.entities.explaining import explain

    known = Workspace.open().lexicon
    for entry in explain(" ".join(words), known):
        if as_json:
            click.echo(msgspec.json.encode(msgspec.structs.asdict(entry)))
            continue
        organism = entry.type == "gene" and entry.taxon and known.organism_names(entry.taxon)
        click.echo(f"{entry.id}  {entry.name}  ({entry.type}{f', {organism[0]}' if organism else ''})")
        within = [parent.name for parent in map(known.entry, entry.parents) if parent]
        for label, values in (("also", entry.synonyms), ("within", within), ("see", entry.xrefs)):
            if values:
                click.echo(f"    {label}: {'; '.join(values)}")


@lexicon.command(name="list")
def list_lexicons() -> None:
    """List the lexicons in use and the blocked names.

    \b
    litwatch lexicon list
    """
    from pipelines.lexicons.lexicon import blocked_names

    workspace = Workspace.open()
    for table in workspace.lexicon.tables:
        types = ", ".join(sorted({kind for kind, _ in table.header.groups}))
        click.echo(f"{table.name}: {table.header.count:,} entries ({types}); {table.header.source}")
    for name in blocked_names(workspace.lexicon_folder):
        click.echo(f"blocked: {name}")


def _change(change: Callable[[Workspace, str], None], done: str, names: Iterable[str], later: bool) -> None:
    workspace = Workspace.open()
    for name in names:
        change(workspace, name)
        tell([f"{done} {name}."])
    _reanalyse(workspace, later)


def _reanalyse(workspace: Workspace, later: bool) -> None:
    if not later and workspace.ledger.papers.sample(1):
        from monitor.processing import process

        tell(process(workspace).lines())
