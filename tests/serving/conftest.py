import json
import urllib.error
import urllib.parse
import urllib.request

import pytest

from tests.support import by_scenario
from tests.support.serving import served_to_kubectl


@pytest.fixture(scope="package")
def incident(recording):
    """It is of the first format, and so has no `cluster/` folder."""
    return by_scenario(recording)["broken-rollout"]


@pytest.fixture(scope="package")
def serving(incident):
    with served_to_kubectl(incident / "snapshot") as both:
        yield both


@pytest.fixture
def served(serving):
    return serving[0]


@pytest.fixture
def kubectl(serving):
    return serving[1]


@pytest.fixture
def prometheus(served):
    def ask(path, url=served.prometheus_url, **fields):
        try:
            with urllib.request.urlopen(
                f"{url}/api/v1/{path}", urllib.parse.urlencode(fields).encode()
            ) as reply:
                return json.load(reply)["data"]
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)["error"]

    return ask
