import json
import zipfile
from functools import cached_property

import pytest

from lab.compiler.driver.cases import Cases
from lab.compiler.flags import Flags
from lab.compiler.model.profiles import Profiles
from lab.errors import LabError
from lab.subjects.hotspot import loaded_classes, method_data
from lab.subjects.hotspot.recording import record
from tests.java import compile_java
from tests.jdks import default_jdk, jdk25

SOURCE = """
import java.util.function.IntUnaryOperator;
public class Trips {
    interface Shape { int area(); }
    static class Square implements Shape { public int area() { return sink + 4; } }
    static class Disc implements Shape { public int area() { return sink + 3; } }
    static int sink;

    static void loop(int n) { for (int i = 0; i < n; i++) if (i % 4 == 0) sink++; }
    static int dense(int i) { switch (i) { case 0: return 5; case 1: return 6; case 2: return 7; } return 0; }
    static int sparse(int i) { switch (i) { case -90: return 5; case 3: case 90: return 7; } return 0; }
    static int area(Shape shape) { return shape.area(); }
    static int apply(IntUnaryOperator f) { return f.applyAsInt(1); }
    static boolean größe(Object o) { return o instanceof Cloneable; }
    static void risky(int i) { if (i == 7) throw new IllegalStateException("line\\nbreak"); }
    static int caught(int i) { try { risky(i); return 1; } catch (RuntimeException e) { return -1; } }
    static int uncaught(int i) { try { risky(-i); return 1; } catch (RuntimeException e) { return -1; } }
    static int choosy(int i) {
        try { risky(i); return 1; }
        catch (ArithmeticException e) { return -1; }
        catch (IllegalStateException e) { return -2; }
    }
    static void cleans(int i) { try { risky(i); } finally { sink++; } }
    static long divides(long a, long b) { return a % b; }
    static void stores(Object[] a) { a[0] = 1; }
    static void storesAt(Object[] a, int i) { a[i] = 1; }
    static int \\ud835\\udc9c(int i) { try { risky(i); return 1; } catch (RuntimeException e) { return -1; } }
    static void neverRuns() { sink--; }

    public static void main(String[] args) {
        for (int i = 0; i < 200; i++) {
            loop(12);
            dense(i % 5);
            sparse(i % 4);
            area(i % 4 == 0 ? new Disc() : new Square());
            apply(x -> x + 1);
            größe(i % 2 == 0 ? new long[0][] : new String[0]);
            caught(i);
            uncaught(i);
            choosy(i);
            \\ud835\\udc9c(i);
            try { divides(9, i % 2); } catch (RuntimeException e) {}
            try { stores(new String[1]); } catch (RuntimeException e) {}
            try { storesAt(new String[1], i % 2); } catch (RuntimeException e) {}
            try { cleans(i); } catch (IllegalStateException e) {}
        }
        System.exit(0);
    }
}
"""


class Recorded:
    def __init__(self, recording):
        self.recording = recording
        self.methods = json.loads(recording.profile.read_text())["methods"]

    @cached_property
    def cases(self):
        return Cases([self.recording.jar], [], Flags([]), Profiles.load(self.recording.profile))

    def id(self, name):
        [found] = [each for each in self.methods if each.startswith(f"Trips.{name}(")]
        return found

    def sites(self, name):
        sites = self.methods[self.id(name)]["sites"]
        return [sites[bci] for bci in sorted(sites, key=int)]

    def handlers(self, name):
        metrics = self.cases.measure(self.cases.named(self.id(name)))["metrics"]
        return metrics["handlers_pruned"], metrics["handlers_reached"]


@pytest.fixture(scope="module", params=[default_jdk, jdk25])
def recorded(request, tmp_path_factory):
    command = [str(request.param().java), "-cp", str(compile_java(SOURCE)), "Trips"]
    return Recorded(record(command, tmp_path_factory.mktemp("a recording")))


def test_known_trip_counts_are_recorded_exactly(recorded):
    loop = recorded.methods["Trips.loop(I)V"]
    assert (loop["invocations"], loop["back_edges"]) == (200, 2400)
    assert [site["counts"] for site in recorded.sites("loop")] == [[2400, 200], [600, 1800]]
    assert recorded.sites("dense")[0]["counts"] == [80, 40, 40, 40]
    assert recorded.sites("sparse")[0]["counts"] == [150, 0, 50, 0]
    assert recorded.sites("area")[0]["types"] == {"Trips$Square": 150, "Trips$Disc": 50}
    assert recorded.sites("größe")[0]["types"] == {"[[J": 100, "[Ljava/lang/String;": 100}


def test_a_handler_that_ran_is_not_pruned(recorded):
    assert recorded.handlers("caught") == (0, 1)
    assert recorded.handlers("\U0001d49c") == (0, 1)
    assert recorded.handlers("cleans") == (0, 1)
    assert recorded.handlers("uncaught") == (1, 1)
    choosy = recorded.cases.named(recorded.id("choosy")).method
    entered = recorded.methods[choosy.id]["entered"]
    assert [h.catches for h in choosy.code.handlers if h.bci in entered] == [
        "java/lang/IllegalStateException"
    ]


