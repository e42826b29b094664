import pytest

from lab.analysis.scoring import score


def test_accuracy_is_the_mean_agreement_and_a_dead_block_agrees_with_zero():
    flow = {"edges": [[0, 1, 0.5], [0, 2, 0.5], [0, 3, 0.0]], "estimates": [1, 0.25, 2, 1e-40]}
    assert score({}, flow) == {"freq_accuracy": (1 + 0.5 + 0.25 + 1) / 4}


def test_pruning_rate_is_absent_unless_a_handler_is_reached():
    assert score({"handlers_reached": 3, "handlers_pruned": 1})["pruning_rate"] == 0.333333333333
    assert "pruning_rate" not in score({"handlers_reached": 0, "handlers_pruned": 0})


def test_a_subject_cannot_score_itself():
    assert score({"freq_accuracy": 1, "pruning_rate": 1, "its_own": 7}) == {"its_own": 7}


def test_a_block_too_cold_to_be_seen_is_not_an_error():
    observed = [{"estimates": [1, 1e-5, 4], "counts": [100, 0, 100]}, {"estimates": [1], "counts": [0]}]
    assert score({}, None, observed) == {"freq_accuracy_observed": (1 + 1 + 0.25) / 3}


@pytest.mark.parametrize("estimate", [-1, float("inf"), float("nan")])
def test_an_impossible_estimate_is_refused(estimate):
    with pytest.raises(ValueError, match="no frequency"):
        score({}, {"edges": [], "estimates": [estimate]})
