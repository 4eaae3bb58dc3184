"""Metabolic events: a trigger word with its substrates, products and enzymes."""

import re
from collections.abc import Iterator
from typing import Literal

from pipelines.document import Document, Entity, Event, Relation, Span
from pipelines.relations.candidates import View, read_sentence
from pipelines.relations.cues import Wording

MAKING = (
    r"(?:over)?produc(?:e[sd]?|ing|tion)|(?:bio)?synthes(?:is|i[sz](?:e[sd]?|ing))"
    r"|form(?:ation|s|ed)|generat(?:e[sd]?|ing|ion)"
)
USING = (
    r"consum(?:e[sd]?|ing|ption)|utili[sz](?:e[sd]?|ing|ation)|(?:bio)?degrad(?:e[sd]?|ing|ation)|catabolism|breakdown"
    r"|(?:catabol|metabol)i[sz](?:e[sd]?|ing)|ferment(?:s|ed|ing|ation)|hydroly(?:sis|[sz](?:e[sd]?|ing))"
)
CHANGING = (
    r"(?:inter|bio)?conver(?:t(?:s|ed|ing)?|sion)|(?:bio)?transform(?:s|ed|ing|ation)|cleav(?:e[sd]?|ing|age)"
    r"|oxidi[sz](?:e[sd]?|ing)|oxidation|reduc(?:e[sd]?|ing|tion)|condens(?:e[sd]?|ing|ation)|decompos(?:e[sd]?|ition)"
    r"|\w+(?:ylat|aminat|hydrat|genat|meri[sz])(?:e[sd]?|ing|ion|ation)"
)
TRIGGERS = {
    "production": MAKING + r"|products?|yield(?:s|ed|ing)?|makes?|made|releas(?:e[sd]?|ing)|form",
    "consumption": rf"{USING}|{CHANGING}|substrates?|metabolism",
    "reaction": f"{CHANGING}|{USING}|{MAKING}",
}
TRIGGER_PATTERNS = {kind: re.compile(rf"\b(?:{words})\b") for kind, words in TRIGGERS.items()}
CATALYSIS = re.compile(r"\b(?:cataly[sz]\w+|reactions?)\b")
ANY_TRIGGER = re.compile(
    r"produc|synthes|form[ase]|generat|consum|utili[sz]|degrad|abolism|aboli[sz]|breakdown|ferment|hydroly|conver"
    r"|cleav|oxid[ia]|reduc|condens|decompos|ylat|aminat|hydrat|genat|meri[sz]",
    re.IGNORECASE,
)

# Wordings that state an event whether or not an enzyme is named. "@" is a chemical.
CHEMICALS = r"@(?: \( @ \))?(?: (?:, |and |or |plus |with )+@(?: \( @ \))?)*"
SUBSTRATES, PRODUCTS = f"(?P<substrates>{CHEMICALS})", f"(?P<products>{CHEMICALS})"
PASSIVE = r"(?:is|are|was|were|be|been) (?:not |then |further |\w+ly )*"
INTO = r"(?:in)?to (?:form |give |yield |produce )?"
NOUN = r"\w+(?:ion|sis|ism|down)\b"
WORDINGS = [
    re.compile(wording)
    for wording in (
        rf"\b(?P<trigger>{CHANGING}|{USING}) (?:of )?{SUBSTRATES} {INTO}{PRODUCTS}",
        rf"{SUBSTRATES} {PASSIVE}(?P<trigger>{CHANGING}|{USING}) {INTO}{PRODUCTS}",
        rf"\b(?P<trigger>{MAKING}) (?:of )?{PRODUCTS} from {SUBSTRATES}",
        rf"{PRODUCTS} (?:{PASSIVE})?(?P<trigger>{MAKING}) from {SUBSTRATES}",
        rf"\b(?P<trigger>{MAKING}) (?:of )?{PRODUCTS}(?! -)",
        rf"{PRODUCTS} (?:{PASSIVE}|(?={NOUN}))(?P<trigger>{MAKING})\b(?! of)",
        rf"\b(?P<trigger>{USING}) (?:of )?{SUBSTRATES}(?! -)",
        rf"{SUBSTRATES} (?:{PASSIVE}|(?={NOUN}))(?P<trigger>{USING})\b(?! of)",
    )
]
WORDING_CONFIDENCE = 0.7


