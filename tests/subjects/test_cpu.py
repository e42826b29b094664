import os
import subprocess
import sys

import pytest

from lab.subjects.sandbox import cpu

CORE = (
    "processor\t: {}\ncpu family\t: 25\nmodel\t\t: {}\nmodel name\t: AMD EPYC  Processor\ncpu MHz\t\t: {}\n\n"
)


def test_a_cpu_is_its_model_whatever_its_cores_and_clock():
    small, large = CORE.format(0, 1, 2400), CORE.format(0, 1, 3100) + CORE.format(1, 1, 1500)
    assert cpu.describe(small, "x86_64") == cpu.describe(large, "x86_64") == "AMD EPYC Processor (25/1)"
    assert cpu.describe(CORE.format(0, 17, 2400), "x86_64") == "AMD EPYC Processor (25/17)"


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can choose a core.")
def test_what_starts_on_one_core_stays_there_and_the_worker_is_set_free():
    allowed = os.sched_getaffinity(0)
    with cpu.one_core():
        assert subprocess.check_output(["nproc"], env={"PATH": os.defpath}) == b"1\n"
    assert os.sched_getaffinity(0) == allowed


def test_an_arm_cpu_has_numbers_and_no_name():
    assert cpu.describe("CPU implementer\t: 0x41\nCPU part\t: 0xd40\n", "aarch64") == "aarch64 (0x41/0xd40)"
