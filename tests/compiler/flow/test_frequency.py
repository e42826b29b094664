import copy
import hashlib
import math
from fractions import Fraction

import pytest

from lab.analysis.flow import solve
from lab.compiler.flow.edges import targets_of, with_exits
from lab.compiler.flow.frequency import ESTIMATORS, estimate
from lab.compiler.flow.loops import find_loops
from tests.compiler.flow.graphs import closed_cycles, exact_frequencies, floats, random_graph

TOLERANCE, MAX_ITERATIONS = 1e-9, 20

# The graph reported to OpenJDK with JDK-8255763, in which C2 moved a store into a loop.
REPORTED = {
    "b3": {"l3": 1.0},
    "l3": {"b5": 1.0},
    "b5": {"b6": 0.0, "b25": 1.0},
    "b6": {"b7": 1.0},
    "b7": {"l2": 1.0},
    "l2": {"b14": 0.666},
    "b14": {"b16": 1.0},
    "b16": {"b18": 1.0},
    "b18": {"b20": 1.0},
    "b20": {"b21": 1.0},
    "b25": {"b21": 1.0},
    "b21": {"b22": 0.02, "b23": 0.98},
    "b22": {"b7": 1.0},
    "b23": {},
}
REPORTED_SOLUTION = (
    dict.fromkeys(REPORTED, 1.0)
    | dict.fromkeys(["b7", "l2", "b22"], 0.0202699963514007)
    | dict.fromkeys(["b14", "b16", "b18", "b20"], 0.0134998175700328)
    | {"b21": 1.01349981757003, "b23": 0.993229821218632, "b6": 0.0}
)


def run(edges, estimator, max_iterations=MAX_ITERATIONS):
    return estimate(edges, estimator, TOLERANCE, max_iterations)


def close_to(expected, error):
    return pytest.approx(expected, rel=error, abs=0)


def reported(estimator):
    names = list(REPORTED)
    result = run(
        [[(names.index(to), share) for to, share in REPORTED[name].items()] for name in names], estimator
    )
    return dict(zip(names, result.frequencies, strict=True)), result


def nest(depth, stay):
    """Loops within loops, each of which goes round again with probability `stay`."""
    heads = [[(block + 1, 1.0)] for block in range(depth)]
    latches = [[(depth - 1 - level, stay), (depth + level + 1, 1 - stay)] for level in range(depth)]
    return [*heads, *latches, []]


def two_entry_cycle(stay):
    return [[(1, 0.5), (2, 0.5)], [(2, 1.0)], [(1, stay), (3, 1 - stay)], []]


def test_direct_solves_the_reported_graph():
    frequencies, result = reported("direct")
    assert frequencies == close_to(REPORTED_SOLUTION, 1e-14)
    assert result.solved_directly


def test_fixpoint_converges_on_the_reported_graph():
    frequencies, result = reported("fixpoint")
    assert frequencies == close_to(REPORTED_SOLUTION, TOLERANCE)
    assert (result.passes, result.solved_directly) == (7, False)


def test_single_pass_leaves_a_block_colder_than_its_only_predecessor():
    frequencies, result = reported("single-pass")
    cold = dict.fromkeys(["l2", "b14", "b16", "b18", "b20"], 0.0)
    assert frequencies == REPORTED_SOLUTION | cold | {"b7": 0.02, "b21": 1.0, "b22": 0.02, "b23": 0.98}
    assert (result.passes, result.solved_directly) == (1, False)


def test_fixpoint_gives_up_on_a_hot_cycle_and_solves_it():
    result = run(two_entry_cycle(0.9999), "fixpoint")
    assert (result.passes, result.solved_directly) == (MAX_ITERATIONS, True)
    assert result.frequencies == close_to([1, 9999.5, 10000, 1], 1e-11)


def test_left_alone_a_hot_cycle_takes_tens_of_thousands_of_passes():
    result = run(two_entry_cycle(0.9999), "fixpoint", max_iterations=10**6)
    assert result.passes > 20_000
    assert not result.solved_directly
    assert result.frequencies == close_to([1, 9999.5, 10000, 1], 1e-8)


def test_a_hot_cycle_behind_a_cold_edge_does_not_pass_for_converged():
    edges = [[(1, 0.5), (2, 0.5)], [(2, 1.0)], [(1, 0.01), (3, 1e-12), (4, 1e-12)], [(4, 1.0)]]
    edges.append([(3, 0.9999), (1, 0.0001)])
    assert run(edges, "fixpoint").frequencies == close_to(run(edges, "direct").frequencies, 1e-9)


