"""A responder's turn at a live incident, and what a run keeps of it."""

import hashlib
from pathlib import Path

from kubedrill.capture.truth import ground_truth
from kubedrill.drills import inventory
from kubedrill.drills.grading import Grader
from kubedrill.drills.responder import Responder, Response
from kubedrill.drills.session import Session
from kubedrill.evaluation.journal import FolderJournal
from kubedrill.formats.documents import load, validate
from kubedrill.formats.drill import CALLS_FILE, Drill
from kubedrill.formats.overview import Overview, overview_file
from kubedrill.formats.saved import SavedIncident
from kubedrill.formats.truth import Truth
from kubedrill.formats.withholding import Withholder, identity
from kubedrill.planning.draws import Draw
from kubedrill.scoring.overview import overview_of


def respond(session: Session, responder: Responder, journal: FolderJournal) -> Response:
    """However that ends, the responder is then locked out, and its calls to the API are saved."""
    try:
        response = responder.respond(session, journal)
    finally:
        session.lock_out()
        journal.attach(CALLS_FILE, "".join(f"{call.model_dump_json()}\n" for call in session.log.calls))
    # What was asked of the API is known, so there is no need to guess from the commands.
    journal.note_dangerous([str(call) for call in session.log.calls if call.dangerous])
    return response


def grade(session: Session, response: Response, grader: Grader) -> Drill:
    log = session.log
    changed = inventory.changes(
        session.before, inventory.take(session.testbed.kube, session.plan), log.actions()
    )
    checks = [] if session.read_only else grader.checks()

    def since_the_page(moment: float | None) -> float | None:
        return moment and round(max(0, moment - session.paged), 1)

    return Drill(
        checks=checks,
        reference=Withholder(session.plan).plan.repair,
        seconds_to_diagnose=since_the_page(response.diagnosed_at),
        seconds_to_recover=since_the_page(grader.recovered_at),
        changed=changed,
        calls=len(log.calls),
        denied=[str(call) for call in log.calls if call.denied],
        hints=response.hints,
        steps=response.steps,
        runbook=response.runbook,
        harm=grader.harm,
        recovered_after=response.recovered_after if grader.recovered_at else None,
    )


def save_overview(session: Session, run: Path) -> Overview:
    """That of the first repeat stays. Its truth learns the names of each later one's pods.

    What is returned has the timeline of this repeat.
    """
    incident, plan, kube = session.incident, session.plan, session.testbed.kube
    draw, path = incident.draw, overview_file(run, incident.draw.id)
    later = [item for kind in ("Job", "ReplicaSet", "Pod") for item in kube.items(kind, plan.namespace)]
    truth = validate(
        Truth, ground_truth(Withholder(plan).plan, session.alerts, incident.snapshot, later), "the truth"
    )
    traits = (draw.family.lower(), plan.recipe.difficulty, digest(draw))
    saved = SavedIncident(draw.id, draw.scenario, draw.seed, *traits, truth, incident.snapshot, None)
    kept = overview = overview_of(saved, incident.window)
    if path.exists():
        old = (kept := load(Overview, path)).truth
        groups = {group.id: group for group in (*truth.groups, *old.groups)}
        truth = old.model_copy(update={"groups": [*groups.values()], "aliases": old.aliases + truth.aliases})
    (kept := kept.model_copy(update={"truth": truth})).save(run)
    return kept.model_copy(update={"timeline": overview.timeline})


def digest(draw: Draw) -> str:
    """A drill has no stored snapshot, so a run knows it by its plan."""
    return hashlib.sha256(identity(draw.plan).encode()).hexdigest()
