"""The example in examples/holmesgpt, on a stored incident. tests/live/kept has it in a drill."""

import pytest

from kubedrill.formats.trial import stored_unscored
from tests.support import by_scenario, holmes
from tests.support.runs import fails

pytestmark = [pytest.mark.sandbox, pytest.mark.slow]


@pytest.fixture
def command(recording, tmp_path):
    incident = by_scenario(recording)["quota-exhaustion"]
    return "eval", incident, "--tools", "cluster", "--repeats", 1, "--out", tmp_path


def test_holmes_investigates_a_stored_incident_with_its_own_tools(command, tmp_path):
    holmes.assert_investigated(tmp_path, holmes.run(*command, script=holmes.INVESTIGATION))


def test_its_providers_failure_is_no_zero(command, tmp_path):
    assert holmes.run(*command, script=[fails(401)], expect=1)
    (attempt,) = stored_unscored(tmp_path).values()
    assert attempt.usage.exit_code == 75
