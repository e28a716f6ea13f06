"""What `kubedrill audit --json` prints."""

from typing import Literal

from pydantic import computed_field

from kubedrill.formats.documents import Strict


class Figure(Strict):
    value: float
    limit: float | None

    @property
    def over(self) -> bool:
        """A mean that equals its limit may differ from it in the last bit."""
        return self.limit is not None and round(self.value, 9) > self.limit


class DifficultyAudit(Strict):
    """The figures of the sound incidents of one difficulty."""

    name: str
    incidents: int
    enforced_from: int | None
    baselines: dict[str, Figure]
    triage: float
    commonest_answer: str
    commonest_root_kind: str
    root_kind_share: Figure
    exposed_share: Figure

    @property
    def enforced(self) -> bool:
        return self.enforced_from is not None and self.incidents >= self.enforced_from

    @computed_field  # type: ignore[prop-decorator]
    @property
    def exceeded(self) -> list[str]:
        shares = {"root_kind_share": self.root_kind_share, "exposed_share": self.exposed_share}
        return [name for name, figure in (self.baselines | shares).items() if figure.over]


class BadIncident(Strict):
    folder: str
    problems: list[str]


class Audit(Strict):
    version: Literal[1] = 1
    incidents: int
    bad: list[BadIncident]
    difficulties: list[DifficultyAudit]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return not self.bad and not any(one.enforced and one.exceeded for one in self.difficulties)
