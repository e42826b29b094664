"""Result files as JMH, LNT and lit write them."""

import json
from statistics import fmean


def score(unit, *forks):
    return {"score": fmean(value for fork in forks for value in fork), "scoreUnit": unit, "rawData": forks}


def benchmark(name, primary, mode="thrpt", **more):
    return {"benchmark": name, "mode": mode, "threads": 1, "primaryMetric": primary, **more}


def jmh(*benchmarks):
    return json.dumps(benchmarks, indent=2).encode()


def lnt2(*tests):
    return json.dumps({"format_version": "2", "machine": {"name": "m"}, "run": {}, "tests": tests}).encode()


def lnt1(data, tag="nts"):
    tests = [{"Name": f"{tag}.{name}", "Info": {}, "Data": values} for name, values in data]
    return json.dumps({"Machine": {"Name": "m"}, "Run": {"Info": {"tag": tag}}, "Tests": tests}).encode()


def lit(*tests):
    listed = [{"elapsed": None, "output": "", **test} for test in tests]
    return json.dumps({"__version__": [19, 1, 0], "elapsed": 3.5, "tests": listed}).encode()
