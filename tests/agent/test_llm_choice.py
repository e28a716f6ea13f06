"""Which API, address, key and price an `llm:` agent gets. No request is made."""

import sys

import pytest

from kubedrill.agent.agents import find_agent
from kubedrill.formats.errors import BadInput
from tests.support import attempts

keys = attempts.keys
pytestmark = pytest.mark.usefixtures("keys")

LOCAL = "http://127.0.0.1:1"


@pytest.mark.parametrize(
    ("model", "options", "api", "sent"),
    [
        ("gpt-5", {}, "responses", "gpt-5"),
        ("gpt-6.1-sol", {"model_options": {"reasoning_effort": "high"}}, "responses", "gpt-6.1-sol"),
        ("openai/o3", {}, "responses", "o3"),
        ("gpt-5", {"model_options": {"seed": 1}}, "chat", "gpt-5"),
        ("gpt-4.1", {}, "chat", "gpt-4.1"),
        ("olmo", {}, "chat", "olmo"),
        ("claude-opus-5", {}, "messages", "claude-opus-5"),
        ("Anthropic/claude-opus-5", {}, "messages", "claude-opus-5"),
        ("gemini-3-pro-preview", {}, "gemini", "gemini-3-pro-preview"),
        ("anthropic/claude-opus-5", {"base_url": LOCAL}, "chat", "anthropic/claude-opus-5"),
        ("gpt-5", {"base_url": LOCAL}, "chat", "gpt-5"),
        ("gpt-5", {"api": "chat"}, "chat", "gpt-5"),
        ("ours", {"base_url": LOCAL, "api": " Messages "}, "messages", "ours"),
    ],
)
def test_the_api_follows_the_option_then_the_address_then_the_name(model, options, api, sent):
    agent = find_agent(f"llm:{model}", **options)
    assert (agent.target.api, agent.settings.api or "chat", agent.target.model) == (api, api, sent)


@pytest.mark.parametrize(
    ("variable", "api"), [("OPENAI_BASE_URL", "chat"), ("ANTHROPIC_BASE_URL", "messages")]
)
def test_an_address_from_the_environment(monkeypatch, variable, api):
    monkeypatch.setenv(variable, LOCAL)
    target = find_agent("llm:claude-opus-5").target
    assert (target.api, target.url) == (api, LOCAL)


@pytest.mark.parametrize(
    ("api", "typed", "kept"),
    [
        ("chat", "/v1/chat/completions/ ", "/v1"),
        ("responses", "/v1/responses", "/v1"),
        ("messages", "/anthropic/v1", "/anthropic"),
        ("messages", "/v1/messages", ""),
        ("gemini", "/v1beta/", ""),
    ],
)
def test_an_address_may_end_in_what_the_sdk_adds(api, typed, kept):
    assert find_agent("llm:m", api=api, base_url=LOCAL + typed).settings.base_url == LOCAL + kept


@pytest.mark.parametrize(
    ("model", "variable"), [("claude-opus-5", "ANTHROPIC_API_KEY"), ("gemini-3", "GEMINI_API_KEY")]
)
def test_one_providers_key_never_goes_to_another(monkeypatch, model, variable):
    api = find_agent(f"llm:{model}").target.api
    monkeypatch.delenv(variable)
    assert find_agent(f"llm:{model}", api=api, base_url=LOCAL).target.key is None
    with pytest.raises(BadInput, match=f"set {variable}"):
        find_agent(f"llm:{model}")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"api": "anthropic"}, "--api is chat, responses, messages or gemini"),
        ({"base_url": f"{LOCAL}?api-version=1&api-key=secret"}, "no login or query"),
        ({"base_url": f"{LOCAL}?api-version=1", "api": "gemini"}, "no login or query"),
        (
            {"api": "responses", "model_options": {"previous_response_id": "r"}},
            "cannot set previous_response_id",
        ),
        ({"api": "messages", "model_options": {"reasoning_effort": "hihg"}}, "reasoning_effort is one of"),
        ({"api": "gemini", "model_options": {"seed": 1, "generationConfig": 2}}, "must be a JSON object"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(BadInput, match=message):
        find_agent("llm:m", **options)


@pytest.mark.parametrize(
    ("model", "module", "extra"),
    [("claude-opus-5", "anthropic", "anthropic"), ("gemini-3", "google.genai", "gemini")],
)
def test_a_missing_sdk_names_the_command_that_installs_it(monkeypatch, model, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(BadInput, match=rf"pip install .*\[{extra}\]"):
        find_agent(f"llm:{model}")


def test_a_run_that_began_in_chat_stays_there():
    before, now = find_agent("llm:gpt-5", api="chat").settings, find_agent("llm:gpt-5")
    assert before.model_dump(include={"api", "price"}) == {"api": None, "price": None}
    assert (now.resuming(before).settings, now.resuming(before).target.api) == (before, "chat")
    assert now.resuming(now.settings).target.api == "responses"
    assert find_agent("llm:gpt-5", api="responses").resuming(before).settings != before


@pytest.mark.parametrize(
    ("model", "options", "priced"),
    [
        ("gpt-5", {}, True),
        ("models/gemini-2.5-pro", {}, True),
        ("claude-opus-5", {"base_url": LOCAL}, True),
        ("openai/gpt-5", {"base_url": "https://openrouter.ai/api/v1"}, True),
        ("deepseek-chat", {"base_url": "https://api.deepseek.com"}, True),
        ("deepseek-chat", {"base_url": LOCAL}, False),
        ("gpt-oss-120b", {"base_url": LOCAL}, False),
        ("ours", {}, False),
        ("ours", {"price": (0, 0)}, True),
    ],
)
def test_the_table_prices_hosted_models_and_not_ones_own(model, options, priced):
    assert find_agent(f"llm:{model}", **options).priced is priced
