"""The example in examples/holmesgpt, in a drill."""

import pytest

from tests.support import drills, holmes

pytestmark = [pytest.mark.live, pytest.mark.slow]


def test_holmes_investigates_a_live_incident_with_its_own_tools(tmp_path):
    drill = ["drill", "quota-exhaustion", "--seed", 1, *drills.PLAIN, "--read-only", "--out", tmp_path]
    holmes.assert_investigated(tmp_path, holmes.run(*drill, script=holmes.INVESTIGATION))
