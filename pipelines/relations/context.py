"""Gives each relation its species and, for an interaction, the method that detected it."""

from bisect import bisect_right

from pipelines.document import Document, Entity, Relation


def add_context(document: Document, sentences: list[list[Entity]]) -> None:
    """`sentences` holds the mentions of each sentence."""
    if not document.relations:
        return
    mentions = {mention.id: mention for mention in document.entities}
    starts = [start for start, _ in document.sentences]
    main_organism = max(document.organisms, key=document.organisms.__getitem__, default=None)
    for relation in document.relations:
        head, tail = mentions[relation.head], mentions[relation.tail]
        number = bisect_right(starts, max(head.start, tail.start)) - 1
        species = _nearest([m for m in sentences[number] if m.type == "species" and m.taxon], tail)
        relation.taxon = _gene_taxon(relation, head, tail) or (species.taxon if species else main_organism)
        if relation.type == "interaction":
            for nearby in (number, number - 1, number + 1):
                if 0 <= nearby < len(sentences) and (method := _nearest(_methods(sentences[nearby]), tail)):
                    relation.method = method.id
                    break


def _gene_taxon(relation: Relation, head: Entity, tail: Entity) -> str | None:
    """Regulation happens in the target's organism, even when the regulator is a pathogen's."""
    ends = (tail, head) if relation.type == "regulation" else (head, tail)
    return ends[0].taxon or ends[1].taxon


def _methods(mentions: list[Entity]) -> list[Entity]:
    """Those that detect interactions: PSI-MI terms, and given mentions that have no identifier."""
    return [m for m in mentions if m.type == "method" and (not m.ids or m.ids[0].startswith("MI:"))]


def _nearest(mentions: list[Entity], anchor: Entity) -> Entity | None:
    return min(mentions, key=lambda mention: abs(mention.start - anchor.start), default=None)
