"""Intervals, the leaderboard and the gate, on runs whose scores are chosen."""

import pytest

from benchmarks.intervals import coverage
from kubedrill import api
from kubedrill.scoring.statistics import difference, estimate, student
from tests.support.runs import made_run

RIGHT, WRONG = [1, 1, 1], [0, 0, 0]


@pytest.mark.parametrize(
    ("freedom", "tabled"), [(1, 12.706), (2, 4.303), (9, 2.262), (30, 2.042), (999, 1.962)]
)
def test_students_t_is_as_tabled(freedom, tabled):
    assert student(0.95, freedom) == pytest.approx(tabled, abs=0.001)


@pytest.mark.parametrize(("sizes", "mean"), [([8] * 4, 0.5), ([2] * 20, 0.8), ([1, 1, 2, 4, 12] * 2, 0.3)])
def test_intervals_hold_the_truth_about_95_times_in_100(sizes, mean):
    assert coverage(sizes, mean, runs=600) == pytest.approx((0.95, 0.95), abs=0.03)


def test_more_incidents_of_the_same_scenarios_do_not_feign_certainty():
    def scores(each):
        return {
            (name, str(n)): [score] * 3
            for name, score in zip("abcd", (0, 1, 1, 0), strict=True)
            for n in range(each)
        }

    assert estimate(scores(50)).interval == pytest.approx(estimate(scores(1)).interval)
    assert estimate({("a", "1"): RIGHT, ("b", "1"): RIGHT}).interval[0] < 0.5
    assert estimate({("a", "1"): RIGHT}).interval is None


def test_only_shared_incidents_are_paired():
    gap = difference({("a", "1"): [1], ("b", "1"): [0]}, {("a", "1"): [0.25], ("c", "1"): [1]})
    assert (gap.mean, gap.incidents) == (0.75, 1)


def test_a_standing(tmp_path):
    (one,) = api.load_results(made_run(tmp_path, [[1], WRONG, RIGHT, [1, 1, 0]], turns=4)).agents
    assert one.mean_score == pytest.approx((1 + 0 + 1 + 2 / 3) / 4)
    assert (one.trials, one.unscored, one.all_repeats_correct) == (10, 2, 1 / 3)
    assert (one.mean_turns, one.mean_cost) == (4, None)


def test_the_cheapest_agent_that_is_as_good_as_the_best_is_chosen(tmp_path):
    agents = {"best": (20, 9), "near": (19, 2), "poor": (5, 1), "unpriced": (19, None)}
    runs = [
        made_run(tmp_path / name, [RIGHT] * right + [WRONG] * (20 - right), f"cmd:{name}", cost=cost)
        for name, (right, cost) in agents.items()
    ]
    (choice,) = api.load_results(runs).choices
    assert (choice.best, choice.cheapest, choice.mean_cost) == ("cmd:best", "cmd:near", 2)


@pytest.mark.parametrize(
    ("scores", "code", "words"),
    [
        ([RIGHT] * 20, 0, "the smallest drop that would be seen, four times in five, is 0.05"),
        ([RIGHT] * 19 + [WRONG], 0, "regressed  s19 i19: 1.00 to 0.00"),
        ([RIGHT] * 12 + [WRONG] * 8, 1, "the score dropped significantly"),
        ([[1, 1]] * 3 + [RIGHT] * 17, 0, "no significant drop"),
        ([[0, 0]] * 4 + [WRONG] * 16, 3, "4 of the 60 trials of cmd:x (new) are unscored"),
        ([RIGHT, WRONG], 3, "share too little"),
    ],
)
def test_the_gate(invoke, tmp_path, scores, code, words):
    old, new = made_run(tmp_path / "old", [RIGHT] * 20), made_run(tmp_path / "new", scores)
    assert words in invoke("report", new, "--baseline", old, expect=code).out
