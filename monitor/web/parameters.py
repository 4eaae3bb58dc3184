"""What requests may hold. Pages and API share these, so a page's address also works under /api."""

from collections.abc import Collection
from typing import Annotated, Any

import fastapi
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, WithJsonSchema, model_validator

from monitor.web.links import PARAMETERS
from monitor.workspace import Workspace
from pipelines.document import Section
from pipelines.errors import InputError
from pipelines.topics.names import topic_names
from pipelines.verdict import Band
from search.query import DEEPEST_HIT, MOST_CHARACTERS, RELATION_TYPES, Level, Query, choice_name

MAX_PAGE = 1000

Text = Annotated[str, Field(max_length=MOST_CHARACTERS)]
Share = Annotated[float, Field(ge=0, le=1)]
Name = Annotated[str, fastapi.Query(min_length=1, max_length=MOST_CHARACTERS)]
Limit = Annotated[int, fastapi.Query(ge=0, le=MAX_PAGE)]
Offset = Annotated[int, fastapi.Query(ge=0, le=10**9)]
Bands = Annotated[tuple[Band, ...], fastapi.Query()]


def one_of(choices: Collection[str]) -> Any:
    """Like Literal, for names that a table holds."""

    def check(value: str) -> str:
        if (value := choice_name(value)) not in choices:
            raise ValueError(f"choose from {', '.join(choices)}")
        return value

    return Annotated[str, AfterValidator(check), WithJsonSchema({"type": "string", "enum": list(choices)})]


RelationType: Any = one_of(RELATION_TYPES)


class Body(BaseModel):
    """A misspelt key is an error, not a silent default."""

    model_config = ConfigDict(extra="forbid", str_max_length=100_000)


class Filters(Body):
    q: Text = Field("", description='Words, "phrases", AND, OR, NOT and brackets')
    entity: list[Text] = Field([], description="Names, synonyms or identifiers; a paper must name all")
    a: Text = Field("", description="With `b`, a pair of entities; stated relations come first")
    b: Text = ""
    relation: RelationType | None = Field(None, description="Only papers that state one")
    min_confidence: Share = Field(0, description="Only papers that state a relation at least this surely")
    topic: Text | None = Field(None, description="Ranks by this topic's score")
    level: Level = "sentence"
    min_topic_score: Share = 0
    watch: Text | None = None
    band: list[Band] = []
    since: Text = Field("", description="YYYY, YYYY-MM or YYYY-MM-DD of publication")
    until: Text = ""
    journal: Text = ""
    species: Text | None = Field(None, description="A name or NCBI Taxonomy number")
    min_share: Share = Field(0, description="The species' least share of a paper's species mentions")
    section: list[Section] = []
    include_discarded: bool = False
    newest_first: bool = False

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """A form sends its empty fields too."""
        if not isinstance(given, dict):
            return given
        return {
            name: [each for each in value if each != ""] if isinstance(value, list) else value
            for name, value in given.items()
            if value != ""
        }

    def query(self) -> Query:
        fields = {parameter: field for field, parameter in PARAMETERS.items()}
        values = {fields.get(name, name): value for name, value in self.model_dump(exclude_defaults=True).items()}
        query = Query(**{name: value for name, value in values.items() if name in Query.__struct_fields__})
        if self.a and self.b:
            query.pair = self.a, self.b
        elif self.a or self.b:
            query.entities = [*query.entities, self.a or self.b]
        return query

    def checked(self, workspace: Workspace) -> Query:
        """A misspelt watch or topic must not pass for a search that found nothing."""
        if self.watch:
            workspace.watch(self.watch)
        if self.topic and self.topic not in (topics := topic_names(workspace.topics_folder)):
            raise InputError(f"There is no topic {self.topic!r}. Choose from {', '.join(topics)}.")
        query = self.query()
        query.check()
        return query


class Search(Filters):
    limit: int = Field(20, ge=0, le=MAX_PAGE)
    offset: int = Field(0, ge=0, le=DEEPEST_HIT)


class PageSearch(Search, extra="ignore"):
    """A page's address gathers parameters of its own, such as a job to follow."""
