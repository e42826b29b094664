"""Which cases are counted, when the baseline has been counted before."""

from lab.service.measure.stages import counting
from lab.store.database import transaction
from lab.store.models import Job, StoredCount
from tests.scripted.fixtures import only_sqlite

SMALL, LARGE = "p/Util.small()V", "p/Util.large()V"


@only_sqlite
def test_an_earlier_sample_is_taken_again_unless_it_is_poor(scripted_lab, monkeypatch):
    job = scripted_lab.compare(flags=["-XX:Misbehave=bailout,p/Main.guarded(I)I"]).job
    monkeypatch.setenv("LAB_TIMING_SECONDS", "300")

    def sample_after(cases):
        with transaction() as session:
            [comparison] = session.get_one(Job, job).comparisons
            session.merge(StoredCount(run_id=comparison.base_id, key="key", content={"cases": cases}))
        return sorted(counting._sample(comparison.id))

    assert sample_after([LARGE]) == [LARGE]
    fresh = sample_after([SMALL])  # It has a hundredth of the work.
    assert {SMALL, LARGE} < set(fresh)
    assert sample_after([LARGE, "p/Main.guarded(I)I"]) == fresh, "the patch cannot compile one of them"
