"""Where things go in the picture of an incident's services. `charts.html` draws it.

Services stand in a column, with their calls as arcs on the left and the roots on the right. So no line runs
behind a box, and more services make the picture longer, never wider.
"""

import re
import textwrap
from dataclasses import dataclass
from statistics import fmean

from kubedrill.formats.overview import Edge, Overview, Reach

WIDTH, ROW, LINE = 372, 32, 15
SERVICE_X, ROOT_X, BOX = 84, 246, 124
LETTERS = 17  # So many fit across a box.


@dataclass(frozen=True)
class RootBox:
    reach: Reach
    lines: list[str]
    top: float

    @property
    def height(self) -> int:
        return LINE * len(self.lines) + 10

    @property
    def middle(self) -> float:
        return self.top + self.height / 2


@dataclass(frozen=True)
class Graph:
    places: dict[str, int]  # The middle of each service's box, from the top.
    roots: list[RootBox]

    @property
    def height(self) -> float:
        return max([ROW * len(self.places), *(root.top + root.height for root in self.roots)])

    def arc(self, edge: Edge) -> str:
        """The longer the call, the further out. It ends in an arrowhead."""
        start, end = self.places[edge.source] + 6, self.places[edge.target] - 4
        out = round(SERVICE_X - 14 - 98 * abs(end - start) / (ROW * len(self.places)))
        return f"M{SERVICE_X},{start}C{out},{start} {out},{end} {SERVICE_X},{end}l-6,-4m6,4l-6,3"


def graph(overview: Overview) -> Graph:
    """A workload that made no call is drawn only if a root acts on no other."""
    calling = _callers_first(overview.edges)
    silent = [
        one for reach in overview.reach if set(calling).isdisjoint(reach.services) for one in reach.services
    ]
    order = dict.fromkeys([*calling, *silent])
    places = {service: ROW * place + ROW // 2 for place, service in enumerate(order)}

    def beside(reach: Reach) -> float:
        return fmean([places[one] for one in reach.services if one in places] or [ROW * len(places) / 2])

    roots: list[RootBox] = []
    for reach in sorted(overview.reach, key=beside):
        box = RootBox(reach, _lines(reach.root), top=0)
        free = roots[-1].top + roots[-1].height + 8 if roots else 0
        roots.append(RootBox(reach, box.lines, max(free, beside(reach) - box.middle)))
    return Graph(places, roots)


def _callers_first(edges: list[Edge]) -> list[str]:
    order: list[str] = []
    waiting = {end for edge in edges for end in (edge.source, edge.target)}
    while waiting:
        called = {edge.target for edge in edges if edge.source in waiting}
        order += sorted(waiting - called) or [min(waiting)]  # A cycle is cut anywhere.
        waiting -= set(order)
    return order


def _lines(root: str) -> list[str]:
    """A long kind is broken between its words."""
    _, kind, name = root.split("/", 2)
    words = textwrap.wrap(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", kind), LETTERS)
    return [line.replace(" ", "") for line in words] + textwrap.wrap(name, LETTERS - 1, max_lines=4)
