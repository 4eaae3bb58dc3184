"""Statements that span neighbouring sentences."""

import re
from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from pipelines.document import Entity, Relation
from pipelines.relations.candidates import Sentence, View, entity_type, find_views, lists, read_sentence
from pipelines.relations.cues import Wording

PRONOUN = (
    r"(?:^|(?<=, )|(?<=that ))[Ii]t"  # but not the empty "it" of "it is known that"
    r"(?! (?:\w+ ){1,4}?(?:that|whether|if|how)\b| (?:is|was) (?:\w+ )?(?:possible|necessary|important|difficult))"
)
PROTEIN = (
    r"(?:(?:\w+ed|recombinant|same|mature|native|endogenous|fusion) )?"
    r"(?:protein|enzyme|gene product|kinase|transcription factor|transporter|receptor)"
)
VERB_FOLLOWS = r"(?= (?:\w+(?:s|ed|ly|i[sz]e)|are|were|can|also|may|did|do|bind|interact|reside|accumulate)\b|[,.])"
# The type of entity, and whether the word stands for several.
ANAPHORS = {
    ("gene", False): re.compile(rf"(?:{PRONOUN}|\b[Tt]h(?:e|is) {PROTEIN}{VERB_FOLLOWS})\b"),
    ("gene", True): re.compile(rf"^They\b|\b(?:[Bb]oth|[Tt]hese|[Tt]he two|[Aa]ll three) {PROTEIN}s{VERB_FOLLOWS}"),
    ("brain_region", False): re.compile(rf"(?:{PRONOUN}|^This (?:nucleus|region|area|structure))\b"),
    ("brain_region", True): re.compile(r"^(?:Both|These) (?:nuclei|regions|areas|structures)\b"),
}
OPENING = re.compile(
    r"(?:.*(?:\bthat|[Ww]e (?:\w+ )?\w+|Here,?) )?(?:[Tt]he (?:[\w.]+ ){0,3}|Human |Yeast |Purified )?"
)
ANAPHOR_PRECISION = 0.8

INJECTION = re.compile(
    r"\b(?:(?:micro)?(?:inject|deposit|iontophore|infus)\w*|placed|appli(?:ed|cations?)|delivered)\b", re.IGNORECASE
)
TRACER = re.compile(
    r"[Tt]rac(?:er|ing)|(?:[Rr]etro|[Aa]ntero)grad|peroxidase|HRP|PHA-?L|leuco|dextran|BDA"
    r"|[Ff]luoro-?[Gg]old|[Ff]ast [Bb]lue|cholera|CT[Bb]|biocytin|rabies|tritiated|DiI|\blabell?(?:ed|ing)"
)
SITE_LEAD = re.compile(r"(?:\b(?:in|into|within|to|involving)|\b[Ii]nject\w+(?: of)?) (?:the )?(?:[\w-]+ ){0,2}$")
SAME_INJECTION = re.compile(r"\b(?:[Tt]h(?:ese|is)|[Ss]uch) (?:\w+ )?(?:injections?|deposits?)\b(?! in)")
LABELLED = re.compile(
    r"\b(?:label(?:l?ed|l?ing)?|filled|traced|(?:retro|antero)grade\w*|terminal (?:fields?|plexus\w*))\b"
)
FOUND_IN = re.compile(r"\b(?:in|within|throughout|to|over|occupied)\b")
FINDING_END = re.compile(r"\b(?:where|which|that|from|than)\b|$")
CELLS = re.compile(r"\b(?:retrograde\w*|cells?|neurone?s|somata|perikarya)\b")
TERMINALS = re.compile(r"\b(?:anterograde\w*|fib(?:er|re)s?|axons|terminals?|terminations?|boutons|varicosities)\b")
ADJECTIVE = re.compile(r"(?![Pp]ulvinar|[Cc]audate)\w+(?:al|ar|ic|ly|ate|ine)")
TRACING_CONFIDENCE = 0.75


