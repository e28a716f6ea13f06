"""`--model-option` in the words of Chat Completions, turned into the fields of another API."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from kubedrill.formats.errors import BadInput

_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_GEMINI = {
    **dict.fromkeys(_LIMITS, "maxOutputTokens"),
    "temperature": "temperature",
    "top_p": "topP",
    "top_k": "topK",
    "seed": "seed",
    "stop": "stopSequences",
    "presence_penalty": "presencePenalty",
    "frequency_penalty": "frequencyPenalty",
}
# The path of each field in the request. Any other option is sent as it is.
_FIELDS = {
    "responses": {**dict.fromkeys(_LIMITS, "max_output_tokens"), "verbosity": "text.verbosity"},
    "messages": {"stop": "stop_sequences", "user": "metadata.user_id"},
    "gemini": {name: f"generationConfig.{field}" for name, field in _GEMINI.items()},
}
# These depend on the model or on each other, so they become Pydantic AI's settings, and it writes the fields.
_SETTINGS = {
    "responses": {"reasoning_effort": "openai_reasoning_effort"},
    "messages": {
        **dict.fromkeys(_LIMITS, "max_tokens"),
        "reasoning_effort": "thinking",
        "parallel_tool_calls": "parallel_tool_calls",
        "tool_choice": "tool_choice",
    },
    "gemini": {"reasoning_effort": "thinking", "tool_choice": "tool_choice"},
}


def check_options(api: str, options: Mapping[str, Any]) -> None:
    if api in ("messages", "gemini") and options.get("reasoning_effort", "none") not in _EFFORTS:
        raise BadInput(f"--model-option reasoning_effort is one of {', '.join(_EFFORTS)}")
    if api != "chat":
        translated(api, options)


def translated(api: str, options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Pydantic AI's settings, and the fields to add to each request."""
    paths, names = dict(_FIELDS[api]), _SETTINGS[api]
    if api == "responses" and "reasoning" in options:  # It would replace all that the settings put there.
        paths["reasoning_effort"] = "reasoning.effort"
    settings, fields = {}, {}
    for name, value in options.items():
        if name in names and not isinstance(value, dict):
            settings[names[name]] = False if (names[name], value) == ("thinking", "none") else value
        elif name not in paths:
            fields[name] = deepcopy(value)
    for name in options.keys() & paths.keys():
        parent, _, field = paths[name].rpartition(".")
        place = fields.setdefault(parent, {}) if parent else fields
        if not isinstance(place, dict):
            raise BadInput(f"--model-option {name} goes inside {parent}, so that must be a JSON object")
        place[field] = [options[name]] if name == "stop" and isinstance(options[name], str) else options[name]
    return settings, fields


def output_limit(options: Mapping[str, Any]) -> int | None:
    """The most tokens that the user allows a reply."""
    gemini = options.get("generationConfig")
    limits = [*map(options.get, _LIMITS), gemini.get("maxOutputTokens") if isinstance(gemini, dict) else None]
    return next((limit for limit in limits if isinstance(limit, int) and limit > 0), None)
