import random
import re
from itertools import combinations
from xml.etree import ElementTree

import pytest

from lab.wording.flow_drawing import MAX_BLOCKS, draw

LOOP = {"edges": [[0, 1, 1.0], [1, 2, 0.99], [2, 1, 1.0], [1, 3, 0.01]], "estimates": [1, 100, 7, 1]}


def shapes(flow, kind):
    return ElementTree.fromstring(draw(flow)).findall(f"*[@class='{kind}']")


def corner(block):
    return [int(number) for number in re.findall(r"-?\d+", block.get("transform"))]


def test_a_block_shows_its_estimate_beside_the_exact_frequency():
    texts = [[text.text for text in block.findall(".//{*}text")] for block in shapes(LOOP, "block")]
    assert texts[1:3] == [["B1", "100", "=", "100"], ["B2", "7", "≠", "99"]]


def test_hotter_is_redder_and_a_wrong_estimate_has_two_colours():
    halves = [[rect.get("fill") for rect in block.findall("{*}rect")[:2]] for block in shapes(LOOP, "block")]
    assert [left == right for left, right in halves] == [True, True, False, True]
    once, seven, hundred = (int(halves[block][0][5:], 16) for block in (0, 2, 1))
    assert once > seven > hundred


def test_only_the_back_edge_is_dashed():
    dashed = [edge[0].text for edge in shapes(LOOP, "edge") if edge[1].get("stroke-dasharray")]
    assert dashed == ["B2 to B1: 1"]


@pytest.mark.parametrize("seed", range(20))
def test_blocks_of_any_graph_lie_apart_and_inside_the_drawing(seed):
    generator = random.Random(seed)
    count = generator.randint(1, 30)
    edges = [[block, generator.randrange(count), 0.4] for block in [*range(count)] * 2]
    flow = {"edges": edges, "estimates": [1.0] * count}
    svg, corners = ElementTree.fromstring(draw(flow)), [corner(block) for block in shapes(flow, "block")]
    assert (len(corners), len(shapes(flow, "edge"))) == (count, len(edges))
    assert all(0 <= x <= int(svg.get("width")) - 124 and 0 <= y < int(svg.get("height")) for x, y in corners)
    assert all(a[1] != b[1] or abs(a[0] - b[0]) > 124 for a, b in combinations(corners, 2))


def test_a_huge_graph_gets_a_notice():
    assert f"{MAX_BLOCKS + 1} blocks: at most" in draw({"edges": [], "estimates": [1.0] * (MAX_BLOCKS + 1)})


def test_text_from_a_subject_never_reaches_the_drawing():
    with pytest.raises(ValueError):
        draw({"edges": [], "estimates": ["<script>"]})
