"""A runbook's drills as JUnit XML, for a CI system to show."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from kubedrill.cli.terminal import plain
from kubedrill.formats.errors import KubedrillError
from kubedrill.formats.trial import Trial
from kubedrill.operator.planning.draws import Draw


def document(name: str, outcomes: Sequence[tuple[Draw, Trial | KubedrillError]]) -> str:
    """XML cannot hold control characters, so they are spelled out."""
    suite = SubElement(root := Element("testsuites"), "testsuite", name=plain(name), tests=str(len(outcomes)))
    for draw, outcome in outcomes:
        case = SubElement(suite, "testcase", classname=draw.scenario, name=f"seed {draw.seed}")
        if isinstance(outcome, KubedrillError):
            SubElement(case, "error", message=plain(str(outcome)))
        elif drill := outcome.drill:
            case.attrib |= {
                "name": f"seed {draw.seed}, repeat {outcome.repeat}",
                "time": f"{outcome.usage.seconds:g}",
            }
            if drill.failure:
                SubElement(case, "failure", message=plain(drill.failure))
            steps = (
                f"Step {one.number}, line {one.line}: {one.verdict}\n{one.output}\n" for one in drill.steps
            )
            SubElement(case, "system-out").text = plain("".join(steps).expandtabs())
    suite.attrib |= {f"{kind}s": str(len(suite.findall(f"*/{kind}"))) for kind in ("failure", "error")}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'
