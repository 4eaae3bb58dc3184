"""The project's own small tables, kept as tab-separated text that a biologist can read and mend."""

import csv
from importlib.resources import files


def own_table(name: str) -> list[dict[str, str]]:
    lines = (files(__name__) / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
