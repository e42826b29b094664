import platform
import struct
import subprocess

import pytest

from lab.errors import LabError
from lab.subjects.toolchain.code import read
from lab.web.listings import disassembly_diff

only_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it is written in x86-64 assembly")

PROGRAM = """
void show(const char *, double);
__attribute__((cold, noreturn)) void die(void);
static const int primes[] = {2, 3, 5, 7};
static __attribute__((noinline)) int twice(int a) { return 2 * a; }
static __attribute__((noinline)) int thrice(int a) { return 3 * a; }
int both(int a) { return twice(a) + thrice(a); }
int pick(int a, int b) {
    static int calls;
    switch (a) {
    case 0: show("zero", 1.37); break;
    case 1: return twice(b) + 1;
    case 2: return ++calls;
    case 3: return primes[b];
    case 4: show("dying", b); die();
    case 5: return b - 9;
    }
    return 0;
}
"""
# It comes first, so it moves the code and the data of the rest, and takes their labels' numbers.
EARLIER = """
void show(const char *, double);
int earlier(int a) { static int calls; show("first", 2.51); return calls += a; }
"""
FLAGS = [["-O0"], ["-O2"], ["-Os", "-fno-pic"], ["-O2", "-ffunction-sections", "-fdata-sections"]]


def sizes(path):
    return {name: each.size for name, each in read(path).functions.items()}


def differences(base, candidate):
    return [row for row in disassembly_diff(base.listing, candidate.listing).rows if not row.same]


@pytest.mark.parametrize("flags", FLAGS, ids=" ".join)
def test_sizes_are_those_of_nm_with_cold_parts_added(gcc, flags):
    path = gcc(PROGRAM, *flags)
    expected = {}
    for row in map(str.split, subprocess.check_output(["nm", "-S", path], text=True).splitlines()):
        if len(row) == 4 and row[2] in "tT":
            name = row[3].removesuffix(".cold")
            expected[name] = expected.get(name, 0) + int(row[1], 16)
    assert sizes(path) == expected
    assert read(path).text_size >= sum(expected.values())


@only_x86
@pytest.mark.parametrize("flags", [*FLAGS, ["-O1", "-m32", "-fno-pic"]], ids=" ".join)
def test_a_function_that_only_moved_has_the_same_hash_and_listing(gcc, flags):
    base, moved = (read(gcc(text, *flags)).functions for text in (PROGRAM, EARLIER + PROGRAM))
    assert base == {name: moved[name] for name in base}


@only_x86
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_another_callee_or_constant_changes_only_that_functions_hash(gcc, level):
    base = read(gcc(PROGRAM, level)).functions
    edits = [("twice(b)", "thrice(b)"), ("die", "end"), ("zero", "nada"), ("1.37", "1.39"), ("- 9", "- 8"),
             ("5, 7", "5, 8")]  # fmt: skip
    for old, new in edits:
        edited = read(gcc(PROGRAM.replace(old, new), level)).functions
        assert [name for name in base if base[name].hash != edited[name].hash] == ["pick"], new


@only_x86
def test_a_jump_table_counts_by_where_its_entries_lead(gcc):
    text = """
        .globl f; f: lea .Ltable(%rip), %rax
        .La: nop
        .Lb: ret
        .section .rodata
        .Ltable: .long .La - .Ltable, {} - .Ltable
    """
    one, other = (read(gcc(text.format(label), name="a.s")).functions["f"] for label in (".La", ".Lb"))
    assert one.hash != other.hash


@only_x86
def test_a_listing_names_what_the_code_refers_to(gcc):
    base = read(gcc(PROGRAM, "-O2")).functions["pick"]
    for text in ("call      twice\n", "call      die\n", '; "dying"\n', "; calls\n", "; primes\n"):
        assert text in base.listing
    (row,) = differences(base, read(gcc(PROGRAM.replace("zero", "nada"), "-O2")).functions["pick"])
    assert row.candidate.endswith('; "nada"')


@only_x86
def test_symbols_with_no_size_or_type_reach_to_the_next_function(gcc):
    text = """
        .globl first
        first: call helper
        again: dec %eax
               jnz again
               ret
        .p2align 4
        helper: ret
        unused: xor %eax, %eax
                ret
        .globl "in in"
        "in in": ret
    """
    found = sizes(gcc(text, name="a.s"))
    assert found == {"first": 10, "helper": 1, "unused": 3, "in_in": 1}


