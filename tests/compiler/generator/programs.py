"""Random Java programs that end, and print checksums of all that they compute."""

from itertools import count
from textwrap import indent
from typing import NamedTuple

from tests.compiler.generator.expressions import EDGES, INTEGRAL, ROUNDS, TYPES, Expressions, Scope

_STORED = (*TYPES, "byte", "char", "short")
_CAUGHT = (
    "Failure",
    "ArithmeticException",
    "ArrayIndexOutOfBoundsException",
    "ArrayStoreException",
    "NullPointerException | ClassCastException",
    "RuntimeException",
)

_PROGRAM = """\
public class {name} {{
    static class Failure extends RuntimeException {{
        final Node node;
        Failure(Node node) {{ this.node = node; }}
    }}

    static class Node implements AutoCloseable {{
{fields}
        Node next = this;
        Node(int value) {{ intField = value; }}
        int mix(int x) {{ return x * 31 + intField; }}
        synchronized int bump(int x) {{ return intField += x; }}
        public void close() {{ trace = trace * 5 + intField; }}
    }}

    static class Leaf extends Node {{
        Leaf(int value) {{ super(value); }}
        int mix(int x) {{ return x ^ next.intField; }}
    }}

    static class Twig extends Node {{
        Twig(int value) {{ super(value); }}
    }}

    /** Wherever a Node has a reference, this has a number that is none. */
    static class Stranger {{
        int a = -256, b = a, c = a, d = a, e = a, f = a, g = a, h = a, i = a, j = a;
    }}

    interface Operation {{ int apply(int a, int b); }}

{statics}
    static long trace;
    static boolean parity;
    static Node escaped = new Node(1);
    static Node[] nodes = {{new Node(2), new Leaf(3), new Node(4), null}};
    static Object[] things = {{new Leaf(5), new Twig(6), new Node(7), new Stranger()}};
    static Object[][] rows = {{
        new Leaf[] {{new Leaf(8)}}, new Twig[] {{new Twig(9)}}, new Node[] {{new Node(10)}}, {{things[3]}}
    }};
    static Operation[] operations = {{{operations}}};

    static long sum(Node node) {{
        return node.intField + node.longField + node.byteField + node.charField + node.shortField
            + Float.floatToIntBits(node.floatField) + Double.doubleToLongBits(node.doubleField);
    }}

    static void report(int n) {{
        long state = sum(escaped) + 3 * sum(escaped.next) + 5 * sum(nodes[0]);
        state += 7 * sum(nodes[1]) + 9 * sum(nodes[2]);
{report}
        System.out.println(n + " " + trace + " " + state + " " + parity);
    }}

{methods}
    public static void main(String[] args) {{
        for (int n = 0; n < {rounds}; n++) {{
{calls}
            if (n % 50 == 49) report(n);
        }}
    }}
}}
"""


class Signature(NamedTuple):
    name: str
    result: str
    parameters: tuple[str, ...]


def class_name(seed):
    return f"Seed{seed}"


def program(seed):
    """The source of a program, which depends only on the seed."""
    return _Writer(seed).program(class_name(seed))


def _bits(kind, value):
    """A long that tells any two values apart, NaNs excepted."""
    functions = {"float": "Float.floatToIntBits", "double": "Double.doubleToLongBits"}
    return f"{value}.intField" if kind == "Node" else f"{functions.get(kind, '')}({value})"


def _braces(head, lines):
    return f"{head} {{\n{_indented(lines)}\n}}"


def _indented(lines, levels=1):
    return indent("\n".join(lines), "    " * levels)


