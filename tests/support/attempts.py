"""Fixtures for one attempt of an `llm:` agent, with no run around it."""

import threading
from dataclasses import dataclass

import pytest

from kubedrill.agent.agents import find_agent
from kubedrill.agent.attempt import Assignment, NotScored
from kubedrill.agent.llm import target
from kubedrill.agent.sandboxes import open_sandbox
from kubedrill.formats.trial import Usage
from tests.support.providers import KEY

WRITE_ANSWER = "printf answer >agent_output.json"


@dataclass
class Notes:
    """The attempt's journal, and what came of it: the answer, a NoAnswer or a NotScored."""

    transcript: str = ""
    usage: Usage | None = None
    outcome: object = None

    def write(self, text):
        self.transcript += text.decode()

    def account(self, usage):
        self.usage = Usage.model_validate_json(usage.model_dump_json(warnings="error"), strict=True)

    def require_funds(self):
        pass


@pytest.fixture(scope="module")
def sandbox():
    with open_sandbox(print) as opened:
        yield opened


@pytest.fixture
def keys(monkeypatch):
    """A key for each provider, and no other variable of theirs."""
    monkeypatch.delenv("AZURE_OPENAI_API_KEY", raising=False)
    for api in target.APIS.values():
        for variable in (api.url_variable, *api.key_variables):
            monkeypatch.delenv(variable, raising=False)
        monkeypatch.setenv(api.key_variables[-1], KEY)


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between retries, which are noted and not taken."""
    from kubedrill.agent.llm import endpoint

    noted, pause = [], endpoint.pause
    monkeypatch.setattr(endpoint, "pause", lambda *arguments: noted.append(pause(*arguments)) or 0)
    return noted


@pytest.fixture
def attempt(sandbox, keys, pauses, tmp_path):
    def attempt(model, **options):
        agent, notes = find_agent(f"llm:{model}", **options), Notes()
        assert agent.settings.base_url.startswith("http://127.0.0.1:")
        try:
            assignment = Assignment(tmp_path, sandbox, agent.settings.time_limit, notes, threading.Event())
            notes.outcome = agent.attempt(assignment)
        except NotScored as failure:
            notes.outcome = failure
        assert KEY not in f"{notes.transcript}{notes.outcome}"
        return notes

    return attempt
