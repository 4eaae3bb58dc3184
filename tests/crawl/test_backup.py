import zipfile

from monitor.workspace import Workspace
from tests.standin import Article


def test_a_restored_workspace_has_its_cursors_and_the_files_that_its_settings_name(
    crawler, standin, litwatch, tmp_path
):
    home, backup = crawler.workspace.home, tmp_path / "backup.zip"
    (home / "lists").mkdir()
    for file in (home / "ca.pem", home / "lists/cited.txt", home / "notes.txt", tmp_path / "outside.txt"):
        file.write_text("made up")
    standin.add(Article(1, "A made-up root"))
    crawler.run()
    crawler.configure('[mail]\nca_file = "ca.pem"\n[watch.roots]\ncited_by = ["lists/cited.txt", "../outside.txt"]')
    litwatch("backup", backup)
    with zipfile.ZipFile(backup) as archive:
        assert sorted(archive.namelist()) == ["ca.pem", "ledger.sqlite", "lists/cited.txt", "litwatch.toml"]

    crawler.ledger.db.connection.close()
    crawler.workspace.ledger_file.write_bytes(b"damaged" * 1000)
    (home / "ca.pem").unlink()
    assert "--replace" in litwatch("restore", backup, exit_code=1).stderr
    litwatch("restore", backup, "--replace")
    assert (home / "ca.pem").read_text() == (home / "lists/cited.txt").read_text() == "made up"
    ledger = Workspace.open().ledger
    assert ledger.papers.find("1") and ledger.state.get("cursor/pubmed/roots")


def test_a_closing_slash_names_a_folder_even_if_it_is_new(litwatch, tmp_path):
    litwatch("backup", f"{tmp_path}/backups/")
    assert [file.suffix for file in (tmp_path / "backups").iterdir()] == [".zip"]