class _Writer(Expressions):
    def __init__(self, seed):
        super().__init__(seed)
        self.numbers = count()
        self.statements_left = 0
        self.signatures = []
        self.callable = []
        """Methods that only `main` calls so far. One more call site each keeps a program's work small."""

    def program(self, name):
        methods = [self.method(size) for size in (3, 5, 10)]
        statics = [
            f"static {kind} {kind}Static;\nstatic {kind}[] {kind}s = new {kind}[8];" for kind in _STORED
        ]
        for kind in TYPES:
            edges = self.random.sample(EDGES[kind].split(), 11)
            statics.append(f"static final {kind}[] {kind}Edges = {{{', '.join(edges)}}};")
        report = [
            f"state = state * 31 + {_bits(kind, f'{kind}Static')};\n"
            f"for ({kind} each : {kind}s) state = state * 31 + {_bits(kind, 'each')};"
            for kind in _STORED
        ]
        return _PROGRAM.format(
            name=name,
            rounds=ROUNDS,
            fields=_indented([f"{kind} {kind}Field;" for kind in _STORED], 2),
            statics=_indented(statics),
            operations=", ".join(
                f"(a, b) -> a {op} b" for op in self.random.sample([*"+-*^", ">>", "<<"], 3)
            ),
            report=_indented(report, 2),
            methods=_indented(methods),
            calls=_indented(map(self.entry_call, self.signatures), 3),
        )

    def entry_call(self, method):
        arguments = [
            "nodes[n & 1]" if kind == "Node" else f"{kind}Edges[(n + n / {self.pick(3, 7, 11)}) % 11]"
            for kind in method.parameters
        ]
        result = _bits(method.result, f"{method.name}(n, {', '.join(arguments)})")
        return (
            _braces("try", [f"long result = {result};", "trace = trace * 31 + result;"])
            + _braces(" catch (Failure e)", ["trace += sum(e.node) ^ sum(e.node.next);"])
            + _braces(" catch (RuntimeException e)", ["trace = trace * 7 + e.getClass().getName().length();"])
        )

    def fresh(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def method(self, size):
        # Now and then there are more arguments than registers to pass them in.
        kinds = ("Node", *self.random.choices(("int", *TYPES), k=self.pick(1, 2, 2, 3, 4, 4, 9)))
        signature = Signature(self.fresh("m"), self.pick("int", "Node", *TYPES), kinds)
        scope = Scope(signature.result, [(kind, self.fresh("p")) for kind in kinds])
        parameters = ", ".join(f"{kind} {name}" for kind, name in scope.variables)
        self.statements_left = size
        body = [
            self.declaration(scope),
            self.allocation(scope) if self.chance(0.6) else self.declaration(scope),
        ]
        while self.statements_left > 0:
            body.append(self.statement(scope))
        locals_ = [pair for pair in scope.variables if pair[1][0] != "p"]
        body += [self.observation(scope, locals_), f"return {self.expression(scope.result, scope)};"]
        self.signatures.append(signature)
        self.callable.append(signature)
        modifiers = "static synchronized" if self.chance(0.15) else "static"
        return _braces(f"{modifiers} {signature.result} {signature.name}(int n, {parameters})", body) + "\n"

    def block(self, head, scope, first=(), last=()):
        body = [self.statement(scope) for _ in range(self.pick(1, 1, 2, 3))]
        return _braces(head, [*first, *body, *last])

    def statement(self, scope):
        self.statements_left -= 1
        forms = {self.assignment: 8, self.store: 5, self.observation: 2, self.jump: 3 if scope.depth else 0.5}
        forms |= {self.declaration: 1, self.allocation: 2, self.link: 3, self.call: 4 * len(self.callable)}
        if self.statements_left > 0 and scope.depth < 4:
            forms |= {self.choice: 4, self.switch: 2, self.attempt: 5, self.lock: 2}
            if len(scope.loops) < 2:
                forms |= {self.loop: 5, self.merged_casts: 2, self.covariant_store: 2}
        return self.weighted(forms)(scope)

    def declare(self, scope, kind, value):
        name = self.fresh("v")
        scope.variables.append((kind, name))
        return f"{kind} {name} = {value};"

    def declaration(self, scope):
        kind = self.pick("int", *TYPES)
        return self.declare(scope, kind, self.expression(kind, scope))

    def new_node(self, scope):
        return f"new {self.pick('Node', 'Node', 'Leaf')}({self.expression('int', scope, 1)})"

    def allocation(self, scope):
        if self.chance(0.7):
            return self.declare(scope, "Node", self.new_node(scope))
        kind = self.pick("int", *_STORED)
        length = self.pick(2, 2, 3, "2 + n % 3", f"2 - {self.late_one()} * {self.pick(1, 3)}")
        return self.declare(scope, f"{kind}[]", f"new {kind}[{length}]")

    def link(self, scope):
        """Nest objects, tie them in a cycle, merge them, or let one escape."""
        a, b = (self.pick(*scope.named("Node")[-3:]) for _ in range(2))
        return self.pick(
            f"{a}.next = {self.new_node(scope)};",
            f"{a}.next = {self.new_node(scope)};\n{a}.next.next = {a};",
            f"{a}.next = {b};",
            f"{a} = {self.pick(self.node(scope), self.new_node(scope))};",
            f"if {self.guard(scope)} escaped = {a};",
            f"if (n == {self.late_round()}) {self.pick('escaped', 'nodes[2]')} = {a};",
        )

    def guard(self, scope):
        return f"({self.condition(scope)})"

    def update(self, target, kind, scope):
        operators = [
            "=",
            "=",
            "+=",
            "-=",
            "*=",
            *(["^=", "|=", ">>=", ">>>=", "<<="] if kind in INTEGRAL else []),
        ]
        return f"{target} {self.pick(*operators)} {self.expression(kind, scope)};"

    def assignment(self, scope):
        kind, name = self.pick(*[pair for pair in scope.variables if pair[0] in TYPES])
        return f"{name}{self.pick('++', '--')};" if self.chance(0.1) else self.update(name, kind, scope)

    def store(self, scope):
        kind = self.pick("int", *_STORED)
        if kind in TYPES:
            return self.update(self.place(kind, scope), kind, scope)
        return (
            f"{self.place(kind, scope)} {self.pick('=', '+=')} ({kind}) {self.expression('int', scope, 1)};"
        )

    def observation(self, scope, variables=None):
        terms = [
            _bits(kind[:-2], f"{name}[0]") if kind.endswith("[]") else _bits(kind, name)
            for kind, name in variables or [self.pick(*scope.variables)]
        ]
        return f"trace = trace * 33 + {' + '.join(terms)};"

    def call(self, scope):
        if scope.loops and self.chance(0.7):
            return self.assignment(scope)
        method = self.callable.pop(self.random.randrange(len(self.callable)))
        arguments = ", ".join(self.expression(kind, scope, 0) for kind in method.parameters)
        declaration = self.declare(scope, method.result, f"{method.name}(n, {arguments})")
        return f"{declaration}\n{self.observation(scope, scope.variables[-1:])}"

    def jump(self, scope):
        """Always under an `if`, so that javac finds nothing unreachable."""
        if scope.loops and self.chance(0.75):
            return f"if {self.guard(scope)} {self.pick('break', 'continue')} {self.pick(*scope.loops)};"
        guard = self.pick(self.guard(scope), f"(n % {self.late_round()} == 0 && n > 0)", "(n % 16 == 15)")
        if self.chance(0.6):
            return f"if {guard} throw new Failure({self.pick(*scope.named('Node'))});"
        return f"if {guard} return {self.expression(scope.result, scope, 1)};"

    def choice(self, scope):
        otherwise = self.block(" else", scope.inner()) if self.chance(0.5) else ""
        return self.block(f"if {self.guard(scope)}", scope.inner()) + otherwise

    def switch(self, scope):
        value = self.expression("int", scope, 1)
        selector, keys = self.pick(
            (f"{value} & 3", range(4)),
            (f"n % 3 + {self.late_one()}", range(5)),
            (value, (0, 1, -1, 32, 255, 2**31 - 1, -(2**31))),
        )
        labels = [f"case {key}:" for key in self.random.sample(keys, 3)] + ["default:"] * self.pick(0, 1)
        self.random.shuffle(labels)
        cases = [
            _braces(label, [self.statement(scope.inner()), self.pick("break;", "break;", "")])
            for label in labels
        ]
        return _braces(f"switch ({selector})", cases)

    def loop(self, scope, first=lambda inner: ()):
        label, i = self.fresh("loop"), self.fresh("i")
        inner = scope.inner(loops=[*scope.loops, label], counters=[*scope.counters, i])
        bound = self.pick(2, 3, "n % 4", f"({self.expression('int', scope, 0)} & 3)")
        form, opening = self.pick("up", "up", "down", "do"), first(inner)
        if form == "do":
            return f"int {i} = 0;\n{self.block(f'{label}: do', inner, opening)} while (++{i} < {bound});"
        head = (
            f"int {i} = 0; {i} < {bound}; {i}++" if form == "up" else f"int {i} = {bound}; {i} >= 0; {i} -= 2"
        )
        return self.block(f"{label}: for ({head})", inner, opening)

    def which_thing(self):
        """An index of `things` or `rows`: mostly the two subclasses, and the stranger seldom or late."""
        return self.pick("n & 3", "n & 1 | n % 16 / 15 * 3", *[f"n & 1 | {self.late_one()} * 3"] * 2)

    def proven_node(self, scope, value):
        """Look into a node in a way that needs no check, so that only its proof keeps the load in place."""
        declaration = self.declare(scope, "Node", value)
        return [declaration, f"parity ^= {scope.variables[-1][1]}.next instanceof Leaf;"]

    def loop_around(self, scope, write):
        """Other statements often keep a load in the loop, so most of these loops have none."""
        if self.chance(0.3):
            return self.loop(scope.inner(), write)
        i = self.fresh("i")
        return _braces(f"for (int {i} = 0; {i} < 5; {i}++)", write(scope.inner()))

    def merged_casts(self, scope):
        """In a loop, one object or array is cast to different classes, and the paths meet."""
        thing, merged = self.fresh("t"), self.fresh("c")
        source, brackets, element = self.pick(("things", "", ""), ("rows", "[]", "[0]"))
        first, second = (name + brackets for name in self.random.sample(["Leaf", "Twig"], 2))

        def merge(inner):
            if self.chance(0.25):
                casts = f"{thing} instanceof {first} ? ({first}) {thing} : ({second}) {thing}"
                lines = [f"Node{brackets} {merged} = {casts};"]
            else:
                lines = [
                    f"Node{brackets} {merged};",
                    f"if ({thing} instanceof {first}) {merged} = ({first}) {thing};",
                    f"else if ({thing} instanceof {second}) {merged} = ({second}) {thing};",
                    f"else {self.pick('continue', 'break')};",
                ]
            return lines + self.proven_node(inner, merged + element)

        declaration = f"Object{brackets} {thing} = {source}[{self.which_thing()}];\n"
        return declaration + _braces(f"if ({thing}{element} != null)", [self.loop_around(scope, merge)])

    def covariant_store(self, scope):
        """In a loop, an object goes into an array under a wider type, and is read back under a narrower."""
        thing, array, alias = self.fresh("t"), self.fresh("a"), self.fresh("a")
        arrays = ["new Node[1]", "new Node[1]", "new Leaf[1]", "(Node[]) rows[2]", "(Node[]) rows[n % 3]"]
        either = f"{self.condition(scope, 0)} ? {' : '.join(self.random.sample(arrays, 2))}"
        lines = [
            f"Object {thing} = things[{self.which_thing()}];",
            f"Node[] {array} = {self.pick(self.pick(*arrays), either, either)};",
            f"Object[] {alias} = {self.pick('', '(Object[]) (Object) ')}{array};",
        ]

        def store(inner):
            return [f"{alias}[0] = {thing};", *self.proven_node(inner, f"{array}[0]")]

        return "\n".join([*lines, _braces(f"if ({thing} != null)", [self.loop_around(scope, store)])])

    def attempt(self, scope):
        inner, resource = scope.inner(), ""
        if self.chance(0.25):
            resource = f" (Node {self.fresh('r')} = {self.new_node(scope)})"
        text = self.block(f"try{resource}", inner, last=[self.jump(inner)] * self.chance(0.5))
        caught = sorted(self.random.sample(_CAUGHT, self.pick(0, 1, 1, 2)), key=_CAUGHT.index)
        for classes in caught:
            name = self.fresh("e")
            seen = (
                f"trace += sum({name}.node);" if classes == "Failure" else f"trace ^= {next(self.numbers)};"
            )
            text += _braces(f" catch ({classes} {name})", [seen, self.statement(scope.inner())])
        if not (caught or resource) or self.chance(0.3):
            text += _braces(" finally", [self.observation(scope), self.statement(scope.inner())])
        return text

    def lock(self, scope):
        return self.block(f"synchronized ({self.node(scope)})", scope.inner())
