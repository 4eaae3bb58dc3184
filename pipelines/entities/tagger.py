"""Fills in a document's abbreviations, mentions, identifiers, species and organisms."""

from collections.abc import Sequence
from pathlib import Path

from pipelines.document import Document, Entity
from pipelines.entities.features import Reading
from pipelines.entities.gene_linking import GeneLinker
from pipelines.entities.linking import Context, Linker, read_context
from pipelines.entities.mentions import MentionFinder
from pipelines.entities.species import SpeciesClues
from pipelines.lexicons.lexicon import Lexicon

MODEL_FOLDER = Path(__file__).parents[1] / "models" / "entities"


class EntityTagger:
    def __init__(self, lexicon_folder: Path | None = None, model_folder: Path = MODEL_FOLDER) -> None:
        self.lexicon = Lexicon(lexicon_folder)
        self._mentions = MentionFinder(model_folder, self.lexicon)
        self._linker = Linker(self.lexicon)
        self._genes = GeneLinker(model_folder, self.lexicon)

    def annotate(self, documents: Sequence[Document], *, given: bool = False) -> None:
        """Documents need their sentences. With `given`, their mentions keep their ids, types and spans."""
        for document in documents:
            reading = Reading(document.text, document.sentences, self.lexicon)
            if given:
                document.entities = [Entity(e.id, e.type, e.start, e.end) for e in document.entities]
            else:
                document.entities = self._mentions.find(reading)
            others, context = self.other_mentions(document, reading, given=given)
            clues = SpeciesClues(document, others, reading)
            document.organisms = clues.shares()
            self._genes.link(document, context, clues)

    def other_mentions(self, document: Document, reading: Reading, *, given: bool) -> tuple[list[Entity], Context]:
        """Identifies all but the genes, which depend on the rest. Given mentions may leave out the organisms."""
        others = [entity for entity in document.entities if entity.type != "gene"]
        if given:
            taken = {
                offset for entity in others if entity.type == "species" for offset in range(entity.start, entity.end)
            }
            found = self._mentions.find(reading)
            others += [e for e in found if e.type == "species" and e.start not in taken]
        context = read_context(document, reading)
        self._linker.link(others, context)
        return others, context
