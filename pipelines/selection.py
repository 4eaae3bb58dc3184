"""Which watches take a record that no query chose, such as one from a file."""

from pipelines.paper import Paper
from pipelines.plan import WatchRules
from pipelines.triage.keywords import KeywordMatcher


class Selector:
    """A watch takes a paper that holds one of its keywords and names one of its organisms, if it has any."""

    def __init__(self, watches: dict[str, WatchRules]) -> None:
        self._conditions = {
            name: {
                kind: KeywordMatcher(list(words))
                for kind, words in (("keywords", rules.policy.keywords), ("organisms", rules.organism_names))
                if words
            }
            for name, rules in watches.items()
        }

    def __call__(self, paper: Paper) -> list[str] | None:
        """None if no watch takes it. Where there are no watches at all, every paper is wanted."""
        if not self._conditions:
            return []
        return [name for name in self._conditions if not self.lacks(name, paper)] or None

    def lacks(self, watch: str, paper: Paper) -> str | None:
        """Why the watch leaves the paper, if it does: for want of its "keywords", or of its "organisms"."""
        text = "\n".join([paper.text, *paper.keywords, *paper.mesh])
        return next((kind for kind, matcher in self._conditions[watch].items() if not matcher.matches(text)), None)
