"""Exported experiments. tests/live/kept/test_released.py plays one."""

import json

from tests.support import by_scenario, kubedrill, read_json


def test_a_stored_incident_is_exported_with_its_fault_and_a_shop_that_it_fits(recording):
    incident = by_scenario(recording)["quota-exhaustion"]
    experiment, plan = (
        json.loads(kubedrill("export", incident).stdout),
        read_json(incident / "incident.json")["plan"],
    )
    fault = json.loads(experiment["method"][0]["provider"]["arguments"]["document"])
    assert fault == plan["roots"][0]["change"]
    shop = experiment["extensions"][0]["plan"]["baseline"]
    assert fault["before"]["metadata"] in [change["after"]["metadata"] for change in shop]