@only_x86
def test_a_symbol_within_a_sized_function_is_a_label(gcc):
    text = "f: nop\n.type l, @function\nl: nop\n.size l, 1\nret\n.size f, . - f\n"
    assert sizes(gcc(text, name="a.s")) == {"f": 3}


@only_x86
def test_unused_strings_beside_a_string_among_variables_do_not_count(gcc):
    text = '.globl f\nf: lea .L1(%rip), %rax\nret\n.data\n.L1: .asciz "{}"\n.L2: .asciz "{}"\n'
    base, neighbour, changed = (
        read(gcc(text.format(*strings), name="a.s")).functions["f"].hash
        for strings in [("used", "main"), ("used", "other"), ("USED", "main")]
    )
    assert base == neighbour != changed


def test_an_alias_is_no_second_function(gcc):
    text = 'static int a(void) { return 1; }\nint b(void) __attribute__((alias("a")));'
    assert [*sizes(gcc(text))] == ["b"]


def test_local_functions_of_one_name_stay_apart(gcc, tmp_path):
    text = "static int helper(int a) {{ return {}; }} int {}(int a) {{ return helper(a); }}"
    one, two = gcc(text.format("a", "f")), gcc(text.format("a * a * a", "g"), name="b.c")
    subprocess.run(["ld", "-r", one, two, "-o", tmp_path / "both.o"], check=True)
    functions = read(tmp_path / "both.o").functions
    assert [functions[name].size for name in ("helper", "helper#2")] == [
        sizes(it)["helper"] for it in (one, two)
    ]
    assert "helper#2" in functions["g"].listing


def test_data_is_counted_wherever_it_lies_and_its_values_are_in_the_files_hash(gcc):
    text = "char common[100]; char zeros[20] = {0}; char set[3] = {1}; const char fixed[4] = {1};"
    base, other = (read(gcc(each, "-fcommon")) for each in (text, text.replace("3] = {1}", "3] = {2}")))
    assert (base.text_size, base.data_size) == (0, 127)
    assert base.hash != other.hash


def foreign(gcc, machine, text):
    """An object file for another processor: the assembler lays out its words, and its header is patched."""
    path = gcc(text, name="a.s")
    data = bytearray(path.read_bytes())
    struct.pack_into("<H", data, 18, machine)
    path.write_bytes(data)
    return read(path).functions


def test_aarch64_branches_and_relocations_are_followed(gcc):
    text = """
        .globl g, f
        g: .fill {}, 4, 0xd65f03c0
        f: .long 0x34000040, 0x98000000 - (f + 4 - g) / 4
        .reloc ., BFD_RELOC_32, counter; .long 0x90000000
        .reloc ., BFD_RELOC_32, counter; .long 0xb8404401
        .reloc ., BFD_RELOC_32, puts; .long 0x14000000
    """
    base, moved = (foreign(gcc, 183, text.format(words))["f"] for words in (1, 2000))
    assert [" ".join(line.split()) for line in base.listing.splitlines()] == [
        "0000 cbz w0, 0x8",
        "0004 bl g",
        "0008 adrp x0, counter",
        "000c ldr w1, [x0], #4 ; counter",
        "0010 b puts",
    ]
    assert moved == base


def test_the_code_of_an_unknown_processor_is_shown_as_bytes(gcc):
    assert foreign(gcc, 2, "f: .byte 1, 2, 3, 4, 5\n")["f"].listing == (
        "0000  .byte     0x01, 0x02, 0x03, 0x04\n0004  .byte     0x05\n"
    )


def test_what_is_no_object_file_gets_one_reason(gcc, tmp_path):
    whole = gcc("int main(void) { return 0; }")
    subprocess.run(["gcc", whole, "-o", tmp_path / "linked"], check=True)
    contents = {
        "not an ELF object file: it starts with b'.text": b".text\n",
        "not an ELF object file: it is empty": b"",
        "damaged ELF file": whole.read_bytes()[:200],
        "linked already": (tmp_path / "linked").read_bytes(),
        "add -ffat-lto-objects": gcc("int f(void) { return 0; }", "-flto").read_bytes(),
    }
    for reason, content in contents.items():
        whole.write_bytes(content)
        with pytest.raises(LabError, match=reason):
            read(whole)
