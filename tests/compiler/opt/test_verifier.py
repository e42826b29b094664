import pytest

from lab.compiler.driver import pipeline
from lab.compiler.driver.cases import Cases
from lab.compiler.flags import Flags
from lab.compiler.ir.integers import Add, Mul
from lab.compiler.ir.types import IntType
from lab.compiler.ir.values import Parameter
from lab.compiler.model.profiles import Profiles
from lab.compiler.opt.verify_strategies import STRATEGIES
from scripts.build_jars import PROGRAMS

METHOD = "programs/Sieve.lattice(I)J"


def cases(*flags):
    return Cases([PROGRAMS.path], [], Flags(flags), Profiles())


def square(graph):
    """`radius * radius`"""
    return next(node for node in graph.nodes if type(node) is Mul and type(node.inputs[0]) is Parameter)


def missing_use(graph):
    del square(graph).inputs[0].uses[square(graph)]


def surplus_use(graph):
    graph.start.uses[square(graph)] = 1


def wrong_multiplicity(graph):
    square(graph).inputs[0].uses[square(graph)] = 1


def stale_type(graph):
    square(graph).type = IntType("I", 0, 2**31 - 1)


def replace_by(graph, make):
    old = square(graph)
    graph.replace(old, graph.insert(make(old.inputs[0])))
    return next(reversed(graph.nodes))


def missed_ideal(graph):
    return replace_by(graph, lambda radius: Mul(radius, graph.constant("I", 8)))


def missed_identity(graph):
    return replace_by(graph, lambda radius: Add(radius, graph.constant("I", 0)))


FAULTS = [
    (missing_use, "0001", "missing use"),
    (surplus_use, "0001", "surplus use"),
    (wrong_multiplicity, "0001", "wrong multiplicity"),
    (stale_type, "0010", "stale type"),
    (missed_ideal, "0100", "Ideal rewrite left"),
    (missed_identity, "1000", "Identity left"),
]


def measure_with_fault(monkeypatch, plant, *flags):
    """The fault is planted in a settled graph, and IGVN is not told to look at it."""
    victims = []

    def faulty_pass(compilation):
        graph, victim = compilation.graph, repr(square(compilation.graph))
        planted = plant(graph)
        victims.append(repr(planted) if planted else victim)
        graph.worklist.pop(planted, None)
        return True

    monkeypatch.setitem(pipeline.PHASES, "ITER_GVN2", pipeline.Phase([pipeline.Pass(faulty_pass)]))
    corpus = cases(*flags)
    return corpus.measure(corpus.named(METHOD)), victims[0]


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(("plant", "digits", "words"), FAULTS)
def test_every_strategy_names_the_fault_the_node_and_the_phase(monkeypatch, strategy, plant, digits, words):
    flags = f"-XX:VerifyStrategy={strategy}", f"-XX:VerifyIterativeGVN={digits}"
    report, victim = measure_with_fault(monkeypatch, plant, *flags)
    message = report["reason"].splitlines()[-1]
    assert report["status"] == "crash"
    assert "VerificationError: in ITER_GVN2" in message
    assert words in message
    assert victim in message


@pytest.mark.parametrize(("plant", "digits"), [fault[:2] for fault in FAULTS[2:]])
def test_the_other_digits_do_not_look_for_it(monkeypatch, plant, digits):
    others = digits.translate(str.maketrans("01", "10"))
    report, _ = measure_with_fault(monkeypatch, plant, f"-XX:VerifyIterativeGVN={others}")
    assert report["status"] == "ok"


def test_each_strategy_checks_less_than_the_last_and_leaves_the_code_alone():
    reports = []
    for strategy in STRATEGIES:
        corpus = cases(f"-XX:VerifyStrategy={strategy}", "-XX:VerifyIterativeGVN=1111")
        reports.append(corpus.measure(corpus.named(METHOD)))
    naive, memo, worklist, incremental = (report["metrics"]["verify_checks"] for report in reports)
    assert naive > memo >= worklist > incremental > 0
    unverified = cases().measure(cases().named(METHOD))
    assert unverified["metrics"]["verify_checks"] == 0
    assert {report["code_hash"] for report in reports} == {unverified["code_hash"]}
