import os
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from kubedrill.cluster.pacing import LoadPacer, WavePacer
from kubedrill.formats.errors import Stopped


def test_no_shop_starts_while_another_is_observed():
    waves, stop, log = WavePacer(), threading.Event(), []

    def play(number):
        with waves.starting(str(number), stop):
            log.append("start")
            stop.wait(0.02)
            log.append("started")
        with waves.observed(str(number), stop):
            log.append("observe")
            stop.wait(0.05 * (number % 3))
            log.append("observed")
        log.append("stop")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(play, range(5)))
    assert len(log) == 25
    for index, step in enumerate(log):
        starting, observing = (
            log[:index].count(s) - log[:index].count(f"{s.rstrip('e')}ed") for s in ("start", "observe")
        )
        if step in ("start", "observe"):
            assert starting == 0
        if step in ("start", "started"):
            assert observing == 0


def test_a_wave_goes_on_together_or_without_one_that_has_left():
    waves, stop, log, gathered = WavePacer(), threading.Event(), [], threading.Barrier(3)

    def play(name):
        with waves.observed(name, stop):
            gathered.wait()
            stop.wait({"quick": 0, "slow": 0.15, "refused": 0.3}[name])
            log.append(name)
            if name != "refused":
                waves.together(name, stop)
                log.append("capture")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(play, ["quick", "slow", "refused"]))
    assert log[3:] == ["capture", "capture"]


def test_one_that_is_stopped_while_it_waits_holds_nobody_up():
    waves, going, stopped = WavePacer(), threading.Event(), threading.Event()
    stopped.set()
    with waves.observed("first", going), pytest.raises(Stopped), waves.starting("second", stopped):
        pass
    with waves.starting("third", going):
        pass


def test_a_workload_waits_for_a_low_load_unless_it_is_alone():
    samples, stop = [], threading.Event()

    def runnable():
        samples.append(10_000 if len(samples) < 5 else 0)
        return samples[-1]

    pacer = LoadPacer(runnable)
    pacer.await_room(stop)
    assert samples == [10_000]
    with pacer.observed("first", stop):
        pacer.await_room(stop)
    assert samples.count(0) == 12


def test_a_load_at_which_an_incident_starts_keeps_a_drill_waiting():
    loads, stop = [], threading.Event()

    def runnable():
        loads.append((2.5 if len(loads) < 24 else 0) * os.cpu_count())
        return loads[-1]

    pacer = LoadPacer(runnable)
    with pacer.observed("first", stop):
        pacer.await_room(stop, to_spare=False)
        assert len(loads) == 12
        pacer.await_room(stop, to_spare=True)
    assert loads[-1] == 0


def test_no_workload_starts_during_a_pause():
    pacer, stop = LoadPacer(lambda: 0), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        with pacer.paused():
            room = pool.submit(pacer.await_room, stop)
            assert not wait([room], timeout=0.3).done
        room.result()


def test_a_shop_starts_once_the_last_ones_workloads_exist_and_goes_by_the_load():
    samples, stop = [], threading.Event()
    pacer = LoadPacer(lambda: samples.append(0) or 0)
    with pacer.starting("first", stop):
        pacer.created("first")
        with pacer.starting("second", stop):
            pacer.await_room(stop)
    assert len(samples) == 12
    pacer.await_room(stop)
    assert len(samples) == 13
