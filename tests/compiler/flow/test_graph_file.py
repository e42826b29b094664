import pytest

from lab.compiler.errors import InputError
from lab.compiler.flow.graph_file import MAX_BYTES, read_graph

GRAPH = '{"entry": "top",\n"edges": [["loop", "loop", 0.5],\n["top", "é", 0], ["top", "loop", 1]]}\n'


def graph_with(edges):
    return f'{{"entry": "a", "edges": [{edges}]}}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_entry_comes_first_and_edges_keep_their_order(tmp_path, encoding, newline):
    path = tmp_path / "graph.json"
    path.write_text(GRAPH, encoding=encoding, newline=newline)
    assert read_graph(path) == (["top", "loop", "é"], [[(2, 0.0), (1, 1.0)], [(1, 0.5)], []])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is not JSON"),
        pytest.param("[" * 100_000, "is not JSON", id="deep"),
        pytest.param(" " * (MAX_BYTES + 1), "at most 16 MiB", id="large"),
        ("[]", 'expected {"entry"'),
        ('{"edges": []}', 'expected {"entry"'),
        (graph_with('["a", "b"]'), "edge 1 is not"),
        (graph_with('["a", "b", 0], ["a", "b", "1"]'), "edge 2 is not"),
        (graph_with('["a", "b", true]'), "edge 1 is not"),
        (graph_with('["a", "b", -0.1]'), "probability -0.1"),
        (graph_with('["a", "b", NaN]'), "probability nan"),
        (graph_with('["a", "b", 0.6], ["a", "c", 0.6]'), "out of 'a' add up to 1.2"),
        (graph_with('["A", "b", 1]'), "no edge starts at the entry, 'a'"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, message):
    path = tmp_path / "graph.json"
    path.write_text(text)
    with pytest.raises(InputError, match=f"graph.json.*{message}"):
        read_graph(path)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent: No such file"):
        read_graph(tmp_path / "absent")
