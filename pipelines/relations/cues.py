"""Reads the wording of a statement: is it denied, is it only supposed, does it describe binding?

The patterns match lower-case words separated by single spaces, with "@" for a mention.
"""

import re
from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate

from pipelines.document import Span
from pipelines.relations.candidates import Pair, View
from pipelines.relations.linear import ASIDE


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


# Each denial, with the wording that affirms the same thing.
DENIALS = {
    r"(?:do|does|did) not(?! only| just)|(?:don|doesn|didn) ['’] t": "",
    r"cannot": "can",
    r"(?<!or )not(?! only| just| surprising| unexpected| least| until| exclusively"
    r"| solely| totally| entirely| completely| yet| known| clear| (?:well|fully) | ,)": "",
    r"never|no longer|(?:fail(?:s|ed)?|failure|inability) to": "",
    r"(?:unable|insufficient)(?= to)|incapable": "able",
    r"neither": "both",
    r"nor|rather than|instead of": "and",
    r"none": "all",
    r"no(?! (?:doubt|less|more|fewer|matter)\b| [.-])": "strong",
    r"(?:absent|excluded)(?= from)|absent(?= in)|undetect(?:able|ed)": "present",
    r"lack(?:s|ed)?(?= (?:\w+ ){0,2}(?:projection|input|connection|afferent|efferent|innervation))": "has",
    r"unaffected|unchanged|unaltered": "increased",
    r"dispensable": "required",
    r"independent(?:ly)? of": "through",
    r"without(?= (?:affect|alter|chang|bind|induc|increas|interact)ing)": "while",
}
DENIAL = _words("|".join(f"({pattern})" for pattern in DENIALS))
CLAUSE_EDGE = re.compile(r";|\b(?:but|whereas|while|although|though|however|because|since|yet|suggesting|indicating)\b")
SCOPE_END = re.compile(
    rf"{CLAUSE_EDGE.pattern}|, (?:and|which)\b|\) "
    r"|\b(?:unless|until|when|except|instead|in the absence|without|rather)\b"
    r"|\band (?:\w+ly |also |thus )?(?:is|are|was|were|\w+(?:ed|tes|ces|sses|nds|cts))\b"
)
LISTED = re.compile(r"@(?: (?:, |/ |and |or |nor |the )+@)+")
# What "but not" sets apart: up to the next comma, a verb after a mention, or a few words.
CONTRAST = re.compile(
    r"(?:(?:but|and|if|,|\() not|rather than|instead of)(?: (?![,.;)@])\S+){0,5}?"
    r"(?: @(?:(?: , @)*(?: ,)? (?:or|nor)(?: \w+){0,2} @| \( [^()]* \)| / @| and @(?= [,.)]))*|(?= [,.;)]|$))"
)
RELATIVE = re.compile(r"\b(?:which|that|who)(?: \w+){0,2} $")
PLURAL_SUBJECT = re.compile(r"(?: [\w@/-]+){0,3}? (?:(?:was|were|is|are|could|can|has|have) )?")
MUTUAL = re.compile(
    r" (?:be |been )?(?:\w+ly )?"
    r"(?:detect|observ|found|seen|demonstra|evident|interact|bind|associate|form|co\b|connected)"
)
NEGATIVE_OPENER = re.compile(r"no (?!effect|change|difference|influence)|none of|(?:neither|nor) (?:\w+ ){0,2}@")
UNDOING = re.compile(
    r" (?:\w+ly )?(?:destroy|abolish|disrupt|prevent|impair|interfere|block)\w* (?:\w+ ){0,3}"
    r"(?:binding|interaction|association|ability|capacity)"
)
# "B is not expressed in A mutants" says that A activates B.
LOST_IN_MUTANT = re.compile(
    r" (?:be )?(?:(?:detect|express|induc|observ|transcrib|found|seen|activat|up)\w* )?in (?:\w+ ){0,2}@"
    r"(?: - \w+)? (?:- )?(?:mutant|knock|null|deficient|deletion)"
)
FINDING_VERB = re.compile(r" (?:to )?(?:detect|observe|find|see|show|reveal|demonstrate|support|confirm)\b")

