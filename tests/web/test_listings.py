import pytest

from lab.web.listings import Row, disassembly_diff, first_difference, ir_diff

LOOP = """\
0 Start === [[ 1 2 ]]
1 Parameter === 0 [[ 3 ]] #0 #int
2 ConI === [[ 4 ]] #int:1
3 Phi === _ 1 4 [[ 4 ]] #int
4 SubI === 3 2 [[ 3 ]] #int
"""
RENUMBERED = """\
0 Start === [[ 9 7 ]]
3 SubI === 12 7 [[ 12 ]] #int
7 ConI === [[ 3 ]] #int:1
9 Parameter === 0 [[ 12 ]] #0 #int
12 Phi === _ 9 3 [[ 3 ]] #int
"""


def changed(diff):
    return [(row.base, row.candidate) for row in diff.rows if not row.same]


def test_node_numbers_are_no_difference_but_constants_and_edges_are():
    assert ir_diff(LOOP, RENUMBERED) is None
    assert changed(ir_diff(LOOP, LOOP.replace("#int:1", "#int:2"))) == [
        ("2 ConI === [[ 4 ]] #int:1", "2 ConI === [[ 4 ]] #int:2")
    ]
    assert changed(ir_diff(LOOP, LOOP.replace("=== 3 2", "=== 2 3"))) == [
        ("4 SubI === 3 2 [[ 3 ]] #int", "4 SubI === 2 3 [[ 3 ]] #int")
    ]


def test_an_edge_that_moves_between_nodes_which_look_alike_is_a_difference():
    graph = "0 A === [[ ]]\n1 B === [[ ]]\n2 Neg === 0 [[ ]]\n3 Neg === 1 [[ ]]\n4 Return === {} [[ ]]\n"
    assert ir_diff(graph.format(2), graph.format(3))


def test_order_counts_once_nodes_are_in_blocks():
    assert ir_diff(f"B0:\n{LOOP}", f"B0:\n{RENUMBERED}")


def test_the_first_phase_that_differs_is_one_that_both_sides_have():
    other = LOOP.replace("SubI", "AddI")
    base = {"parse": LOOP, "gvn": LOOP, "match": LOOP}
    assert (
        first_difference(base, {"parse": RENUMBERED, "new": other, "gvn": other, "match": other})[0] == "gvn"
    )
    assert first_difference(base, base) is None


def test_shifted_addresses_are_no_difference_but_another_target_is():
    base = "0000  je   0x14\n0010  inc  eax\n0014  ret\n"
    longer = "0000  je   0x18\n0010  nop\n0014  inc  eax\n0018  ret\n"
    assert changed(disassembly_diff(base, longer)) == [(None, "0010  nop")]
    assert changed(disassembly_diff(base, base.replace("0x14", "0x10"))) == [
        ("0000  je   0x14", "0000  je   0x10")
    ]


def test_long_equal_stretches_fold():
    lines = [f"line {number}" for number in range(30)]
    diff = disassembly_diff("\n".join(lines), "\n".join(lines[:10] + lines[11:]))
    folded = diff.folded()
    assert (folded[0], folded[5], folded[-1], len(folded)) == (6, Row("line 10", None, False), 15, 11)
    assert (diff.removed, diff.added) == (1, 0)


@pytest.mark.parametrize(
    "branch",
    ["b.ne {}", "b #{}", "cbz w0, {}", "tbnz w0, #0x1f, #{}", "ldr d0, {}", "c.beqz a0, {}", "loop {}",
     "lea rax, [rip]   ; at {}"],
)  # fmt: skip
def test_branches_of_other_processors_shift_too(branch):
    base = f"0000  {branch}\n0010  neg w0, w0\n0014  ret\n"
    longer = f"0000  {branch}\n0010  nop\n0014  neg w0, w0\n0018  ret\n"
    assert changed(disassembly_diff(base.format("0x14"), longer.format("0x18"))) == [(None, "0010  nop")]
    assert len(changed(disassembly_diff(base.format("0x14"), base.format("0x10")))) == 1


@pytest.mark.parametrize(
    ("base", "candidate"),
    [
        ("call add", "call dec"),
        ("lea rax, [rip + one]", "lea rax, [rip + two]"),
        ("tbz w0, #3, 0x0", "tbz w0, #4, 0x0"),
        ("ldr x0, [x1], #8", "ldr x0, [x1], #0x10"),
        ('lea rax, [rip] ; "a b"', 'lea rax, [rip] ; "a  b"'),
    ],
)
def test_names_and_numbers_that_are_no_addresses_count(base, candidate):
    assert changed(disassembly_diff(f"0000  {base}", f"0000  {candidate}"))


def test_each_function_of_a_listing_has_its_own_addresses():
    second = "g:\n0000  push rbp\n0002  pop rbp\n0004  hlt\n"
    base = f"f:\n0000  je 0x4\n0002  inc eax\n0004  ret\n{second}"
    longer = f"f:\n0000  je 0x5\n0002  nop\n0003  inc eax\n0005  ret\n{second}0005  ud2\n"
    assert changed(disassembly_diff(base, longer)) == [(None, "0002  nop"), (None, "0005  ud2")]


def test_common_lines_between_the_rare_ones_of_a_long_listing_are_matched():
    block = "call f{}\n{}push rax\npop rdi\n{}"
    base = "".join(block.format(number, "", "") for number in range(500))
    candidate = "".join(block.format(number, "nop\n", "nop\n") for number in range(500))
    diff = disassembly_diff(base, candidate)
    assert (diff.removed, diff.added) == (0, 1000)
