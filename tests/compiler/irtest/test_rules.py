"""Rules that hold, that fail and that are malformed. Each is put on a method with two multiplications."""

import pytest

HOLD = [
    *(f'counts = {{IRNode.MUL_I, "{count}"}}' for count in ["2", "=2", "!= 3", "<3", "<= 2", " > 1 ", ">=2"]),
    'failOn = {IRNode.MUL_L, IRNode.ALLOC_OF, "A", IRNode.LOAD_OF_FIELD, "A.x"}',
    'counts = {IRNode.MUL, "2"}, phase = {CompilePhase.AFTER_PARSING, CompilePhase.DEFAULT}',
    'counts = {"^\\\\d+ mulI_rReg ", "2"}, phase = CompilePhase.FINAL_CODE',
    'failOn = IRNode.MUL, applyIf = {"Inline", "false"}',
    'failOn = IRNode.MUL, applyIf = {"MaxInlineLevel", "> 1000"}',
    'failOn = IRNode.MUL, applyIf = {"FrequencyEstimator", "direct"}',
    'failOn = IRNode.MUL, applyIfNot = {"Inline", "true"}',
    'failOn = IRNode.MUL, applyIfAnd = {"Inline", "true", "UseZGC", "true"}',
]
FAIL = [
    *(f'counts = {{IRNode.MUL_I, "{count}"}}' for count in ["1", "=3", "!= 2", "<2", "<= 1", "> 2", ">=3"]),
    "failOn = {IRNode.ADD_L, IRNode.MUL}",
    'failOn = "MulI", phase = {CompilePhase.FINAL_CODE, CompilePhase.ITER_GVN1}',
    'failOn = IRNode.MUL, applyIf = {"Inline", "true"}',
    'failOn = IRNode.MUL, applyIf = {"MaxInlineLevel", "<= 1000"}',
    'failOn = IRNode.MUL, applyIf = {"FrequencyEstimator", "fixpoint"}',
    'failOn = IRNode.MUL, applyIfOr = {"UseZGC", "true", "Inline", "true"}',
]
MALFORMED = {
    "": "checks nothing",
    "failOn = IRNode.ADD, phase = {}": "checks nothing",
    'failOn = "AddI"': "needs a phase",
    'failOn = "Add(", phase = CompilePhase.AFTER_EA': "not a regular expression",
    'failOn = "x*", phase = CompilePhase.AFTER_EA': "matches the empty text",
    "failOn = IRNode.ALLOC, phase = CompilePhase.AFTER_MACRO_EXPANSION": "cannot exist in AFTER_MACRO",
    "failOn = IRNode.ADD_I, phase = CompilePhase.FINAL_CODE": "cannot exist in FINAL_CODE",
    "failOn = IRNode.MACH_SPILL_COPY, phase = CompilePhase.MATCHING": "cannot exist in MATCHING",
    'failOn = IRNode.ALLOC + ".*"': "not one IRNode",
    'failOn = "_#VECTOR#_"': "not one IRNode",
    "failOn = IRNode.ALLOC_OF": "must be followed by a class",
    "failOn = {IRNode.ALLOC_OF, IRNode.ALLOC}": "must be followed by a class",
    'failOn = {IRNode.ALLOC_OF, "My.*"}': "not a class's name",
    'failOn = {IRNode.CALL_OF_METHOD, "f()"}': "not a member's name",
    'failOn = {IRNode.Z_LOAD_P_WITH_BARRIER_FLAG, "pre"}': "not a barrier",
    "counts = IRNode.ADD": "must be followed by a count",
    'counts = {IRNode.ALLOC_OF, "A"}': "must be followed by a count",
    'counts = {IRNode.ADD, "-1"}': "not a count",
    'counts = {IRNode.ADD, "=> 1"}': "not a count",
    'counts = {IRNode.ADD, ">= 0"}': "holds for every count",
    'failOn = IRNode.ADD, applyIf = {"Inlin", "true"}': "did you mean Inline?",
    'failOn = IRNode.ADD, applyIf = {"Inline", "yes"}': '"true" or "false"',
    'failOn = IRNode.ADD, applyIf = {"MaxInlineSize", "big"}': "takes a number",
    'failOn = IRNode.ADD, applyIf = {"FrequencyEstimator", "best"}': "must be one of",
    'failOn = IRNode.ADD, applyIf = "Inline"': "one flag and its value",
    'failOn = IRNode.ALLOC_OF, applyIf = {"Inline", "false"}': "must be followed by a class",
}
RULES = [*HOLD, *FAIL, *MALFORMED]


@pytest.fixture(scope="module")
def results(results_of):
    methods = [
        f"@Test @Warmup(0) @IR({rule}) int m{n}() {{ return x * y * z; }}" for n, rule in enumerate(RULES)
    ]
    by_name = results_of("import jitlab.irtest.*;\nclass T { int x, y, z;\n" + "\n".join(methods) + "}")
    return {rule: by_name[f"m{n}"] for n, rule in enumerate(RULES)}


@pytest.mark.parametrize("rule", HOLD)
def test_holds(results, rule):
    assert results[rule]["status"] == "ok", results[rule]["reason"]


@pytest.mark.parametrize("rule", FAIL)
def test_fails(results, rule):
    assert results[rule]["status"] == "failed"
    assert ", found 2\n" in results[rule]["reason"]


@pytest.mark.parametrize("rule", MALFORMED)
def test_is_malformed(results, rule):
    assert (results[rule]["status"], results[rule]["malformed"]) == ("failed", True)
    assert MALFORMED[rule] in results[rule]["reason"]


def test_a_failure_shows_the_rule_the_counts_and_the_lines(results):
    rule, counts, *lines = results[FAIL[0]]["reason"].splitlines()
    assert rule == '@IR(counts = {IRNode.MUL_I, "1"})'
    assert counts == "  BEFORE_MACRO_EXPANSION: expected 1 of IRNode.MUL_I, found 2"
    assert [line.split()[1:3] for line in lines] == [["MulI", "==="]] * 2
