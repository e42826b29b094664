"""Faults that the next step of IGVN repairs, so that the last full pass cannot find them."""

import pytest

from lab.compiler.flags import Flags
from lab.compiler.ir.control import Return
from lab.compiler.ir.graph import IdealGraph
from lab.compiler.ir.node import Node
from lab.compiler.opt.igvn import run_igvn
from lab.compiler.opt.verifier import VerificationError, Verifier
from lab.compiler.opt.verify_strategies import MANY_USES, STRATEGIES


class Scripted(Node):
    """The first time that it is transformed, it runs its script up to the next `yield`."""

    is_numbered = False

    def __init__(self, *inputs):
        super().__init__("I", *inputs)
        self.script = iter(())
        self.was_transformed = False

    def ideal(self, graph):
        if not self.was_transformed:
            self.was_transformed = True
            next(self.script, None)


class Scene:
    """`culprit` uses `old`, and is transformed just before `mender`. Each bystander uses every other node."""

    def __init__(self, fault, bystanders):
        self.graph = graph = IdealGraph(10_000)
        self.old, self.new = graph.insert(Scripted()), graph.insert(Scripted())
        self.culprit, self.mender = graph.insert(Scripted(self.old)), graph.insert(Scripted())
        cast = self.old, self.new, self.culprit, self.mender
        graph.insert(Return(graph.start, *[graph.insert(Scripted(*cast)) for _ in range(bystanders)]))
        self.culprit.script = self.mender.script = fault(self)

    def run(self, strategy):
        run_igvn(self.graph, Verifier(Flags(["-XX:VerifyIterativeGVN=1", f"-XX:VerifyStrategy={strategy}"])))


def missing_use(scene):
    scene.graph.set_input(scene.culprit, 0, scene.new)
    del scene.new.uses[scene.culprit]
    yield
    scene.new.uses[scene.culprit] = 1


def surplus_use(scene):
    scene.graph.set_input(scene.culprit, 0, scene.new)
    scene.old.uses[scene.culprit] = 1
    yield
    del scene.old.uses[scene.culprit]


def wrong_multiplicity(scene):
    scene.graph.append_input(scene.culprit, scene.old)
    scene.old.uses[scene.culprit] = 1
    yield
    scene.old.uses[scene.culprit] = 2


def removed_user(scene):
    scene.graph.remove(gone := scene.graph.insert(Scripted(scene.old)))
    scene.old.uses[gone] = 1
    yield
    del scene.old.uses[gone]


FAULTS = {
    missing_use: "missing use",
    surplus_use: "surplus use",
    wrong_multiplicity: "wrong multiplicity",
    removed_user: "is not in the graph",
}

# From 1,000 nodes a full pass is made only at each tenth step, and the fault is at the fourth.
SIZES = {"few uses": 2, "many uses": MANY_USES + 10, "no full pass": 1000}


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught_at_its_own_step(strategy, size, fault):
    scene = Scene(fault, SIZES[size])
    with pytest.raises(VerificationError, match=FAULTS[fault]):
        scene.run(strategy)
    assert (scene.culprit.was_transformed, scene.mender.was_transformed) == (True, False)


@pytest.mark.parametrize("fault", FAULTS)
def test_the_last_full_pass_alone_misses_it(monkeypatch, fault):
    monkeypatch.setattr(STRATEGIES["incremental"], "after", lambda walk, node: None)
    scene = Scene(fault, 2)
    scene.run("incremental")
    assert scene.mender.was_transformed


def test_a_popular_node_does_not_have_all_its_uses_walked():
    scene = Scene(surplus_use, SIZES["many uses"])
    scene.graph.take_changes()
    next(scene.culprit.script)
    walk = STRATEGIES["incremental"](scene.graph)
    assert set(walk.after(scene.culprit)) == {scene.old, scene.new, scene.culprit}
    assert (walk.uses_to_check(scene.old), walk.uses_to_check(scene.new)) == ({scene.culprit: 1}, {})
