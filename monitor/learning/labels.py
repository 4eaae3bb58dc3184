"""Takes in files of past decisions, with their papers."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, cast, get_args

from msgspec import Struct
from msgspec.structs import replace

from monitor.files import fetch_listed
from monitor.ledger.decisions import Label
from monitor.progress import progress_bar
from monitor.workspace import Workspace
from pipelines.batches import read_batches
from pipelines.errors import InputError, ServiceError
from pipelines.paper import Paper, Unreadable
from pipelines.readers import list_files

_NAMED = 20  # identifiers in one line of the report


class LabelReport(Struct):
    relevant: int = 0
    irrelevant: int = 0
    unsure: int = 0
    known: int = 0  # of the above, those that the watch had already
    duplicates: list[str] = []  # papers that the files list more than once, with one decision
    contradictions: list[str] = []  # one line each
    not_found: list[str] = []  # PMIDs
    unlabelled: int = 0
    problems: list[str] = []  # files and records that could not be read

    def lines(self) -> list[str]:
        unsure = f", and {self.unsure:,} unsure" if self.unsure else ""
        known = f" {self.known:,} of these decisions were known already." if self.known else ""
        lines = [f"Took in {self.relevant:,} relevant and {self.irrelevant:,} irrelevant papers{unsure}.{known}"]
        if self.unlabelled:
            lines.append(f"Left out {self.unlabelled:,} without a decision.")
        if self.duplicates:
            more = ", ..." * (len(self.duplicates) > _NAMED)
            lines.append(
                f"Duplicates, counted once ({len(self.duplicates):,}): {', '.join(self.duplicates[:_NAMED])}{more}"
            )
        if self.contradictions:
            lines += [f"Contradictions ({len(self.contradictions):,}):", *(f"  {line}" for line in self.contradictions)]
        if self.not_found:
            lines.append(f"Not found in PubMed ({len(self.not_found):,}): {', '.join(self.not_found)}")
        return lines + self.problems


class _Stated(NamedTuple):
    label: Label
    file: str
    tags: list[str]
    note: str


def import_labels(workspace: Workspace, watch: str, paths: Sequence[Path], default: Label | None = None) -> LabelReport:
    """`default` is the decision for records that state none. A decision made in review outranks any file's."""
    workspace.watch(watch)
    ledger, report = workspace.ledger, LabelReport()
    stated: dict[str, list[_Stated]] = defaultdict(list)
    with progress_bar("Reading decisions") as bar:
        for file in list_files(paths):
            try:
                for paper_id, statement in _store_decided(workspace, file, default, report):
                    stated[paper_id].append(statement)
                    bar.update()
            except (InputError, ServiceError) as error:
                report.problems.append(str(error))
    if not stated and not report.not_found:
        raise InputError("\n".join(report.problems) or "The files hold no papers.")

    # A later record may have shown two earlier ones to be one paper.
    held = ledger.papers.fates(stated)
    for former in [paper_id for paper_id in stated if paper_id not in held]:
        stated[ledger.papers.find(former) or former] += stated.pop(former)
    with ledger.db.transaction():
        _record(workspace, watch, stated, report)
    return report


def _store_decided(
    workspace: Workspace, file: Path, default: Label | None, report: LabelReport
) -> Iterator[tuple[str, _Stated]]:
    decided, undecided, other_labels = 0, 0, Counter[str]()
    for batch in read_batches(file):
        records: list[Paper] = []
        statements: list[list[_Stated]] = []
        for record in batch:
            if isinstance(record, Unreadable):
                report.problems.append(f"{file}: {record.id}: {record.reason}")
            elif isinstance(record, Paper):
                labels = [cast(Label, label) for label in record.labels if label in get_args(Label)]
                if not record.labels and default:
                    labels = [default]
                if labels:
                    records.append(replace(record, tags=[], note=""))
                    statements.append([_Stated(label, file.name, record.tags, record.note) for label in labels])
                else:
                    undecided += 1
                    other_labels.update(record.labels)
        decided += len(records)
        for paper_id, own in zip(_store(workspace, records, file, report), statements, strict=True):
            yield from ((paper_id, statement) for statement in own if paper_id)

    report.unlabelled += undecided
    if other_labels:
        words = ", ".join(repr(label) for label, _ in other_labels.most_common(5))
        raise InputError(f"{file}: these labels are not decisions: {words}. Write relevant or irrelevant, or 1 or 0.")
    if undecided and not decided:
        raise InputError(
            f"{file} states no decisions. Say what its papers are, with --relevant or --irrelevant, "
            "or give it a `label` column."
        )


def _store(workspace: Workspace, records: list[Paper], file: Path, report: LabelReport) -> list[str | None]:
    """The ledger's id of each record, or None where a listed paper could not be had."""
    ledger, missing = workspace.ledger, list[str]()
    fetched = fetch_listed(workspace.settings, [*records], missing, ledger.papers)
    report.not_found += [pmid for pmid in dict.fromkeys(missing) if pmid not in report.not_found]
    report.problems += [f"{file}: {each.id}: {each.reason}" for each in fetched if isinstance(each, Unreadable)]
    papers = [record for record in fetched if isinstance(record, Paper)]
    ids = ledger.store(papers, None, source=file.name).ids
    by_record = {id(paper): paper_id for paper, paper_id in zip(papers, ids, strict=True)}
    by_pmid = ledger.papers.by_pmid({paper.pmid for paper in records if paper.pmid}.difference(missing))
    return [
        by_record.get(id(paper))
        or (by_pmid.get(paper.pmid) if paper.pmid else ledger.papers.find(paper.pmcid or paper.doi or paper.id))
        for paper in records
    ]


def _record(workspace: Workspace, watch: str, stated: dict[str, list[_Stated]], report: LabelReport) -> None:
    decisions, totals = workspace.ledger.decisions, Counter[Label]()
    earlier = decisions.of(stated)
    for paper_id, statements in stated.items():
        firm = {each.label: each for each in statements if each.label != "unsure"}
        label, file, tags, note = next(iter(firm.values()), statements[0])
        before = earlier.get(paper_id, {}).get(watch)
        if before and before.label not in (None, "unsure", label) and before.source == "review":
            report.contradictions.append(f"{paper_id}: {label} in {file}, but {before.label} in review, which stands")
            continue
        if len(firm) > 1:
            both = " and ".join(f"{each.label} in {each.file}" for each in firm.values())
            report.contradictions.append(f"{paper_id}: {both}; marked unsure, and left out of training")
            label = "unsure"
        elif before and before.label not in (None, "unsure", label):
            report.contradictions.append(f"{paper_id}: was {before.label} in {before.source}; now {label}, from {file}")
        elif len(statements) > 1:
            report.duplicates.append(paper_id)
        totals[label] += 1
        if before and before.source == "review" and before.label in firm:
            report.known += 1  # recording it again would put it down to the file
        else:
            report.known += not decisions.record(
                watch, paper_id, label, tags=tags or None, note=note or None, source=file
            )
    report.relevant, report.irrelevant, report.unsure = totals["relevant"], totals["irrelevant"], totals["unsure"]
