"""The manual cannot fall behind the product. `python -m tests.core.test_docs` writes the command reference anew."""

import re
import shlex
from pathlib import Path

import click
import msgspec

from monitor.cli import main
from monitor.settings import Settings, Watch

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
REFERENCE = ROOT / "docs" / "commands.md"


def contexts(command=main, parent=None):
    name = command.name if parent else "litwatch"
    context = click.Context(command, parent, name, terminal_width=110, **command.context_settings)
    yield context
    for _, child in sorted(getattr(command, "commands", {}).items()):
        yield from contexts(child, context)


def reference():
    sections = (f"## {context.command_path}\n\n```text\n{context.get_help()}\n```\n" for context in contexts())
    return "\n".join(["# Commands\n\nThis page is generated from `--help`.\n", *sections])


def test_the_command_reference_is_the_real_help():
    assert REFERENCE.read_text() == reference(), "run: python -m tests.core.test_docs"


def test_every_command_shows_an_example():
    leaves = [context for context in contexts() if not isinstance(context.command, click.Group)]
    assert [context.command_path for context in leaves if context.command_path not in context.command.help] == []


def test_every_setting_is_documented():
    sections = [field.type for field in msgspec.structs.fields(Settings) if field.name != "watches"]
    keys = {field.encode_name for section in [*sections, Watch] for field in msgspec.structs.fields(section)}
    assert keys - set(re.findall(r"`(\w+)`", (ROOT / "docs" / "settings.md").read_text())) == set()


def test_links_between_pages_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_readmes_commands_work_on_the_demo(litwatch, tmp_path, monkeypatch):
    tour = litwatch("demo", "--folder", tmp_path / "demo").stdout
    assert "made up" in tour and "digest is" in tour
    monkeypatch.setenv("LITWATCH_HOME", str(tmp_path / "demo"))
    monkeypatch.chdir(ROOT)
    examples = "".join((ROOT / "README.md").read_text().split("```")[1::2])
    commands = re.findall(r"^litwatch (.+)$", examples, re.MULTILINE)
    assert len(commands) >= 4
    for command in commands:
        assert litwatch(*shlex.split(command, comments=True)).stdout.strip(), command


if __name__ == "__main__":
    REFERENCE.write_text(reference())
