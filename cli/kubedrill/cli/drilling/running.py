"""Plays drills for each sort of responder, and decides the exit code."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kubedrill.cli import results
from kubedrill.cli.drilling import debrief, junit
from kubedrill.cli.target import connected
from kubedrill.cli.terminal import counting, out, plain, progress
from kubedrill.cluster.provider import Provider
from kubedrill.formats import paths
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.trial import Trial
from kubedrill.operator.drill import fairness
from kubedrill.operator.drill.conducting import conduct, digest
from kubedrill.operator.drill.holding import Venue
from kubedrill.operator.drill.responder import Responder
from kubedrill.operator.drill.series import Turn, open_venue, play_all
from kubedrill.operator.evaluation import write_run
from kubedrill.operator.journal import Budget
from kubedrill.operator.planning.draws import Draw
from kubedrill.scoring.entries import entries_of

type Outcomes = list[tuple[Draw, Trial | KubedrillError]]


@dataclass(frozen=True)
class Series:
    provider: Provider
    draws: Sequence[Draw]
    folder: Path
    repeats: int
    jobs: int
    read_only: bool

    def coach(self, person: Responder) -> None:
        """No line says which scenario it is until the debrief."""
        self._record(person)
        with connected(self.provider, self.draws) as kube:
            venue = open_venue(kube, lambda message: progress(message.capitalize()))
            trial = conduct(
                self.draws[0], person, 1, venue, run=self.folder, read_only=self.read_only, budget=None
            )
        debrief.of_person(trial, self.draws[0].plan.summary)
        self._save()
        if trial.drill and trial.drill.failure:
            raise SystemExit(1)

    def rehearse(self, runbook: Responder) -> None:
        outcomes = self._play(runbook, None, again=True)
        trials = [outcome for _, outcome in outcomes if isinstance(outcome, Trial)]
        for trial in trials:
            if len(outcomes) == 1 or not trial.result.score:
                debrief.of_runbook(trial, with_output=len(outcomes) == 1)
        debrief.coverage(outcomes)
        paths.replace_file(self.folder / "junit.xml", junit.document(runbook.settings.agent, outcomes))
        self._save()
        if failed := len(outcomes) - sum(trial.result.score == 1 for trial in trials):
            raise KubedrillError(f"the runbook did not pass {failed} of {len(outcomes)} drills")

    def evaluate(self, agent: Responder, budget: Budget | None) -> None:
        failures = [
            one for _, one in self._play(agent, budget, again=False) if isinstance(one, KubedrillError)
        ]
        if any(self.folder.glob("trials/*")) or any(self.folder.glob("unscored/*")):
            results.publish_results(self.folder)
        if failures:
            raise KubedrillError(
                f"{len(failures)} drills are unscored, the first because {failures[0]}\n"
                f"With --seed {self.draws[0].seed} and the same --out, only they are tried."
            )

    def _play(self, responder: Responder, budget: Budget | None, *, again: bool) -> Outcomes:
        self._record(responder)
        play = partial(conduct, run=self.folder, read_only=self.read_only, budget=budget)
        repeats = range(1, self.repeats + 1)
        work = [
            (draw, [Turn(partial(play, draw, responder, n), again) for n in repeats]) for draw in self.draws
        ]
        outcomes: Outcomes = []
        with (
            counting(len(work) * self.repeats, "drills") as counter,
            connected(self.provider, self.draws) as kube,
            closing(play_all(work, open_venue(kube, progress), self.jobs, label)) as played,
        ):
            for draw, outcome in played:
                outcomes.append((draw, outcome))
                progress(f"{label(draw)}: {debrief.summary(outcome)}")
                counter.advance()
        self._record(responder)
        return sorted(outcomes, key=lambda pair: (pair[0].scenario, pair[0].seed))

    def _record(self, responder: Responder) -> None:
        settings = responder.settings.model_copy(
            update={"drill": "read-only" if self.read_only else "repair"}
        )
        write_run(self.folder, settings, {draw.id: digest(draw) for draw in self.draws}, {}, self.repeats)

    def _save(self) -> None:
        if any(self.folder.glob("trials/*")):
            results.save_results(self.folder, entries_of([self.folder]))
        out.print(plain(f"Saved in {self.folder}"))


def check(provider: Provider, draws: Sequence[Draw], jobs: int) -> None:
    def turns(draw: Draw) -> list[Turn[list[fairness.Tried]]]:
        def played(way: fairness.Way, venue: Venue) -> list[fairness.Tried]:
            return way(draw.plan, venue)

        return [Turn(partial(played, way), True) for way in (fairness.by_the_book, fairness.by_force)]

    unfair = set()
    with (
        connected(provider, draws) as kube,
        closing(play_all([(d, turns(d)) for d in draws], open_venue(kube, progress), jobs, label)) as played,
    ):
        for draw, outcome in played:
            if isinstance(outcome, KubedrillError):
                out.print(plain(f"{label(draw)}: UNKNOWN: {outcome}"))
                unfair.add(label(draw))
                continue
            for one in outcome:
                ending = f"fails, not {one.failure.name}: {one.failure.finding}" if one.failure else "passes"
                out.print(
                    plain(f"{label(draw)}: {'' if one.as_it_should else 'WRONG: '}{one.response} {ending}")
                )
                unfair |= set() if one.as_it_should else {label(draw)}
    if unfair:
        raise KubedrillError(
            f"{len(unfair)} of {len(draws)} are not shown to be fair: {'; '.join(sorted(unfair))}"
        )
    out.print(f"All {len(draws)} make fair drills")


def label(draw: Draw) -> str:
    return f"{draw.scenario}, seed {draw.seed}"
