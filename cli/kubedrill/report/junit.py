"""A runbook's drills as JUnit XML, for a CI system to show."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from kubedrill.formats.text import plain
from kubedrill.formats.trial import Trial


def document(name: str, outcomes: Sequence[tuple[str, int | None, Trial | str]]) -> str:
    """Each outcome is a scenario, a seed, and the trial or why there is none."""
    suite = SubElement(root := Element("testsuites"), "testsuite", name=plain(name), tests=str(len(outcomes)))
    for scenario, seed, outcome in outcomes:
        case = SubElement(suite, "testcase", classname=scenario, name=f"seed {seed}")
        if isinstance(outcome, str):
            SubElement(case, "error", message=plain(outcome))
        elif drill := outcome.drill:
            case.attrib |= {
                "name": f"seed {seed}, repeat {outcome.repeat}",
                "time": f"{outcome.usage.seconds:g}",
            }
            if drill.failure:
                SubElement(case, "failure", message=plain(drill.failure))
            steps = (
                f"Step {one.number}, line {one.line}: {one.verdict}\n{one.output}\n" for one in drill.steps
            )
            left = (f"Not taken, {one}\n" for one in (drill.runbook.not_taken if drill.runbook else ()))
            SubElement(case, "system-out").text = plain("".join([*steps, *left]).expandtabs())
    suite.attrib |= {f"{kind}s": str(len(suite.findall(f"*/{kind}"))) for kind in ("failure", "error")}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'
