import random

from sqlalchemy import delete, func, select

from lab.analysis.cases import CaseResult
from lab.store import results
from lab.store.database import get, transaction
from lab.store.models import Blob, ResultPage, Run


def night(seed, size=2000):
    """Every number differs from night to night, which is the worst case."""
    chance = random.Random(seed)
    for index in range(size):
        metrics = {name: chance.randrange(2000) for name in ("code_size", "bytecode_size", "verify_checks")}
        metrics |= {name: float(f"{chance.random() / 100:.4g}") for name in ("verify_time", "compile_time")}
        metrics |= {"irreducible": 0, "freq_accuracy": 1} | ({"brand_new": 0.5} if index % 7 else {})
        yield CaseResult(
            f"p/C{index}.m()V",
            "method",
            f"{index:016x}",
            "ok",
            None,
            f"{chance.getrandbits(64):016x}",
            metrics,
        )
    yield CaseResult("p/Broken", "program", "", "crash", "a reason")


def stored_bytes(session):
    return sum(
        session.scalar(select(func.sum(func.length(column)))) for column in (Blob.data, ResultPage.columns)
    )


def test_results_come_back_as_they_were_and_a_night_costs_little(scripted_lab):
    scripted_lab.submit(flags=["-XX:Rounds=2"])
    first, second = list(night(1)), list(night(2))
    with transaction() as session:
        results.save(session, get(session, Run, 1), first)
        before = stored_bytes(session)
        results.save(session, get(session, Run, 2), second)
        assert (stored_bytes(session) - before) / len(second) * 55_000 * 365 < 10**9
    with transaction() as session:
        assert results.load(session, 1) == {result.case: result for result in first}
        assert get(session, Run, 1).statuses == {"ok": 2000, "crash": 1}
        for index in range(10):
            assert results.load_case(session, first[index].case, [1, 2]) == {
                1: first[index],
                2: second[index],
            }
        assert results.load_case(session, "unknown", [1, 2]) == {}


def test_values_are_lent_newest_first_while_cases_come_and_go(scripted_lab):
    for rounds in (2, 3, 4):
        scripted_lab.submit(flags=[f"-XX:Rounds={rounds}"])
    with transaction() as session:
        for run, cases in enumerate(["a", "a", "ab", "a"], 1):
            measured = [CaseResult(case, metrics={"time": run}) for case in cases]
            results.save(session, get(session, Run, run), [*measured, CaseResult("idle")])
        lent = results.load_values(session, [1, 2, 3, 4], ["time"])["time"]
    assert (lent["a"], lent["b"], lent["idle"]) == ([4, 3, 2, 1], [3], [])


def test_a_stamp_changes_when_results_come_or_expire(scripted_lab):
    scripted_lab.submit(flags=["-XX:Rounds=2"])
    with transaction() as session:
        stamps = [results.stamp(session, [1, 2])]
        for run in (1, 2):
            results.save(session, get(session, Run, run), [CaseResult("a")])
            stamps.append(results.stamp(session, [1, 2]))
        assert len({*stamps}) == 3
        session.execute(delete(ResultPage).filter_by(run_id=2))
        assert results.stamp(session, [2, 1]) == stamps[1]
