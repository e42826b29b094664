"""Orders, dominators and loops, against their definitions."""

from itertools import product

import pytest

from lab.compiler.flow.dominators import Dominators
from lab.compiler.flow.edges import targets_of
from lab.compiler.flow.loops import find_loops
from lab.compiler.flow.order import depth_first, predecessors
from tests.compiler.flow.graphs import random_graph, reachable, taken


@pytest.fixture(scope="module")
def graphs():
    """Without their edges of probability 0, graphs have unreachable blocks too."""
    return [shape(random_graph(seed)) for seed in range(400) for shape in (targets_of, taken)]


def test_the_successor_visited_first_ends_first_and_unreachable_blocks_are_left_out():
    assert depth_first([[1, 2], [3], [3], [0], [3]]).postorder == [3, 1, 2, 0]


def test_predecessors_keep_repeated_edges():
    assert predecessors([[1, 1, 2], [2], []]) == [[], [0, 0], [0, 1]]


def test_a_block_dominates_what_cannot_be_reached_without_it(graphs):
    for successors in graphs:
        tree = Dominators(successors)
        blocks = range(len(successors))
        live = reachable(successors, 0)
        below = [(live - reachable(successors, 0, without={a})) | {a} for a in blocks]
        above = [{a for a in blocks if b in below[a]} for b in blocks]

        def deepest(candidates, above=above):
            return max(candidates, key=lambda block: len(above[block]), default=-1)

        assert tree.depth == [len(above[b]) - 1 for b in blocks]
        assert tree.parent == [deepest(above[b] - {b}) for b in blocks]
        for a, b in product(blocks, blocks):
            assert tree.dominates(a, b) == (b in below[a])
            assert tree.common(a, b) == deepest(above[a] & above[b])


def nested_components(successors):
    """{header: (blocks, the parent's header)}, by taking headers away one at a time."""
    preorder = depth_first(successors).preorder
    found = {}
    pending = [(set(preorder), None)]
    for blocks, parent in pending:
        outside = set(range(len(successors))) - blocks
        reach = {block: reachable(successors, block, outside) for block in blocks}
        for block in blocks:
            component = {other for other in reach[block] if block in reach[other]}
            if block == min(component, key=preorder.index) and component & set(successors[block]):
                found[block] = component, parent
                pending.append((component - {block}, block))
    return found


def test_loops_are_the_nested_strongly_connected_components(graphs):
    for successors in graphs:
        forest = find_loops(successors)
        found = {loop.header: (set(loop.blocks), loop.parent and loop.parent.header) for loop in forest.loops}
        assert found == nested_components(successors)
        for block in range(len(successors)):
            around = [loop for loop in forest.loops if block in loop.blocks]
            assert forest.depth[block] == len(around)
            assert forest.innermost[block] is (around[-1] if around else None)


def test_a_loop_is_irreducible_when_its_header_does_not_dominate_it(graphs):
    kinds = set()
    for successors in graphs:
        forest, tree = find_loops(successors), Dominators(successors)
        for loop in forest.loops:
            outside = reachable(successors, 0) - set(loop.blocks)
            entered = {target for block in outside for target in successors[block]} & set(loop.blocks)
            assert loop.entries == [loop.header, *sorted(entered - {loop.header})]
            assert loop.irreducible != all(tree.dominates(loop.header, block) for block in loop.blocks)
            kinds.add((loop.irreducible, loop.parent and loop.parent.irreducible))
        assert forest.irreducible == any(loop.irreducible for loop in forest.loops)
    assert kinds == set(product([False, True], [None, False, True]))


def test_a_nest_deeper_than_pythons_stack():
    depth = 5000
    successors = [[block + 1] for block in range(depth)]
    successors += [[depth - 1 - level, depth + level + 1] for level in range(depth)] + [[]]
    assert max(find_loops(successors).depth) == depth
    assert Dominators(successors).depth[-1] == 2 * depth