def anaphor_views(text: str, previous: Sentence, current: Sentence) -> Iterator[View]:
    """Views in which "It" or "the enzyme" is a mention of the previous sentence's subject, paired with the rest."""
    (start, end), mentions = current
    for (kind, several), anaphor in ANAPHORS.items():
        own = [mention for mention in previous[1] if entity_type(mention) == kind]
        if not own or not (match := anaphor.search(text[start:end])):
            continue
        if not (subjects := _only_list(text, own) if several else _subject(text, previous[0][0], own)):
            continue
        subject, *others = subjects
        stand_in = structs.replace(subject, start=start + match.start(), end=start + match.end())
        # A mention before it is the likelier antecedent, and one next to it ("the kinase ERK") is the thing itself.
        if any(m.start <= stand_in.end + 1 and (entity_type(m) == kind or m.end > stand_in.start) for m in mentions):
            continue
        for view in find_views(text, (start, end), sorted([*mentions, stand_in], key=lambda mention: mention.start)):
            if pairs := [(i, j) for i, j in view.pairs if stand_in in (view.mentions[i], view.mentions[j])]:
                yield replace(view, pairs=pairs, followers=view.followers | {subject.id: others})


def _subject(text: str, sentence_start: int, mentions: list[Entity]) -> list[Entity]:
    """The only thing of its kind in the sentence or, of proteins, one that opens it."""
    first = mentions[0]
    alone = all(mention.start <= first.end + 2 for mention in mentions)  # its abbreviation may follow
    opens = entity_type(first) == "gene" and OPENING.fullmatch(text, sentence_start, first.start)
    return [first] if alone or opens else []


def _only_list(text: str, mentions: list[Entity]) -> list[Entity]:
    return mentions if len(mentions) > 1 and next(lists(text, mentions)) == mentions else []


def traced_connections(text: str, previous: Sentence, current: Sentence) -> Iterator[Relation]:
    """Tracer was injected into A, and labelled cells were found in B: then B projects to A."""
    found = _regions(text, current)
    if not found or not (site := _injection_site(text, previous)):
        return
    if INJECTION.search(SAME_INJECTION.sub("", text[slice(*current[0])])):
        return
    wording = Wording(read_sentence(text, current[0], "brain_region-brain_region", found))
    if not (labelled := LABELLED.search(wording.text)) or not (place := FOUND_IN.search(wording.text, labelled.end())):
        return
    end = next(FINDING_END.finditer(wording.text, place.end())).start()
    retrograde, anterograde = (bool(what.search(wording.text, 0, place.start())) for what in (CELLS, TERMINALS))
    if not (retrograde or anterograde):
        retrograde, anterograde = (way in text[slice(*previous[0])].lower() for way in ("retrograd", "anterograd"))
    for index, region in enumerate(wording.view.mentions):
        first, last = wording.extent((index, index))
        if place.end() < first < end and text[site.start : site.end].lower() != text[region.start : region.end].lower():
            head, tail = (region, site) if retrograde and not anterograde else (site, region)
            yield Relation(
                type="connectivity",
                head=head.id,
                tail=tail.id,
                directed=retrograde != anterograde,
                negated=wording.is_denied((labelled.start(), last)),
                speculated=wording.is_speculated((labelled.start(), last)),
                confidence=TRACING_CONFIDENCE,
                cross_sentence=True,
            )


def _regions(text: str, sentence: Sentence) -> list[Entity]:
    return [m for m in sentence[1] if m.type == "brain_region" and not ADJECTIVE.fullmatch(text, m.start, m.end)]


def _injection_site(text: str, sentence: Sentence) -> Entity | None:
    """None if there are several, for then it is not known which of them gave the label."""
    if not (injection := INJECTION.search(text, *sentence[0])) or not TRACER.search(text, *sentence[0]):
        return None
    sites = next(lists(text, [m for m in _regions(text, sentence) if m.start > injection.end()]), [])
    return sites[0] if len(sites) == 1 and SITE_LEAD.search(text, injection.start(), sites[0].start) else None
