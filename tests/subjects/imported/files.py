"""Result files as JMH and LNT write them."""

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


def lnt1(data):
    tests = [{"Name": f"nts.{name}", "Info": {}, "Data": values} for name, values in data]
    return json.dumps({"Machine": {"Name": "m"}, "Run": {"Info": {"tag": "nts"}}, "Tests": tests}).encode()
