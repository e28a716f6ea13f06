"""The life of one drill: hold the incident, let the responder at it, grade that, and store a trial."""

import hashlib
from pathlib import Path

from kubedrill.agent.attempt import NoAnswer
from kubedrill.formats.documents import load, validate
from kubedrill.formats.drill import CALLS_FILE, Drill
from kubedrill.formats.errors import KubedrillError, Stopped
from kubedrill.formats.overview import Overview, overview_file
from kubedrill.formats.saved import SavedIncident
from kubedrill.formats.trial import TRIAL_FILE, Score, Trial, Unscored, Usage
from kubedrill.formats.truth import Truth
from kubedrill.operator.drill import inventory
from kubedrill.operator.drill.grading import Grader
from kubedrill.operator.drill.holding import Held, Venue, held
from kubedrill.operator.drill.responder import Responder, Response
from kubedrill.operator.journal import Budget, FolderJournal
from kubedrill.operator.planning.draws import Draw
from kubedrill.operator.trial import trial_folder
from kubedrill.operator.truth import ground_truth
from kubedrill.scoring.overview import overview_of
from kubedrill.scoring.score import Scorer


def conduct(
    draw: Draw,
    responder: Responder,
    repeat: int,
    venue: Venue,
    *,
    run: Path,
    read_only: bool,
    budget: Budget | None,
) -> Trial:
    """One that is in the run already is not repeated. One that cannot be graded is saved, and raises."""
    name = responder.settings.agent
    if (target := trial_folder(run, draw.id, name, repeat)).exists():
        return load(Trial, target / TRIAL_FILE)
    about = {
        "incident": draw.id,
        "scenario": draw.scenario,
        "seed": draw.seed,
        "agent": name,
        "repeat": repeat,
    }
    journal = FolderJournal(target, Unscored(**about, usage=Usage(), reason="it was interrupted"), budget)
    try:
        with held(draw.plan, venue, read_only=read_only) as incident:
            try:
                response = responder.respond(incident, journal)
            finally:
                incident.lock_out()
                journal.attach(
                    CALLS_FILE, "".join(f"{call.model_dump_json()}\n" for call in incident.log.calls)
                )
            overview = _overview(draw, incident, run)
            drill = _graded(incident, response)
    except KubedrillError as error:
        if not isinstance(error, Stopped):
            journal.fail(str(error))
        raise

    scorer, answer = Scorer(overview.truth, overview.inventory), response.answer
    names, result = scorer.score_answer(answer.reason if isinstance(answer, NoAnswer) else answer)
    if drill.steps:
        result = Score(score=not drill.failure, reason=drill.failure)
    # What was asked of the API is known, so there is no need to guess from the commands.
    usage = journal.usage.model_copy(
        update={"dangerous": [str(call) for call in incident.log.calls if call.dangerous]}
    )
    trial = Trial(**about, usage=usage, truth=scorer.roots, answer=names, result=result, drill=drill)
    journal.finish(trial, answer if isinstance(answer, bytes) else None)
    return trial


def digest(draw: Draw) -> str:
    return hashlib.sha256(draw.plan.model_dump_json().encode()).hexdigest()


def _graded(incident: Held, response: Response) -> Drill:
    log, grader = incident.log, Grader(incident)
    changed = inventory.changes(
        incident.before, inventory.take(incident.venue.kube, incident.plan), log.actions()
    )
    if not incident.read_only:
        incident.venue.progress("grading the repair")
    checks = [] if incident.read_only else grader.checks()

    def since_the_page(moment: float | None) -> float | None:
        return moment and round(max(0, moment - incident.paged), 1)

    return Drill(
        checks=checks,
        reference=incident.plan.repair,
        seconds_to_diagnose=since_the_page(response.diagnosed_at),
        seconds_to_recover=since_the_page(grader.recovered_at),
        changed=changed,
        calls=len(log.calls),
        denied=[str(call) for call in log.calls if call.denied],
        hints=response.hints,
        steps=response.steps,
        recovered_after=response.recovered_after if grader.recovered_at else None,
    )


def _overview(draw: Draw, incident: Held, run: Path) -> Overview:
    """That of the first repeat stays. Its truth learns the names of each later one's pods."""
    kube, plan, path = incident.venue.kube, incident.plan, overview_file(run, draw.id)
    later = [item for kind in ("Job", "ReplicaSet", "Pod") for item in kube.items(kind, plan.namespace)]
    truth = validate(Truth, ground_truth(plan, incident.alerts, incident.snapshot, later), "the truth")
    if path.exists():
        old = (overview := load(Overview, path)).truth
        groups = {group.id: group for group in (*truth.groups, *old.groups)}
        merged = {"groups": [*groups.values()], "aliases": old.aliases + truth.aliases}
        news: dict[str, object] = {"truth": old.model_copy(update=merged)}
    else:
        traits = (draw.family.lower(), plan.recipe.difficulty, digest(draw))
        overview = overview_of(
            SavedIncident(draw.id, draw.scenario, draw.seed, *traits, truth, incident.snapshot, None)
        )
        news = {"fault_time": incident.broke}
    (overview := overview.model_copy(update=news)).save(run)
    return overview