def find_events(document: Document, sentences: list[list[Entity]]) -> Iterator[Event]:
    """`sentences` holds the mentions of each sentence. Needs the document's relations."""
    metabolic: dict[str, list[Relation]] = {}
    for relation in document.relations:
        if relation.type in ("production", "consumption"):
            metabolic.setdefault(relation.tail, []).append(relation)
    for span, mentions in zip(document.sentences, sentences, strict=True):
        chemicals = [mention for mention in mentions if mention.type == "chemical"]
        relations = [relation for chemical in chemicals for relation in metabolic.get(chemical.id, [])]
        if relations or (chemicals and ANY_TRIGGER.search(document.text, *span)):
            wording = Wording(read_sentence(document.text, span, "gene-chemical", chemicals))
            catalysed = list(_catalysed(wording, relations))
            yield from sorted([*catalysed, *_uncatalysed(wording, catalysed)], key=lambda event: event.trigger)


def _kind(substrates: list[str], products: list[str]) -> Literal["production", "consumption", "reaction"]:
    return "reaction" if substrates and products else "production" if products else "consumption"


def _catalysed(wording: Wording, relations: list[Relation]) -> Iterator[Event]:
    """What one enzyme consumes and produces is one event, which enzymes that do the same share."""
    by_enzyme: dict[tuple[str, bool, bool], list[Relation]] = {}
    for relation in relations:
        by_enzyme.setdefault((relation.head, relation.negated, relation.speculated), []).append(relation)
    events: dict[tuple[object, ...], Event] = {}
    for (enzyme, negated, speculated), own in by_enzyme.items():
        substrates, products = ([r.tail for r in own if r.type == name] for name in ("consumption", "production"))
        kind = _kind(substrates, products)
        if trigger := _nearest_trigger(wording, kind, own[0].tail):
            event = Event(kind, trigger, substrates, products, [], negated, speculated, min(r.confidence for r in own))
            events.setdefault((*substrates, None, *products, negated, speculated), event).enzymes.append(enzyme)
    yield from events.values()


def _nearest_trigger(wording: Wording, kind: str, chemical: str) -> Span | None:
    view = wording.view
    places = (
        place for mention, place in zip(view.mentions, view.places, strict=True) if chemical in _members(view, mention)
    )
    anchor = wording.starts[next(places)[0]]
    found = list(TRIGGER_PATTERNS[kind].finditer(wording.text)) or list(CATALYSIS.finditer(wording.text))
    nearest = min(found, key=lambda match: min(abs(match.end() - anchor), abs(match.start() - anchor)), default=None)
    return wording.word_span(nearest.start()) if nearest else None


def _members(view: View, mention: Entity) -> list[str]:
    return [mention.id, *(follower.id for follower in view.followers.get(mention.id, []))]


def _uncatalysed(wording: Wording, catalysed: list[Event]) -> Iterator[Event]:
    view, triggers = wording.view, {event.trigger for event in catalysed}
    told = {(role, chemical) for e in catalysed for role in ("substrates", "products") for chemical in getattr(e, role)}
    for match in (match for pattern in WORDINGS for match in pattern.finditer(wording.text)):
        roles = {
            role: [
                member
                for mention, (start, _) in zip(view.mentions, view.places, strict=True)
                if match.start(role) <= wording.starts[start] < match.end(role)
                for member in _members(view, mention)
            ]
            for role in ("substrates", "products")
            if role in match.groupdict()
        }
        trigger = wording.word_span(match.start("trigger"))
        if trigger in triggers or any((role, chemical) in told for role in roles for chemical in roles[role]):
            continue
        triggers.add(trigger)
        substrates, products = roles.get("substrates", []), roles.get("products", [])
        yield Event(
            _kind(substrates, products),
            trigger,
            substrates,
            products,
            negated=wording.is_denied(match.span()) or wording.follows_denial(match.start()),
            speculated=wording.is_speculated((max(0, match.start() - 12), match.end())),
            confidence=WORDING_CONFIDENCE,
        )