def test_a_failed_check_has_the_reason_that_the_jit_gives_it(recorded):
    def reasons(name):
        return {reason for _, reason, _ in recorded.methods[recorded.id(name)]["traps"]}

    assert reasons("divides") == {"div0_check"}
    assert reasons("stores") == {"array_check"}
    assert reasons("storesAt") == {"array_check", "range_check", "null_check"}


@pytest.mark.parametrize(
    ("manifest", "options", "loaded"),
    [
        ("Multi-Release: true", [], 11),
        ("Multi-Release: true", ["-Djdk.util.jar.version=10"], 9),
        ("Multi-Release: true", ["-Djdk.util.jar.enableMultiRelease=false"], 0),
        ("Multi-Release: false", [], 0),
    ],
)
def test_a_multi_release_jar_gives_the_class_that_ran(manifest, options, loaded, tmp_path, capfd):
    main = 'public class Which { public static void main(String[] a) { System.out.print("release 000"); } }'
    base = (compile_java(main) / "Which.class").read_bytes()
    with zipfile.ZipFile(tmp_path / "app.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\r\n{manifest}\r\n")
        jar.writestr("Which.class", base)
        for release in (9, 11, 999):
            jar.writestr(f"META-INF/versions/{release}/Which.class", base.replace(b"000", b"%03d" % release))
    made = record([str(default_jdk().java), *options, "-cp", str(tmp_path / "app.jar"), "Which"], tmp_path)
    assert capfd.readouterr().out == f"release {loaded:03}"
    assert b"release %03d" % loaded in zipfile.Path(made.jar, "Which.class").read_bytes()


def test_a_lambda_has_the_name_that_the_jit_gives_it(recorded):
    [name] = recorded.sites("apply")[0]["types"]
    assert recorded.cases.context.hierarchy.require(name).file.interfaces == (
        "java/util/function/IntUnaryOperator",
    )


def test_the_methods_that_ran_are_the_cases_and_each_profile_fits(recorded):
    cases = {case.name: case.method for case in recorded.cases.all()}
    assert {"Trips.loop(I)V", "java/lang/String.hashCode()I"} <= cases.keys()
    assert "Trips.neverRuns()V" not in cases
    assert [
        name for name, method in cases.items() if not recorded.cases.context.profiles.existing(method)
    ] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["NoSuchClass"], "exited with code 1"), (["-Xint", "-version"], "printed no profile")],
)
def test_a_run_without_a_profile_is_refused(arguments, cause, tmp_path):
    with pytest.raises(LabError, match=cause):
        record([str(default_jdk().java), *arguments], tmp_path)


@pytest.mark.parametrize(
    ("program", "cause"), [("no-such-program", "no program"), ("git", "must start with java")]
)
def test_only_a_jvm_is_recorded(program, cause, tmp_path):
    with pytest.raises(LabError, match=cause):
        record([program], tmp_path)


def test_columns_that_run_together_and_counts_that_wrapped():
    printed = f"""\
{"-" * 72}
static synchronized p.C::m(Ljava/lang/Object;)V
  invocation_counter:                   9
12345 checkcast 7 <p/D>
10008bci: 12345ReceiverTypeData    flags(1) count(4294967294) nonprofiled_count(3) entries(1)
                                    'p/E'(5 1.00)
12350 aastore
10160bci: 12350ReceiverTypeData    count(0) nonprofiled_count(0) entries(1)
                                    'p/E'(5 1.00)
"""
    [(name, profile)] = method_data.read(printed.splitlines(keepends=True)).items()
    assert (name, profile["invocations"]) == ("p/C.m(Ljava/lang/Object;)V", 9)
    assert profile["sites"] == {"12345": {"kind": "test", "counts": [9, 1], "types": {"p/E": 5}, "others": 3}}


def test_classes_are_fetched_from_jars_within_jars(tmp_path):
    inner, outer = tmp_path / "inner.jar", tmp_path / "an app.jar"
    with zipfile.ZipFile(inner, "w") as jar:
        jar.writestr("q/Library.class", "library")
    with zipfile.ZipFile(outer, "w") as jar:
        jar.writestr("BOOT-INF/classes/p/App.class", "app")
        jar.write(inner, "BOOT-INF/lib/inner.jar")
    url = outer.as_uri()
    log = [
        f"p.App source: jar:{url}!/BOOT-INF/classes!/",
        f"q.Library source: jar:{url}!/BOOT-INF/lib/inner.jar!/",
        "p.Made source: __JVM_DefineClass__",
        "p.App$$Lambda/0x0000000038040210 source: p.App",
    ]
    files, unstored = loaded_classes.fetch(log, default_jdk(), tmp_path / "modules", 17)
    assert (files, unstored) == ({"p/App.class": b"app", "q/Library.class": b"library"}, ["p/Made"])