def test_only_single_pass_clamps_a_trip_count():
    edges = [[(0, 1 - 1e-8), (1, 1e-8)], []]
    assert run(edges, "single-pass").frequencies == close_to([1e6, 0.01], 1e-12)
    assert run(edges, "fixpoint").frequencies == close_to([1e8, 1], 1e-12)
    assert run(edges, "direct").frequencies == close_to([1e8, 1], 1e-12)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_four_nested_hot_loops(estimator):
    expected = [1e4, 1e8, 1e12, 1e16, 1e16, 1e12, 1e8, 1e4, 1]
    assert run(nest(4, 0.9999), estimator).frequencies == close_to(expected, 1e-11)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_frequencies_beyond_a_float_stay_finite(estimator):
    hardly_leaves = [[(block + 1, 1e-6), (0, 1 - 1e-6)] for block in range(80)] + [[]]
    for edges in (nest(2000, 0.9999), hardly_leaves):
        assert all(0 <= frequency < math.inf for frequency in run(edges, estimator).frequencies)


def test_an_unknown_estimator_is_refused():
    with pytest.raises(ValueError, match="'exact'"):
        run([[]], "exact")


@pytest.mark.parametrize("split", [(0.3, 0.7), (0.1, 0.9), (1.0, 0.0)])
def test_an_endless_loop_gets_an_exit_at_its_header_however_its_probabilities_round(split):
    edges = [[(2, 1.0)], [(2, split[0]), (2, split[1])], [(3, 0.0), (1, 1.0)], []]
    original = copy.deepcopy(edges)
    assert with_exits(edges) == [edges[0], edges[1], [(3, 0.0), (1, 1 - 1e-6)], []]
    assert edges == original
    assert run(edges, "fixpoint").frequencies == close_to([1, 1e6 - 1, 1e6, 0], 1e-9)


@pytest.fixture(scope="module")
def solved():
    """Random graphs with their exact solutions, once each closed cycle has been given its exit."""
    cases = []
    for seed in range(1000):
        graph = random_graph(seed)
        edges = floats(graph)
        for block, outgoing in enumerate(with_exits(edges)):
            if outgoing != edges[block]:
                graph[block] = [(target, share * Fraction("0.999999")) for target, share in graph[block]]
        cases.append((edges, [float(frequency) for frequency in exact_frequencies(graph)]))
    return cases


def test_the_random_graphs_are_of_every_kind(solved):
    forests = [find_loops(targets_of(edges)) for edges, _ in solved]
    assert sum(forest.irreducible for forest in forests) > 200
    assert sum(max(forest.depth) >= 4 for forest in forests) > 200
    assert sum(with_exits(edges) != edges for edges, _ in solved) > 200
    assert sum(max(exact) > 1e12 for _, exact in solved) > 5


def test_each_closed_cycle_gets_one_exit_and_nothing_else_changes():
    for seed in range(300):
        graph = random_graph(seed)
        edges = floats(graph)
        opened = with_exits(edges)
        changed = {block for block in range(len(edges)) if opened[block] != edges[block]}
        assert [len(cycle & changed) for cycle in closed_cycles(graph)] == [1] * len(changed)
        assert targets_of(opened) == targets_of(edges)
        assert with_exits(opened) == opened


@pytest.mark.parametrize(("estimator", "error"), [("direct", 1e-9), ("fixpoint", 1e-6)])
def test_estimates_match_exact_fractions(solved, estimator, error):
    for edges, exact in solved:
        assert run(edges, estimator).frequencies == close_to(exact, error)


def test_the_labs_own_solver_matches_exact_fractions(solved):
    for edges, exact in solved:
        triples = [(block, *edge) for block, outgoing in enumerate(with_exits(edges)) for edge in outgoing]
        assert solve(len(edges), triples) == close_to(exact, 1e-9)


def test_a_reducible_graph_takes_one_pass(solved):
    for edges, _ in solved:
        forest = find_loops(targets_of(edges))
        if not forest.irreducible:
            result = estimate(edges, "fixpoint", TOLERANCE, MAX_ITERATIONS, forest)
            assert (result.passes, result.solved_directly) == (1, False)


def test_estimates_are_the_same_to_the_bit_on_every_python_and_cpu(solved):
    estimates = [run(edges, estimator).frequencies for edges, _ in solved for estimator in ESTIMATORS]
    assert hashlib.sha256(repr(estimates).encode()).hexdigest()[:16] == "19bd339d765a948b"