MODAL = _words(r"may|might|could(?! not| be (?:\w+ly )?\w+(?:ed|n)\b)|would")
HEDGE = _words(
    r"possibly|perhaps|probabl[ey]|presumabl[ey]|potentially|likely|(?:predicted|thought|believed|proposed) to"
)
HEDGED_LINK = _words(
    r"(?:putative|potential|possible|candidate|predicted|presumed) (?:\w+ )?"
    r"(?:targets?|interact\w+|partners?|substrates?|regulators?|projections?|connections?|role|link)"
)
ENQUIRY = _words(
    r"whether|(?:propos\w+|hypothesis|to test) that"
    r"|hypothesi[sz]\w+|speculat\w+|postulat\w+|possibility|(?:possible|likely|conceivable) that"
    r"|(?:ask|test|determin|examin|investigat|assess|see|unclear|unknown)\w* if"
    r"|(?:to|we) (?:\w+ )?(?:test|examin|investigat|explor|evaluat|assess|determin|stud[yi]|analy[sz])\w* the (?:\w+ )?"
    r"(?:effects?|role|ability|involvement|influence)"
    r"|(?:used|performed|conducted|employed|applied|carried out) to"
    r" (?:detect|verify|validate|confirm|assess|determine|examine|test|predict|explore|investigate|evaluate)"
)
FINDING = _words(r"(?:found|find|show|showed|demonstrated?|observed|confirmed|revealed) that")
OPEN_QUESTION = re.compile(
    r"(?: [\w-]+){0,4} (?:is|are|remains?) (?:\w+ )?(?:unknown|unclear|not known|to be determined)"
)
MUTUAL_MODAL = re.compile(r" (?:may|might|could) (?:\w+ )?(?:interact|bind|associate|form|be connected)")

BINDING = _words(
    r"bind\w*|bound|interact\w*|complex\w*|associat(?:es?|ed|ions?|ing)|\w*dimer\w*|\w*precipitat\w+|co(?: - )?purif\w+"
    r"|pull\w* (?:- )?down|cross(?: - | )?link\w*|two - hybrid|affinity|ligands?|recruit\w*|dock\w*|physical\w*"
)
OTHER_BINDING = re.compile(
    r"\b(?:genetic|functional|synergistic|epistatic)\w* interact\w*|interact\w* (?:genetically|functionally)"
    r"|\b(?:[dr]na|[ag]tp|calcium) (?:- )?binding"
    r"|\bb(?:inds?|inding|ound) (?:\w+ ){0,4}(?:@ )?(?:gene )?(?:promoter|enhancer)"
    r"|associated with (?:\w+ )?(?:increased|decreased|reduced|elevated|high|low)|- associated"
)
# A mention that stands for DNA or RNA, not for the protein.
NUCLEIC = re.compile(
    r"@(?: \( @ \))?(?: (?:, |and |or )+@)* (?:gene |proximal )?"
    r"(?:promoter|enhancer|chromatin|loc(?:us|i)|(?:pre - )?mrna|transcripts?\b|3 ['’′])"
)
NUCLEIC_PART = re.compile(r"(?:promoters?|enhancers?|utrs?|untranslated regions?)(?: regions?)? (?:\) )?of (?:the )?$")
ITSELF = _words(r"auto\w+|self|itself|own|homo\w*mer\w*|homophilic|\w*(?:dimer|oligomer|multimer)\w*|feedback")
BOTH_WAYS = _words(r"reciprocal\w*|interconnect\w*|bidirectional\w*|mutual\w*|between|connected")


