"""The dispatcher on simulated runs, whose times are known exactly."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tiltpoint.running.process import Finished
from tiltpoint.trials.campaigns.campaign import Stop
from tiltpoint.trials.runs.dispatch import STRIKES, Dispatcher
from tiltpoint.trials.runs.inputs import shuffled_jobs
from tiltpoint.trials.runs.records import LoggedRun
from tiltpoint.trials.runs.scoreboard import Scoreboard

CRASH = Finished(1, 0.001)
TIMEOUT = Finished(None, 10.0)


def taking(seconds):
    return lambda rng: Finished(0, seconds * rng.uniform(0.7, 1.3))


def crashing(share, otherwise):
    return lambda rng: CRASH if rng.random() < share else otherwise(rng)


def simulate(commands, count, *, slots=1, kills=0.0, broken=(), cold=0.0, time_limit=None, seed=0, **terms):
    """Run to the end, with results in random order and restarts from the board. Gives the uncut runs too.

    The first run on an instance takes ``cold`` seconds longer.
    """
    jobs = shuffled_jobs([str(number) for number in range(count)], repeats=1, seed=seed)
    board, chance = Scoreboard(commands, ok_exit=[0], time_limit=time_limit), random.Random(seed)
    dispatcher, running, told = Dispatcher(board, jobs, **terms), [], []
    while True:
        while len(running) < slots and (order := dispatcher.ask()):
            running.append(order)
        if not running:
            return dispatcher, told
        command, job, limit = running.pop(chance.randrange(len(running)))
        finished = CRASH if job.instance in broken else commands[command](random.Random(f"{seed} {command, job}"))
        code, seconds = finished.exit_code, finished.seconds + cold * (job not in board.history)
        if limit is not None and (seconds > limit or code is None):
            code, seconds = None, limit
        cut = code is None and seconds < (time_limit or 0)
        dispatcher.tell(LoggedRun(command, job, code, seconds, "", None, cut))
        told += [(command, job)] * (not cut)
        assert len(board) < 50 * count * len(commands)
        if chance.random() < kills:
            dispatcher, running = Dispatcher(board, jobs, **terms), []


behaviours = st.sampled_from(
    [taking(1), taking(3), crashing(0.5, taking(0.1)), crashing(1, None), crashing(0.3, lambda rng: TIMEOUT)]
)
troubles = {
    "commands": st.dictionaries(st.sampled_from("abcd"), behaviours, min_size=1),
    "count": st.integers(1, 25),
    "slots": st.integers(1, 8),
    "kills": st.sampled_from([0, 0.2]),
    "broken": st.sets(st.sampled_from("0123")),
    "time_limit": st.sampled_from([None, 2, 10]),
}


@settings(max_examples=60)
@given(**troubles)
def test_each_job_is_done_once_or_has_defeated_every_command(commands, count, **trouble):
    dispatcher, told = simulate(commands, count, **trouble)
    assert len(set(told)) == len(told)
    assert len(dispatcher.board.history) == count
    for runs in dispatcher.board.history.values():
        successes = [run.exit_code == 0 for run in runs.values()]
        assert not any(successes[:-1])
        assert successes[-1] or set(runs) == set(commands)


@settings(max_examples=60)
@given(**troubles)
def test_a_choice_repeats_no_trial_and_ends_with_a_reason(commands, count, **trouble):
    dispatcher, told = simulate(commands, count, **trouble, uses=500)
    assert len(set(told)) == len(told)
    assert dispatcher.stop() not in (None, Stop.WAITING)
    done = dispatcher.board.done
    assert done[dispatcher.ranking()[0]] or not any(done.values())


def test_most_jobs_go_to_the_fastest_command_after_all_have_had_a_turn():
    _, told = simulate({"slow": taking(3), "fast": taking(1), "middle": taking(2)}, 100)
    assert {command for command, _ in told[:3]} == {"slow", "fast", "middle"}
    assert Counter(command for command, _ in told)["fast"] >= 80


@pytest.mark.parametrize("uses", [None, 1_000])
@pytest.mark.parametrize("share", [1, 0.5])
@pytest.mark.parametrize("seed", range(3))
def test_failing_fast_never_looks_fastest(uses, share, seed):
    commands = {"hasty": crashing(share, taking(0.5)), "slow": taking(2), "sound": taking(1)}
    dispatcher, _ = simulate(commands, 60, uses=uses, seed=seed)
    assert dispatcher.ranking()[0] == "sound"


@pytest.mark.parametrize("uses", [None, 1_000])
def test_a_command_that_never_works_is_soon_left_alone(uses):
    dispatcher, told = simulate({"dead": crashing(1, None), "a": taking(1), "b": taking(1.1)}, 60, uses=uses)
    assert Counter(command for command, _ in told)["dead"] <= STRIKES + 1
    assert dispatcher.ranking()[-1] == "dead"


def test_the_leader_is_tried_often_enough_to_show_its_failures():
    commands = {"hasty": crashing(0.4, taking(0.5)), "sound": taking(1)}
    choices = {simulate(commands, 60, uses=1_000, seed=seed)[0].ranking()[0] for seed in range(15)}
    assert choices == {"sound"}


def test_timing_out_is_not_as_good_as_finishing_at_the_limit():
    erratic = lambda rng: TIMEOUT if rng.random() < 0.7 else Finished(0, 0.1)  # noqa: E731
    dispatcher, _ = simulate({"erratic": erratic, "steady": lambda rng: Finished(0, 9.0)}, 100, uses=10**5)
    assert dispatcher.ranking()[0] == "steady"


def test_broken_instances_count_against_no_command():
    broken = [str(number) for number in range(0, 40, 2)]
    dispatcher, _ = simulate({"a": taking(1), "b": taking(2)}, 40, broken=broken)
    assert dispatcher.estimates()["a"].mean == pytest.approx(1, abs=0.25)


def test_limits_on_a_choice_hold_across_restarts():
    commands = {"a": taking(1), "b": taking(1)}
    dispatcher, told = simulate(commands, 99, uses=10**7, max_trials=7, slots=4, kills=0.5)
    assert (len(told), dispatcher.stop()) == (7, Stop.MAX_TRIALS)
    dispatcher, _ = simulate(commands, 99, uses=10**7, budget=5, kills=0.5)
    assert 5 <= dispatcher.board.seconds < 5 + 1.3
    assert dispatcher.stop() is Stop.BUDGET


def test_the_order_is_shuffled_by_the_seed_and_survives_additions():
    names = [str(number) for number in range(20)]
    order = shuffled_jobs(names, repeats=1, seed=0)
    assert [job.instance for job in order] != names
    assert order != shuffled_jobs(names, repeats=1, seed=1)
    assert [job for job in shuffled_jobs(["new", *names], repeats=1, seed=0) if job.instance != "new"] == order


def erratic(rng):
    return Finished(0, rng.uniform(0.1, 0.3) if rng.random() < 0.6 else 50)


def test_cutting_finishes_a_job_list_sooner_and_can_be_turned_off():
    commands = dict.fromkeys("abcd", erratic)
    cutting, whole = (simulate(commands, 80, time_limit=60, cut=cut)[0].board for cut in (True, False))
    assert all(map(cutting.is_done, cutting.history)) and len(cutting.history) == 80
    assert cutting.cuts and not whole.cuts
    assert cutting.seconds < 0.7 * whole.seconds
    assert not any(cutting.outdone.values())


@pytest.mark.parametrize("time_limit", [None, 60])
@pytest.mark.parametrize("names", ["ab", "abc"])
def test_equal_commands_take_turns_to_meet_a_cold_instance(names, time_limit):
    wins, opened = Counter(), Counter()
    for seed in range(12):
        commands = dict.fromkeys(names, taking(1))
        dispatcher, _ = simulate(commands, 40, uses=300, cold=1.0, time_limit=time_limit, seed=seed)
        wins[dispatcher.ranking()[0]] += 1
        opened.update({run.job: run.command for run in reversed(list(dispatcher.board))}.values())
        assert max(estimate.chance for estimate in dispatcher.estimates().values()) < 0.97
    assert set(wins) == set(names)
    assert max(opened.values()) < 1.4 * min(opened.values())
