"""The agents that `--agent` can name, each with the options that go with it."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from kubedrill.agent.attempt import Agent
from kubedrill.agent.command import CommandAgent
from kubedrill.agent.equipment import Equipment
from kubedrill.agent.llm.agent import LlmAgent
from kubedrill.agent.programs.baselines import BASELINES, COMMONEST_ANSWER
from kubedrill.formats.documents import read_bytes, suggestion
from kubedrill.formats.errors import BadInput
from kubedrill.formats.run import Price, Settings

PROMPTS = Path(__file__).with_name("prompts")
_BUILT_IN = ("triage", *BASELINES)
_PROMPTS = {"plain": ["plain.md"], "disciplined": ["plain.md", "disciplined.md"], "live": ["live.md"]}
_LONGEST_PROMPT = 60_000  # It must fit a pipe's buffer.
_OURS_TO_SET = ("model", "messages", "tools", "stream")


def find_agent(
    name: str,
    *,
    prompt: str = "plain",
    time_limit: int | None = None,
    price: Sequence[float] = (),
    base_url: str | None = None,
    model_options: Mapping[str, Any] | None = None,
    max_turns: int | None = None,
    context_window: int | None = None,
    equipment: Equipment | None = None,
) -> Agent:
    """The keywords are `eval`'s options. One that this kind of agent would ignore is refused."""
    kind, colon, rest = (part.strip() for part in name.partition(":"))
    kind = kind.lower()
    if not (kind in ("cmd", "llm", COMMONEST_ANSWER) or (kind in _BUILT_IN and not colon)):
        raise BadInput(
            f"unknown agent {name!r}.{suggestion(kind, _BUILT_IN)} "
            f"An agent is triage, llm:MODEL, cmd:COMMAND or a blind baseline: {', '.join(BASELINES)}."
        )
    if kind == COMMONEST_ANSWER and colon and not re.fullmatch(r"[A-Za-z\d]+/[\w.:-]+", rest):
        raise BadInput(f"--agent {kind}: takes a guess with no namespace, as in {kind}:Deployment/cart")
    if kind not in _BUILT_IN and not rest:
        needs = "a command, as in 'cmd:python3 -c ...'" if kind == "cmd" else "a model, as in llm:gpt-5"
        raise BadInput(f"--agent {kind}: needs {needs}")
    if kind != "llm" and (base_url or model_options or max_turns or context_window):
        raise BadInput("--base-url, --model-option, --max-turns and --context-window are for llm: agents")
    equipment = equipment or Equipment()
    if kind != "cmd" and (equipment.files or equipment.image or equipment.variables or equipment.hosts):
        raise BadInput("--file, --image, --env and --allow-host are for cmd: agents")

    text = prompt_text(prompt)
    settings = Settings(
        agent=f"{kind}{colon}{rest}",
        prompt_sha256=hashlib.sha256(text.encode()).hexdigest(),
        time_limit=time_limit or (3600 if kind == "llm" else 600),
        price=_price(price),
        files_sha256=equipment.files_sha256(),
        image=equipment.image,
        variables=sorted(equipment.variables),
        allowed_hosts=list(equipment.hosts),
    )
    if kind == "cmd":
        return CommandAgent(settings.agent, settings, text, rest, equipment)
    if kind in _BUILT_IN:
        return CommandAgent.built_in(settings, text, [kind, rest] if rest else [kind])

    if not find_spec("stirrup"):
        raise BadInput("this operator has no LLM agent. Fetch the incident, and use `kubedrill eval`.")
    key = os.environ.get("OPENAI_API_KEY", "").strip() or None
    if reserved := [option for option in model_options or {} if option in _OURS_TO_SET]:
        raise BadInput(f"--model-option cannot set {reserved[0]}")
    own = {
        "base_url": _base_url(base_url or os.environ.get("OPENAI_BASE_URL"), key),
        "model_options": dict(model_options or {}),
        "max_turns": max_turns or 100,
        "context_window": context_window or 128_000,
    }
    return LlmAgent(settings.agent, settings.model_copy(update=own), text, rest, key)


def prompt_text(name_or_path: str) -> str:
    if files := _PROMPTS.get(name_or_path.strip().lower()):
        return "\n".join((PROMPTS / file).read_text(encoding="utf-8") for file in files)
    path = Path(name_or_path)
    if not path.exists():
        raise BadInput(
            f"unknown prompt {name_or_path!r}.{suggestion(name_or_path, _PROMPTS)} "
            "A prompt is plain, disciplined, live or a file's path."
        )
    try:
        text = read_bytes(path).decode("utf-8-sig").replace("\r\n", "\n").strip()
    except UnicodeDecodeError as error:
        raise BadInput(f"the prompt {path} is not UTF-8 text. Save it as that.") from error
    if not 0 < len(text.encode()) <= _LONGEST_PROMPT:
        raise BadInput(f"the prompt {path} is empty, or longer than {_LONGEST_PROMPT} bytes")
    return text + "\n"


def _price(figures: Sequence[float]) -> Price | None:
    if not figures:
        return None
    if len(figures) not in (2, 3) or not all(0 <= figure < float("inf") for figure in figures):
        raise BadInput("--price is INPUT/OUTPUT or INPUT/OUTPUT/CACHED for a million tokens, as in 1.25/10")
    return Price(input=figures[0], output=figures[1], cached=figures[2 if len(figures) == 3 else 0])


def _base_url(given: str | None, key: str | None) -> str:
    if key and not (key.isascii() and key.isprintable()):
        raise BadInput("OPENAI_API_KEY holds a character that no key has")
    if not given:
        if not key:
            raise BadInput("set OPENAI_API_KEY, or name an endpoint that needs no key with --base-url")
        return "https://api.openai.com/v1"
    try:
        url = urlsplit(given.strip())
        well_formed = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        well_formed = False
    if not well_formed:
        raise BadInput("--base-url is not a URL such as http://localhost:8080/v1")
    if url.username or url.password or url.query:
        raise BadInput(
            "--base-url is saved with the run, so it may hold no login or query. Use OPENAI_API_KEY."
        )
    return url.geturl().rstrip("/")
