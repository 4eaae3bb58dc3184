"""Fills in a document's abbreviations, mentions and organisms."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pipelines.document import Abbreviation, Document, Entity
from pipelines.entities.matching import Match, phrase_matches, word_key
from pipelines.lexicons.lexicon import Lexicon
from pipelines.text.abbreviations import find_definitions
from pipelines.text.tokens import Tokens

_PRECEDENCE = ["method", "location", "brain_region", "disease", "species", "chemical", "gene"]


class EntityTagger:
    def __init__(self, lexicon_folder: Path | None = None) -> None:
        self._lexicon = Lexicon(lexicon_folder)
        self.version = self._lexicon.version

    def annotate(self, documents: Sequence[Document], *, given: bool = False) -> None:
        for document in documents:
            text = document.text
            document.abbreviations = [
                Abbreviation(text[slice(*short)], text[slice(*long)]) for short, long in find_definitions(text)
            ]
            if not given:
                document.entities = self._mentions(Tokens(text))
            self._identify(document)

    def _mentions(self, tokens: Tokens) -> list[Entity]:
        matches = phrase_matches(tokens, self._lexicon)
        matches += [Match(n, n, key) for n, word in enumerate(tokens.words) if (key := word_key(word, self._lexicon))]
        found: list[Entity] = []
        for first, last, key in sorted(matches, key=lambda match: (match.first, -match.last)):
            start, end = tokens.starts[first], tokens.ends[last]
            name = tokens.text[start:end]
            plain = name[1:].islower() and name.replace(" ", "").isalpha()
            kinds = {hit.type for hit in self._lexicon.hits(key)}
            kinds = kinds - {"gene"} if plain else kinds
            kinds = kinds & {"gene"} if name.isupper() else kinds
            if (
                kinds
                and len(name) > (3 if plain else 1)
                and not name.isdigit()
                and (not found or found[-1].end <= start)
            ):
                kind = next((kind for kind in _PRECEDENCE if kind in kinds), min(kinds))
                found.append(Entity(f"T{len(found) + 1}", kind, start, end, confidence=0.5))
        return found

    def _identify(self, document: Document) -> None:
        taxa: Counter[str] = Counter()
        for entity in sorted(document.entities, key=lambda entity: entity.type == "gene"):
            entries = [
                e for e in self._lexicon.lookup(document.text[entity.start : entity.end]) if e.type == entity.type
            ]
            if entity.type == "gene":
                entity.taxon = [*dict(taxa.most_common(1)), *document.expected_taxa, "9606"][0]
                entries = [entry for entry in entries if entry.taxon == entity.taxon]
            if entries:
                entity.ids, entity.name, entity.taxon = [entries[0].id], entries[0].name, entries[0].taxon
            if entity.type == "species" and entity.taxon:
                taxa[entity.taxon] += 1
        document.organisms = {taxon: count / taxa.total() for taxon, count in taxa.items()}
