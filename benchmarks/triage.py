"""Triage against ASReview's default recipe on the same folds, and what the bands do to papers held out.

python benchmarks/triage.py DATA_FOLDER [ranking | few | other]
"""

import sys
from collections.abc import Sequence
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

from pipelines.paper import Paper
from pipelines.training.corpora import read_corpus
from pipelines.triage.report import Policy
from pipelines.triage.training import Examples, train

Task = tuple[Path, str]  # a corpus, and the label that counts as relevant
LITCOVID_TOPICS = ("Mechanism", "Case Report", "Transmission")


def load(task: Task) -> tuple[np.ndarray, np.ndarray]:
    rows = read_corpus(task[0])
    papers = [Paper(row["id"], row.get("title", ""), row["abstract"], mesh=row.get("mesh", [])) for row in rows]
    return np.fromiter(papers, object), np.array([task[1] in row["labels"] for row in rows])


def name_of(task: Task) -> str:
    return task[0].name.partition(".")[0] + ("" if task[1] == "relevant" else f": {task[1]}")


def asreview(seen: Sequence[Paper], relevant: np.ndarray, unseen: Sequence[Paper]) -> np.ndarray:
    """ELAS u4, the default of ASReview 3."""
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95)
    weights = np.where(relevant, 1, relevant.sum() / (9.8 * (~relevant).sum()))
    model = LinearSVC(C=0.11).fit(words.fit_transform(paper.text for paper in seen), relevant, weights / weights.mean())
    return model.decision_function(words.transform(paper.text for paper in unseen))


def cross_validate(task: Task) -> tuple[list[float], np.ndarray, np.ndarray]:
    """Mean average precision over folds (theirs, ours, ours without MeSH), and every held-out paper's band."""
    papers, relevant = load(task)
    precisions, bands, truths = [], [], []
    for seed in range(2 if relevant.sum() < 70 else 1):
        for seen, unseen in StratifiedKFold(5, shuffle=True, random_state=100 + seed).split(papers, relevant):
            examples = Examples(papers[seen][relevant[seen]].tolist(), papers[seen][~relevant[seen]].tolist())
            model, _ = train(examples, Policy())
            verdicts = model.judge(papers[unseen].tolist(), sample_discards=False)
            rankings = [
                asreview(papers[seen], relevant[seen], papers[unseen]),
                [verdict.probability for verdict in verdicts],
                model.log_odds([replace(paper, mesh=[]) for paper in papers[unseen]]),
            ]
            precisions.append([100 * average_precision_score(relevant[unseen], ranking) for ranking in rankings])
            bands += [verdict.band for verdict in verdicts]
            truths += relevant[unseen].tolist()
    return np.mean(precisions, axis=0).tolist(), np.array(bands), np.array(truths)


def ranking(tasks: list[Task]) -> None:
    print(
        "| set | ASReview | litwatch | without MeSH | discarded | relevant kept | accept precision | mailed | holds |"
    )
    print("| --- " * 9 + "|")
    with Pool() as pool:
        results = pool.map(cross_validate, tasks, 1)
    together = (
        np.mean([each[0] for each in results], axis=0),
        *(np.concatenate([r[n] for r in results]) for n in (1, 2)),
    )
    for name, (precisions, bands, truth) in zip([*map(name_of, tasks), "all"], [*results, together], strict=True):
        accepted, mailed = bands == "accept", np.isin(bands, ["accept", "likely"])
        shares = [np.mean(bands == "discard"), np.mean(bands[truth] != "discard")]
        cells = [*(f"{value:.1f}" for value in precisions), *(f"{share:.1%}" for share in shares)]
        cells.append(f"{truth[accepted].mean():.0%} of {accepted.sum()}" if accepted.any() else "-")
        print(f"| {name} | {' | '.join(cells)} | {mailed.mean():.0%} | {mailed[truth].mean():.0%} |")


def few_labels(task: Task) -> str:
    """Relevant examples alone against the stream, and with as many rejections as come with them."""
    papers, relevant = load(task)
    cells = []
    for count in (5, 20, 100):
        figures = []
        for seed in range(2):
            unseen, pool = np.array_split(
                np.random.default_rng(seed).permutation(len(papers)), [min(len(papers) // 3, 2000)]
            )
            found = pool[relevant[pool]][:count]
            rejected = pool[~relevant[pool]][: round(count / relevant.mean()) - count]
            stream = papers[np.setdiff1d(pool[-1500:], found)].tolist()
            decided = np.r_[found, rejected]
            row = [
                average_precision_score(relevant[unseen], asreview(papers[decided], relevant[decided], papers[unseen]))
            ]
            for rejections in (papers[rejected].tolist(), []):
                model, _ = train(Examples(papers[found].tolist(), rejections, stream), Policy())
                row.append(average_precision_score(relevant[unseen], model.log_odds(papers[unseen].tolist())))
                assert not model.thresholds.discard
            figures.append(row)
        cells.append(
            f"| {name_of(task)} | {count} | " + " | ".join(f"{100 * x:.1f}" for x in np.mean(figures, axis=0)) + " |"
        )
    return "\n".join(cells)


if __name__ == "__main__":
    folder, part = Path(sys.argv[1]) / "triage", (sys.argv[2:] or ["ranking"])[0]
    main_sets = [(folder / f"{name}.train.jsonl.gz", "relevant") for name in ("suba", "bc6pm", "nudging")]
    if part == "ranking":
        ranking(main_sets + [(path, "relevant") for path in sorted(folder.glob("cohen_*"))])
    elif part == "other":
        hallmarks = [(folder / "hoc.train.jsonl.gz", name) for name in ("Inducing angiogenesis", "Cellular energetics")]
        ranking([(folder / "litcovid.train.jsonl.gz", name) for name in LITCOVID_TOPICS] + hallmarks)
    else:
        print("| set | relevant examples | ASReview | litwatch | litwatch, no rejections |\n" + "| --- " * 5 + "|")
        with Pool() as workers:
            print("\n".join(workers.map(few_labels, main_sets[:2])))
