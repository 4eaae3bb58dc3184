"""`litwatch topic`."""

from pathlib import Path

import click

from monitor.cli import main, tell
from monitor.workspace import Workspace
from pipelines.topics.names import topic_names


@main.group()
def topic() -> None:
    """List the topics, and teach litwatch a lab's own.

    \b
    litwatch topic add cold_stress examples.txt
    litwatch search --topic cold_stress
    """


@topic.command()
@click.argument("name")
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.Path(exists=True, path_type=Path))
@click.option("--sentences", is_flag=True, help="Every sentence of the files is an example by itself.")
def add(name: str, files: tuple[Path, ...], sentences: bool) -> None:
    """Train a topic from example sentences or papers, and score what is already indexed.

    Give a text file with one sentence a line, or papers in any file that `ingest` reads. Records labelled
    irrelevant are counterexamples.

    \b
    litwatch topic add cold_stress sentences.txt
    litwatch topic add autophagy pmids.txt more.ris
    """
    from monitor.learning.topics import add_topic

    tell(add_topic(Workspace.open(), name, files, sentences).lines())


@topic.command(name="list")
def list_topics() -> None:
    """Print the built-in topics, then the lab's own.

    \b
    litwatch topic list
    """
    click.echo("\n".join(topic_names(Workspace.open().topics_folder)))


@topic.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove one of the lab's own topics, and its scores.

    \b
    litwatch topic remove cold_stress
    """
    from monitor.learning.topics import remove_topic

    remove_topic(Workspace.open(), name)
    tell([f"Removed {name}."])
