import re
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.web.drawing import draw
from monitor.web.highlight import light_paper
from pipelines.document import Entity
from pipelines.paper import Paper

NODES = st.sampled_from("abcdefghijklmnop")
SPANS = st.lists(st.tuples(st.integers(0, 30), st.integers(1, 12)).map(lambda pair: (pair[0], sum(pair))), max_size=6)


@given(st.lists(st.tuples(NODES, NODES), min_size=1, max_size=30))
@settings(max_examples=25)
def test_nodes_lie_apart_and_inside_the_picture_and_no_edge_hides_another(edges):
    picture = draw(edges)
    left, top, width, height = map(int, picture.view_box.split())
    assert all(left < x < left + width and top < y < top + height for x, y in picture.places.values())
    assert all(abs(a[0] - b[0]) + abs(a[1] - b[1]) > 30 for a, b in combinations(picture.places.values(), 2))
    assert len(set(picture.paths)) == len(edges)
    assert all(re.fullmatch(r"[MQc\d, -]+", path) for path in picture.paths)


@given(SPANS, SPANS)
def test_lighting_keeps_the_text_and_marks_exactly_the_keywords(mentions, keywords):
    paper = Paper("1", "Made-up α-title", "𝛽-catenin <b>binds</b> TCF4 here.")
    document = paper.to_document()
    document.entities = [Entity(f"T{number}", "gene", *span) for number, span in enumerate(mentions)]
    title, abstract = (passage.runs for passage in light_paper(paper, document, keywords, "binds"))
    assert ["".join(run.text for run in runs) for runs in (title, abstract)] == [paper.title, paper.abstract]
    assert [run.marked for run in title + abstract for _ in run.text] == [
        any(start <= place < end for start, end in keywords)
        for place, letter in enumerate(paper.text)
        if letter != "\n"
    ]
    assert "".join(run.text for run in abstract if run.key_sentence) == "binds"
