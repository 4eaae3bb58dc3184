"""`litwatch search`, and the options that every command with a query shares."""

import atexit
import functools
import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from monitor.cli import main

if TYPE_CHECKING:
    from search.evidence import Evidence, Hit
    from search.query import Query

_SHARE = click.FloatRange(0, 1)
_OPTIONS = (
    click.argument("words", nargs=-1),
    click.option("--entity", "entities", multiple=True, metavar="E", help="A name, synonym or identifier. Repeatable."),
    click.option("--pair", nargs=2, metavar="A B", help="Two entities. Stated relations rank above co-mentions."),
    click.option("--relation", metavar="TYPE", help="Only stated relations of this type, such as regulation."),
    click.option("--min-confidence", type=_SHARE, default=0.0, metavar="P", help="Only stated relations this sure."),
    click.option("--topic", metavar="T", help="Rank by a topic's score, such as flowering."),
    click.option("--level", default="sentence", help="Score the topic by sentence, window5, window7 or paper."),
    click.option("--min-topic-score", type=_SHARE, default=0.0, metavar="P", help="Leave out what scores less."),
    click.option("--watch", metavar="NAME", help="Only this watch's papers."),
    click.option("--band", "bands", multiple=True, metavar="BAND", help="Only this band, such as accept. Repeatable."),
    click.option("--since", default="", metavar="DATE", help="Published in or after YYYY, YYYY-MM or YYYY-MM-DD."),
    click.option("--until", default="", metavar="DATE", help="Published in or before this year, month or day."),
    click.option("--journal", default="", metavar="NAME", help="Only this journal."),
    click.option("--species", metavar="NAME", help="Only this organism, by name or NCBI Taxonomy number."),
    click.option("--min-share", type=_SHARE, default=0.0, metavar="P", help="Its least share of the species named."),
    click.option("--section", "sections", multiple=True, metavar="NAME", help="Such as results or legend. Repeatable."),
    click.option("--include-discarded", is_flag=True, help="Also find discarded papers, by their words."),
    click.option("--newest-first", is_flag=True, help="Order by date and not by score."),
)
_WARNINGS = {"retracted": "RETRACTED", "concern": "EXPRESSION OF CONCERN"}
_MATCHES = {"sentence": "named in one sentence", "paper": "named in separate sentences"}
# Elasticsearch's client loads these if they are installed, which takes longer than all the rest of a search.
_UNUSED_EXTRAS = ("pyarrow", "httpx", "requests", "aiohttp", "opentelemetry")


def query_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the search options, as one argument `query`."""

    @functools.wraps(command)
    def with_query(*arguments: Any, **options: Any) -> None:
        from search.query import Query, choice_name, topic_name

        fields = {name: options.pop(name) for name in Query.__struct_fields__ if name in options and name != "limit"}
        fields["words"] = _as_typed(fields["words"])
        fields["entities"] = list(fields["entities"])
        for name in ("bands", "sections"):
            fields[name] = [choice_name(typed) for typed in fields[name]]
        for name in ("relation", "level"):
            fields[name] = fields[name] and choice_name(fields[name])
        fields["topic"] = fields["topic"] and topic_name(fields["topic"])
        query = Query(**fields)
        query.check()
        command(*arguments, query=query, **options)

    for option in reversed(_OPTIONS):
        with_query = option(with_query)  # type: ignore[assignment]
    return with_query


def _as_typed(words: tuple[str, ...]) -> str:
    """Puts back the quotes that the shell took off a phrase among other words: cold "floral transition"."""
    if len(words) == 1:
        return words[0]
    is_query = ('"', "(", " AND ", " OR ", "NOT ")
    return " ".join(
        f'"{word}"' if " " in word and not any(sign in word for sign in is_query) else word for word in words
    )


@contextmanager
def _quick_imports() -> Iterator[None]:
    atexit.register(gc.freeze)  # else a fifth of the command's time goes on collecting modules as it ends
    gc.disable()
    hidden = [name for name in _UNUSED_EXTRAS if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        gc.enable()
        for name in hidden:
            del sys.modules[name]


@main.command()
@query_options
@click.option("--limit", type=click.IntRange(0), default=20, show_default=True, metavar="N", help="Papers to show.")
@click.option("--json", "as_json", is_flag=True, help="One paper a line, as JSON.")
def search(query: "Query", limit: int, as_json: bool) -> None:
    """Find papers, and show the sentences that match.

    \b
    litwatch search '"floral transition" AND (cold OR vernali*)'
    litwatch search --pair FT CO --relation regulation
    litwatch search --entity FLC --topic subcellular_location --section results
    """
    import msgspec

    from monitor.workspace import Workspace
    from search.query import DEEPEST_HIT

    workspace = Workspace.open()
    if query.watch:
        workspace.watch(query.watch)
    with _quick_imports():
        index = workspace.index
    query.limit = limit if limit <= DEEPEST_HIT else 0
    results = index.search(query, workspace.lexicon)
    for hit in results.hits if limit <= DEEPEST_HIT else islice(index.scan(query, workspace.lexicon), limit):
        click.echo(msgspec.json.encode(hit.summary()) if as_json else _describe(hit))
    if results.total:
        shown = f"The best {limit:,} of " if limit < results.total else ""
        click.echo(f"{shown}{results.total:,} paper{'s' * (results.total > 1)}.", err=True)
    elif not index.count():
        click.echo("Nothing is indexed yet. Run `litwatch update` or `litwatch ingest FILE`.", err=True)
    else:
        hint = (
            " --include-discarded also searches discarded papers."
            if query.words and not query.include_discarded
            else ""
        )
        click.echo(f"No paper matches.{hint}", err=True)


def _printable(text: str) -> str:
    """A paper's text must not be able to command the terminal."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def _describe(hit: "Hit") -> str:
    paper = hit.paper
    warnings = "".join(click.style(f"[{_WARNINGS[flag]}] ", fg="red", bold=True) for flag in paper.flags)
    facts = [
        f"PMID {paper.pmid}" if paper.pmid else paper.id,
        paper.journal,
        paper.published,
        f"score {hit.score:.2f}" if hit.score else "",
        _MATCHES.get(hit.match or "", ""),
        "" if hit.document else "discarded",
    ]
    lines = [
        warnings + click.style(_printable(paper.title or paper.text[:80] + "..."), bold=True),
        click.style(_printable(" | ".join(filter(None, facts))), dim=True),
    ]
    for evidence in hit.evidence:
        lines += _evidence_lines(evidence)
    return "\n".join(lines) + "\n"


def _evidence_lines(evidence: "Evidence") -> Iterator[str]:
    # Colour is lost in a pipe or a file, so there the matches are starred.
    mark = functools.partial(click.style, fg="yellow", bold=True) if sys.stdout.isatty() else "*{}*".format
    text = "".join(mark(_printable(part)) if marked else _printable(part) for part, marked in evidence.pieces())
    score = "" if evidence.topic_score is None else f" {evidence.topic_score:.2f}"
    yield f"  {click.style(f'[{evidence.section}{score}]', dim=True)} {text}"
    surest = {(said.fact, said.stance): said for said in reversed(evidence.statements)}
    for said in reversed(surest.values()):
        wording = _printable(said.fact.wording(said.head, said.tail))
        yield click.style(f"    {wording} ({said.stance}, {said.confidence:.2f})", fg="cyan")
