import json
import subprocess
import sys

import pytest

from lab.cli.detect import detect
from lab.errors import LabError

SERIES = [
    {"id": "código", "values": [320, 320, 320, 168]},
    {"id": 2, "values": [], "note": "other keys are ignored"},
    {"id": "creeping", "values": [100 + night / 10 for night in range(50)]},
]
FOUND = [
    {"id": "código", "changes": [3]},
    {"id": 2, "changes": []},
    {"id": "creeping", "changes": [], "drifts": [{"start": 1, "end": 49}]},
]


def lab_detect(path):
    return subprocess.run([sys.executable, "-m", "lab.cli", "detect", path], capture_output=True, text=True)


@pytest.mark.parametrize(("encoding", "separator"), [("utf-8", "\n"), ("utf-8-sig", "\r\n\r\n")])
def test_a_line_is_printed_for_each_series(tmp_path, encoding, separator):
    path = tmp_path / "series.jsonl"
    path.write_bytes(separator.join(json.dumps(row, ensure_ascii=False) for row in SERIES).encode(encoding))
    result = lab_detect(path)
    assert (result.returncode, result.stderr) == (0, "")
    assert [json.loads(line) for line in result.stdout.splitlines()] == FOUND


def test_a_bad_line_exits_2_before_anything_is_printed(tmp_path):
    path = tmp_path / "series.jsonl"
    path.write_text('{"id": "a", "values": [1]}\n{"id": "b", "values": [1, null]}\n')
    result = lab_detect(path)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == f"Error: {path}, line 2: values[1] is not a finite number.\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n", "holds no series"),
        (b"1,2,3", "line 1: expected one JSON object"),
        (b"[1, 2, 3]", "line 1: expected one JSON object"),
        (b'{"values": [1]}', '"id" must be'),
        (b'{"id": "a"}', '"values" must be a list'),
        (b'{"id": "a", "values": [NaN]}', r"values\[0\] is not a finite"),
        (b'{"id": "a", "values": [1e999]}', r"values\[0\] is not a finite"),
        (b'{"id": "a", "values": [1, "2"]}', r"values\[1\] is text"),
        (b'{"id": "a", "values": [true]}', r"values\[0\] is not a finite"),
        pytest.param(json.dumps({"id": "a", "values": [1] * 10_001}).encode(), "at most 10,000", id="long"),
        (b"\xff\xfe{", "is not UTF-8"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, content, message):
    path = tmp_path / "series.jsonl"
    path.write_bytes(content)
    with pytest.raises(LabError, match=message):
        detect(path)


def test_a_missing_file(tmp_path):
    with pytest.raises(LabError, match="No such file"):
        detect(tmp_path / "absent")
