import pytest

from lab.errors import LabError
from lab.subjects.hotspot.compilation_log import Compiled, read

LOG = """<hotspot_log><tty>
<nmethod compile_id='1' compiler='c2' size='900' insts_offset='300' stub_offset='400'/>
<nmethod compile_id='2' compiler='c2' size='900' insts_offset='300' stub_offset='460'/>
<nmethod compile_id='3' compiler='c2' size='900' insts_offset='300' stub_offset='310'/>
<nmethod compile_id='5' compiler='c1' size='900' insts_offset='300' stub_offset='800'/>
<nmethod compile_id='6' compiler='c2' size='900' insts_offset='300' stub_offset='310'/>
</tty><compilation_log>
<task compile_id='2' method='p.C m (I)V' bytes='40' stamp='0.200'>
  <uncommon_trap comment='dead catch block'/><eliminate_allocation/>
  <failure reason='retry without escape analysis'/>
  <parse><uncommon_trap comment='dead catch block'/><uncommon_trap comment='taken never'/></parse>
  <task_done success='1' inlined_bytes='2' stamp='0.203'/></task>
<task compile_id='1' method='p.C m (I)V' bytes='40' stamp='0.100'>
  <eliminate_allocation/><task_done success='1' stamp='0.101'/></task>
<task compile_id='3' method='p.C gr\\u00f6\\u00dfe ()V' osr_bci='8' bytes='9' stamp='0.300'>
  <eliminate_allocation/><task_done success='1' stamp='0.300'/></task>
<task compile_id='4' method='p.C huge ()V' bytes='7000' stamp='0.400'>
  <failure reason='out of nodes'/><task_done success='0' stamp='0.900'/></task>
<task compile_id='5' method='p.C warm ()V' level='3' bytes='9' stamp='1.0'><task_done stamp='1.0'/></task>
<task compile_id='6' method='p.C$$Lambda/0x0000000038040210 run ()V' bytes='9' stamp='1.0'>
  <task_done success='1' stamp='1.0'/></task>
<task compile_id='7' method='p.C late ()V' stamp='1.1'><fragment><![CDATA[<parse]]></fragment></task>
</compilation_log></hotspot_log>"""


def test_each_method_has_what_c2_last_made_of_it(tmp_path):
    (log := tmp_path / "log.xml").write_text(LOG)
    names = "code_size", "compile_time", "handlers_pruned", "allocations_eliminated", "bytecode_size"
    assert read(log) == {
        "p/C.m(I)V": Compiled(dict(zip(names, (160, 0.004, 1, 0, 42), strict=True))),
        "p/C.größe()V@8": Compiled(dict(zip(names, (10, 0, 0, 1, 9), strict=True))),
        "p/C.huge()V": Compiled({}, "out of nodes"),
    }


@pytest.mark.parametrize(
    ("spelled", "name"),
    [
        (b"\xed\xa0\xb5\xed\xb2\x9c", "\U0001d49c"),
        (b"a\xc0\x80\x01", "a\0\1"),
        (b"\xed\xa0\xb5", "\ufffd" * 3),
    ],
)
def test_names_are_in_modified_utf8(tmp_path, spelled, name):
    (log := tmp_path / "log.xml").write_bytes(LOG.encode().replace(b"huge", spelled))
    assert f"p/C.{name}()V" in read(log)


def test_a_log_that_breaks_off_is_an_error(tmp_path):
    (log := tmp_path / "log.xml").write_text(LOG[:700])
    with pytest.raises(LabError, match="cannot be read"):
        read(log)
