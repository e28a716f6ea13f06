"""mini-swe-agent as a `cmd:` agent: `python3 agent.py MODEL [BASE_URL]`. See README.md beside this file."""

import json
import os
import sys
from pathlib import Path

DO_NOT_SCORE = 75

sys.path.insert(0, str(Path(__file__).with_name("lib")))
# Without the last of these, LiteLLM would ask for a list of prices, which the sandbox does not allow.
os.environ |= {"MSWEA_SILENT_STARTUP": "1", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}

import litellm  # noqa: E402
from minisweagent.agents.default import DefaultAgent  # noqa: E402
from minisweagent.environments.local import LocalEnvironment  # noqa: E402
from minisweagent.models.litellm_model import LitellmModel  # noqa: E402


def main(model: str, base_url: str | None = None) -> int:
    agent = DefaultAgent(
        LitellmModel(model_name=model, model_kwargs={"api_base": base_url}, cost_tracking="ignore_errors"),
        LocalEnvironment(timeout=300),
        system_template="You investigate incidents with the bash tool. Call it in every reply.",
        instance_template="{{ task }}\nWhen it is written, run `echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT`.",
        step_limit=100,
        cost_limit=0,
    )
    try:
        agent.run(sys.stdin.read())
    except litellm.ContextWindowExceededError:
        pass  # The agent's own doing, so it is scored.
    except Exception:  # The provider's. The last message says what it was.
        return DO_NOT_SCORE
    finally:
        report(agent.messages)
    return 0


def report(messages: list[dict]) -> None:
    """What is printed becomes the transcript."""
    replies, commands = [], []
    for message in messages:
        extra = message.get("extra", {})
        asked = [action["command"] for action in extra.get("actions", [])]
        print(f"--- {message['role']}", (message.get("content") or "")[:5000], *asked, sep="\n")
        commands += asked
        replies += [extra["response"]] if "response" in extra else []
    usage = {
        "model": replies[-1]["model"] if replies else None,
        "turns": len(replies),
        "commands": commands,
        "input_tokens": sum(reply["usage"]["prompt_tokens"] for reply in replies),
        "output_tokens": sum(reply["usage"]["completion_tokens"] for reply in replies),
    }
    Path("agent_usage.json").write_text(json.dumps(usage))


sys.exit(main(*sys.argv[1:]))
