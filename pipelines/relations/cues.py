"""Reads the wording of a statement: is it denied, is it only supposed, does it describe binding?"""

import re
from dataclasses import replace

from pipelines.document import Span
from pipelines.relations.candidates import View


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


# Each denial with the wording that affirms the same thing.
DENIALS = {
    r"(?:do|does|did) (?:not|n ' t)(?! only| just)": "",
    r"cannot": "can",
    r"not(?! only| just| surprising\w*| unexpected\w*| yet| least| until)": "",
    r"never|no longer": "",
    r"(?:fail(?:s|ed)?|failure|inability) to": "",
    r"(?:unable|insufficient)(?= to)": "able",
    r"incapable": "capable",
    r"neither": "both",
    r"nor": "and",
    r"none": "all",
    r"no(?! (?:doubt|less|more|fewer|matter)\b| \.)": "strong",
    r"absent(?= from| in)|excluded(?= from)|undetect(?:able|ed)": "present",
    r"devoid": "full",
    r"lack(?:s|ed)?(?= (?:\w+ ){0,2}(?:projection|input|connection|afferent|efferent|innervation))": "has",
    r"unaffected|unchanged|unaltered": "increased",
    r"dispensable": "required",
    r"independent(?:ly)? of": "through",
    r"rather than|instead of": "and",
    r"without(?= (?:affect|alter|chang|bind|induc|increas|interact)ing)": "while",
}
DENIAL = re.compile("|".join(rf"\b({pattern})\b" for pattern in DENIALS))
CLAUSE_EDGE = re.compile(r";|\b(?:but|whereas|while|although|though|however|because|since|yet|suggesting|indicating)\b")
MODAL = _words(r"may|might|could(?! not| be (?:detected|seen|observed|traced|demonstrated|shown))|would")
HEDGE = _words(r"possibl[ey]|perhaps|probabl[ey]|presumabl[ey]|potentially|likely|(?:predicted|thought|believed) to")
HEDGED_LINK = _words(
    r"(?:putative|potential|candidate|predicted|presumed) (?:\w+ )?"
    r"(?:targets?|interact\w+|partners?|substrates?|regulators?|projections?|connections?)"
)
ENQUIRY = _words(
    r"whether|hypothesi[sz]\w+|speculat\w+|postulat\w+|possibility"
    r"|(?:ask|test|determin|examin|investigat|assess|see|unclear|unknown)\w* if"
    r"|(?:to|we) (?:test|examin|investigat|explor|evaluat|assess|determin|stud[yi]|analy[sz])\w* the (?:\w+ )?"
    r"(?:effects?|role|ability|involvement|influence)"
)
FINDING = _words(r"(?:found|find|show|showed|demonstrated?|observed|confirmed|revealed) that")
OPEN_QUESTION = _words(r"(?:is|are|remains?) (?:\w+ )?(?:unknown|unclear|not known|to be (?:determined|established))")
BINDING = _words(
    r"bind\w*|bound|interact\w*|complex\w*|associat(?:es?|ed|ion|ions|ing)|\w*dimer\w*|\w*precipitat\w+|co ?-? ?purif\w+"
    r"|pull\w* (?:- )?down|cross (?:- )?link\w*|two - hybrid|affinity|ligands?|recruit\w*|dock\w*|physical\w*"
)
NOT_PHYSICAL = _words(
    r"(?:genetic|functional|synergistic|epistatic)\w* interact\w*|interact\w* (?:genetically|functionally)"
)
BOTH_WAYS = _words(r"reciprocal\w*|interconnect\w*|bidirectional\w*|mutual\w*")