class Wording:
    """A view's words as one string. Statements are located by spans of that string."""

    def __init__(self, view: View) -> None:
        self.view = view
        words = [
            "@" if kind else word if word in ("NO", "May") else word.lower()
            for word, kind in zip(view.words, view.types, strict=True)
        ]
        self.text = " ".join(words)
        self.starts = [0, *accumulate(len(word) + 1 for word in words)]
        self.denials = list(DENIAL.finditer(self.text))

    def extent(self, pair: Pair) -> Span:
        """From the start of the first mention to the end of the second."""
        (start, first_end), (_, end) = (self.view.places[index] for index in pair)
        return self.starts[start], self.starts[max(first_end, end)] - 1

    def word_span(self, position: int) -> Span:
        """Where in the document the word at a position of the string is."""
        index = bisect_right(self.starts, position) - 1
        return self.view.offsets[index], self.view.offsets[index] + len(self.view.words[index])

    def affirmed(self) -> View:
        """The view as it would read without its denials."""
        words, affirmations = list(self.view.words), list(DENIALS.values())
        for match in self.denials:
            first, dropped = bisect_right(self.starts, match.start()) - 1, match[0].count(" ")
            words[first : first + dropped + 1] = [affirmations[(match.lastindex or 1) - 1], *[""] * dropped]
            if words[first - 1 : first + 1] == ["but", ""]:
                words[first - 1] = "and"
        kept = [index for index, word in enumerate(words) if word or self.view.types[index]]
        moved = {old: new for new, old in enumerate(kept)}
        return replace(
            self.view,
            words=[words[index] for index in kept],
            offsets=[self.view.offsets[index] for index in kept],
            types=[self.view.types[index] for index in kept],
            places=[(moved[start], moved[end - 1] + 1) for start, end in self.view.places],
        )

    def is_denied(self, extent: Span) -> bool:
        return any(self._governs(denial, *extent) for denial in self.denials)

    def follows_denial(self, position: int) -> bool:
        return any(0 < position - denial.end() < 6 for denial in self.denials)

    def _governs(self, denial: re.Match[str], first: int, last: int) -> bool:
        text, (start, end) = self.text, denial.span()
        contrast = CONTRAST.search(text, max(start - 4, 0))
        if contrast and contrast.start() <= start:
            # "A, but not B, binds C" denies only what is said of B.
            return (contrast.start() <= first < contrast.end()) != (contrast.start() < last <= contrast.end())
        if start >= last:  # "A and B do not interact"
            return bool(PLURAL_SUBJECT.fullmatch(text, last, start) and MUTUAL.match(text, end))
        if SCOPE_END.search(LISTED.sub("@", ASIDE.sub("", text[end:last]))):
            return False
        if UNDOING.match(text, end):  # "does not prevent binding of A to B"
            return False
        if LOST_IN_MUTANT.match(text, end) and denial[0] not in ("unaffected", "unchanged", "unaltered", "dispensable"):
            return False
        if end <= first:  # "No projection from A to B", "We did not detect binding of A to B"
            opens = NEGATIVE_OPENER.match(text, start) or FINDING_VERB.match(text, end)
            return bool(opens) and "," not in LISTED.sub("@", text[end:first])
        # "A, which does not bind B, activates C"
        return not (RELATIVE.search(text, first, start) and "," in LISTED.sub("@", text[end:last]))

    def _clause(self, position: int) -> Span:
        edges = [match.start() for match in CLAUSE_EDGE.finditer(self.text)]
        start = max((edge for edge in edges if edge <= position), default=0)
        return start, min((edge for edge in edges if edge > position), default=len(self.text))

    def is_speculated(self, extent: Span) -> bool:
        text, (first, last) = self.text, extent
        start, end = self._clause(last - 1)
        inside = max(first, start), last
        return bool(
            ENQUIRY.search(FINDING.split(text[self._clause(first)[0] : last])[-1])
            or ((modal := MODAL.search(text, *inside)) and not (modal[0] == "could" and FINDING.search(text, 0, last)))
            or HEDGE.search(text, *inside)
            or HEDGED_LINK.search(text, max(start, first - 30), min(end, last + 25))
            or MUTUAL_MODAL.match(text, last)
            or OPEN_QUESTION.match(text, last)
            or text.endswith("?")
        )

    def _surroundings(self, extent: Span) -> str:
        first, last = extent
        return self.text[max(self._clause(first)[0], first - 50) : min(self._clause(last - 1)[1], last + 50)]

    def is_physical(self, extent: Span) -> bool:
        ends = (extent[0], extent[1] - 1)
        if any(NUCLEIC.match(self.text, at) or NUCLEIC_PART.search(self.text, 0, at) for at in ends):
            return False
        return bool(BINDING.search(OTHER_BINDING.sub("", self._surroundings(extent))))

    def is_promoter(self, position: int) -> bool:
        return self.text.startswith(("@ promoter", "@ gene promoter"), position)

    def is_reflexive(self, extent: Span) -> bool:
        return bool(ITSELF.search(self._surroundings(extent)))

    def is_reciprocal(self, extent: Span) -> bool:
        return bool(BOTH_WAYS.search(self._surroundings(extent)))
