from tests.compiler.sessions import Session, needs_x86
from tests.java import run_java

pytestmark = needs_x86


def test_a_load_stays_below_the_test_that_proves_its_objects_class(classes):
    vm = Session(
        [classes], "Hoisting", "-XX:CompileCommand=exclude,*::main", "-XX:CompileCommand=exclude,*::run"
    )
    assert vm.run() == run_java([classes], "Hoisting").stdout
    compiled = {code.method.name for code in vm.tier.cache.installed}
    assert {"merged", "mergedArrays", "stored", "storedAfterMerge"} <= compiled
