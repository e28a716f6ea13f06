"""What an incident's page tells of one play: its requests, and what happened when."""

from dataclasses import dataclass, replace
from typing import Self

from kubedrill.formats.overview import DrillHistory, Moment, Overview, Traffic

_KINDS = {"log": "first warning"}


@dataclass(frozen=True)
class TimelineRow:
    time: float
    kind: str
    subject: str
    text: str
    mark: str | None = None  # Its label on the plots, if it is drawn there.

    @property
    def is_key(self) -> bool:
        return bool(self.mark) or self.kind in ("fault", "trigger", "drill")


@dataclass(frozen=True)
class ShownPlay:
    """Each drill is a play of its own, with its own times. All trials at a snapshot share one."""

    title: str
    traffic: Traffic
    rows: list[TimelineRow]
    turn: tuple[float, float] | None = None  # The responder's.

    @classmethod
    def of_snapshot(cls, overview: Overview) -> Self:
        return cls("", overview.traffic, _rows(overview.timeline, overview.traffic))

    @classmethod
    def of_drill(cls, title: str, history: DrillHistory) -> Self:
        milestones = [
            (history.began, "The responder was given the page.", None),
            (history.finished, "The responder finished.", None),
            (history.recovered, "Service recovered.", "recovered"),
            (history.restarted, "The grade began to restart every Deployment.", "grade's restart"),
        ]
        rows = _rows(history.timeline, history.traffic)
        rows += [TimelineRow(time, "drill", "", text, mark) for time, text, mark in milestones if time]
        rows.sort(key=lambda row: row.time)
        return cls(title, history.traffic, rows, (history.began, history.finished))


def _rows(timeline: list[Moment], traffic: Traffic) -> list[TimelineRow]:
    """The first of each kind is marked. An alert that was firing before the window is not the page."""
    labels = {"fault": "fault", "trigger": "trigger", "page": "page", "action": "first action"}
    rows = []
    for moment in timeline:
        kind = moment.role or _KINDS.get(moment.kind, moment.kind)
        row = TimelineRow(moment.time, kind, moment.subject, moment.text)
        rows.append(replace(row, mark=labels.pop(kind, None)) if moment.time >= traffic.start else row)
    return rows