class Wording:
    """The lower-case words of a view, with mentions hidden: "NO" and "May" are names too."""

    def __init__(self, view: View) -> None:
        self.view = view
        words = [
            "@" if kind or word == "NO" else word.lower() for word, kind in zip(view.words, view.types, strict=True)
        ]
        self.text = " ".join(words)
        self.starts = [0]
        for word in words:
            self.starts.append(self.starts[-1] + len(word) + 1)
        self.denials = list(DENIAL.finditer(self.text))

    def extent(self, pair: tuple[int, int]) -> Span:
        """From the start of the first mention to the end of the second."""
        return self.starts[self.view.places[pair[0]][0]], self.starts[self.view.places[pair[1]][1]] - 1

    def clause(self, position: int) -> Span:
        edges = [match.start() for match in CLAUSE_EDGE.finditer(self.text)]
        return (
            max((edge for edge in edges if edge <= position), default=0),
            min((edge for edge in edges if edge > position), default=len(self.text)),
        )

    def affirmed(self) -> View:
        """The view as it would read without its denials."""
        words = list(self.view.words)
        for match in self.denials:
            first = self.starts.index(match.start())
            length = match[0].count(" ") + 1
            words[first : first + length] = [list(DENIALS.values())[(match.lastindex or 1) - 1], *[""] * (length - 1)]
        kept = [index for index, word in enumerate(words) if word or self.view.types[index]]
        moved = {old: new for new, old in enumerate(kept)}
        return replace(
            self.view,
            words=[words[index] for index in kept],
            offsets=[self.view.offsets[index] for index in kept],
            types=[self.view.types[index] for index in kept],
            places=[(moved[start], moved[end - 1] + 1) for start, end in self.view.places],
        )

    def is_denied(self, pair: tuple[int, int]) -> bool:
        """Whether a denial governs the link, by the wording alone."""
        return any(self._governs(match, *self.extent(pair)) for match in self.denials)

    def _governs(self, denial: re.Match[str], first: int, last: int) -> bool:
        text, (start, end) = self.text, denial.span()
        if contrast := CONTRAST.match(text, max(start - 4, 0)) or CONTRAST.match(text, max(start - 2, 0)):
            # "A, but not B, binds C" denies only what is said of B.
            return contrast.start() <= first < contrast.end() or first < contrast.start() < last <= contrast.end()
        if start >= last:
            return bool(DENIED_SUBJECT.fullmatch(text, last, start) and SEEN.match(text, end))
        if end <= first:
            return (
                denial[0] in ("no", "neither", "nor", "none") or bool(DENIED_OBJECT.match(text, end, first + 1))
                if not SCOPE_END.search(text, end, first)
                else False
            )
        if RELATIVE.search(text, first, start) and "," in text[end:last]:
            return False
        return not SCOPE_END.search(LISTED.sub("@", text[end:last]))

    def is_speculated(self, pair: tuple[int, int]) -> bool:
        first, last = self.extent(pair)
        start, end = self.clause(last - 1)
        lead = FINDING.split(self.text[min(start, self.clause(first)[0]) : last])[-1]
        inside = self.text[max(first, start) : last]
        # A hedge before "by" or "through" doubts the mechanism, which is what follows it.
        return bool(
            ENQUIRY.search(lead)
            or MODAL.search(inside)
            or HEDGE.search(inside)
            or HEDGED_LINK.search(self.text, max(start, first - 40), min(end, last + 25))
            or LEADING_HEDGE.search(self.text, start, first)
            or TRAILING_MODAL.match(self.text, last)
            or OPEN_QUESTION.search(self.text, last, end)
            or self.text.endswith("?")
        )

    def is_physical(self, pair: tuple[int, int]) -> bool:
        first, last = self.extent(pair)
        stretch = self.text[max(self.clause(first)[0], first - 50) : min(self.clause(last - 1)[1], last + 50)]
        return bool(BINDING.search(NOT_PHYSICAL.sub("", DNA_BINDING.sub("", stretch))))

    def is_reciprocal(self, pair: tuple[int, int]) -> bool:
        first, last = self.extent(pair)
        return bool(BOTH_WAYS.search(self.text, max(self.clause(first)[0], first - 60), last + 30))


LISTED = re.compile(r"@(?: (?:, |/ |and |or |nor |the |\( @ \) )+@)+")
CONTRAST = re.compile(
    r"(?:but|and|,) not (?:(?:to|with|in|by|from|of|for|on|at|that|those|the) )*(?:\w+ ){0,2}@(?: (?:, |/ |or |nor |and |the |to |in |with )+@(?= ?(?:[,.)]|or|nor|$))| or @)*"
)
SCOPE_END = re.compile(
    rf"{CLAUSE_EDGE.pattern}|, and\b|\b(?:unless|until|when|except|instead|in the absence|without)\b|\) "
)
RELATIVE = re.compile(r", (?:which|that)\b")
DENIED_SUBJECT = re.compile(r"(?: [\w@/-]+){0,3}? (?:(?:was|were|is|are|could|can|has|have) )?")
SEEN = re.compile(
    r" ?(?:be |been )?(?:\w+ly )?(?:detect|observ|found|seen|demonstra|evident|interact|bind|associate|form|co\b|connected)"
)
DENIED_OBJECT = re.compile(r" ?(?:detect|observe|find|see|show|reveal|demonstrate|support|confirm)\b")
LEADING_HEDGE = re.compile(r"\b(?:(?:possible|likely|conceivable) that|possible (?:\w+ )?(?:\w+ion|role|link))\b")
TRAILING_MODAL = re.compile(r" (?:may|might|could) (?:\w+ )?(?:interact|bind|associate|form|be connected)")
DNA_BINDING = re.compile(
    r"\b[dr]na (?:- )?binding|\bb(?:inds?|inding|ound) (?:\w+ ){0,4}(?:@ )?(?:gene )?(?:promoter|enhancer)|associated with (?:\w+ )?(?:in|de)creased"
)
