"""The yes-or-no questions that the models answer about each pair. They follow from the relation types."""

from typing import Literal

from pipelines.relations.candidates import FAMILIES
from pipelines.relations.types import RelationType

SIGNS: dict[str, Literal["+", "-"] | None] = {"up": "+", "down": "-", "unsigned": None}


def _questions(row: RelationType) -> list[str]:
    """Is it stated? If so: is the earlier mention its head, is a direction given, and which sign?"""
    details = []
    if row.directed and row.head == row.tail:
        details += ["forward", "directed"]
    if row.signed:
        details += SIGNS
    return [row.name, *(f"{row.name}.{detail}" for detail in details)]


QUESTIONS = {family: [question for row in rows for question in _questions(row)] for family, rows in FAMILIES.items()}


def stated_columns(family: str) -> list[int]:
    """Where among the family's questions it is asked whether a relation is stated at all."""
    return [QUESTIONS[family].index(row.name) for row in FAMILIES[family]]
