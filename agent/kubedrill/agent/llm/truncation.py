"""Notices a server that drops part of a long conversation and answers as if it had not, as Ollama does.

The only sign is the count of input tokens in its reply.
"""

import re
from collections.abc import Mapping

from stirrup import AssistantMessage, ChatMessage, ContextOverflowError, ToolCall, UserMessage

from kubedrill.agent.attempt import FatalToRun
from kubedrill.agent.llm.reply import ModelReply

# Half of Ollama's smallest default context, which is what it cuts a prompt to. A smaller figure from
# another server is no true count: some gateways send a constant.
_SMALLEST_CUT = 1024
# With these options, a user asks OpenAI, Anthropic, OpenRouter or vLLM to shorten the conversation.
_ASKED_FOR = {"truncation", "context_management", "transforms", "truncate_prompt_tokens"}
_WORD = re.compile(r"[A-Za-z]+|\d+")


def truncation(
    messages: list[ChatMessage], reply: ModelReply, context_window: int, options: Mapping[str, object]
) -> Exception | None:
    if _ASKED_FOR & options.keys() or not reply.tokens or not (counted := reply.tokens.input):
        return None
    turns = [(place, one) for place, one in enumerate(messages) if isinstance(one, AssistantMessage)]
    place, before = (turns[-1][0], turns[-1][1].token_usage.input) if turns else (0, 0)
    if not reply.from_ollama and max(counted, before) < _SMALLEST_CUT:
        return None
    added = messages[place:]
    # Many chat templates leave out the earlier reasoning once the user speaks again.
    spoke = any(isinstance(message, UserMessage) for message in added)
    kept = before - (sum(one.token_usage.output for _, one in turns[:-1]) if spoke else 0)
    # Behind other addresses, several servers with unlike templates may take turns.
    expected = kept + _fewest_tokens(added) if reply.from_ollama else 0.9 * kept
    if counted >= max(expected, _fewest_tokens(messages)):
        return None
    said = f"the endpoint silently cut the conversation to {counted} tokens"
    if before + sum(len(_text(message)) for message in added) / 2 > context_window:
        return ContextOverflowError(said)  # The window that was given may well be the true one.
    return FatalToRun(
        f"{said}, though --context-window is {context_window}. Give the server's true --context-window, or "
        "raise its context. For Ollama, set OLLAMA_CONTEXT_LENGTH where it runs."
    )


def _fewest_tokens(messages: list[ChatMessage]) -> float:
    """A word or a number takes at least one token. The rest is a margin."""
    return 0.8 * sum(len(_WORD.findall(_text(message))) for message in messages)


def _text(message: ChatMessage) -> str:
    """A template may drop the model's prose and reasoning, but not its calls."""
    if isinstance(message, AssistantMessage):
        return " ".join(block.arguments for block in message.blocks if isinstance(block, ToolCall))
    return str(message.content)
