"""Has the real JVM verify classes."""

from tests.java import compile_java, run_java

VERIFIER = """
public class Verifier {
    public static void main(String[] names) throws Exception {
        var loader = Verifier.class.getClassLoader();
        for (String name : names) {
            // Asking for its members links a class, and runs none of its code.
            Class.forName(name.replace('/', '.'), false, loader).getDeclaredMethods();
        }
        System.out.print(names.length);
    }
}
"""


def assert_folder_verified(folder):
    assert_verified([str(it.relative_to(folder).with_suffix("")) for it in folder.rglob("*.class")], folder)


def assert_verified(names, *paths):
    outcome = run_java([*paths, compile_java(VERIFIER)], "Verifier", *names, options=["-Xverify:all"])
    assert outcome == (0, str(len(names)), "")
