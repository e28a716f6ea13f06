"""HolmesGPT as a `cmd:` agent: `python3 agent.py --model MODEL`, with any other options of `holmes ask`."""

import json
import os
import sys
from pathlib import Path

DO_NOT_SCORE = 75
HERE = Path(__file__).parent
RESULT = Path("/tmp/holmes.json")
ADVICE = """
Use your own Kubernetes and Prometheus tools. The namespace is {namespace}. You cannot write files, so end
your reply with the JSON answer instead, on a line of its own."""

if "PROMETHEUS_URL" not in os.environ:
    print("HolmesGPT needs a cluster: run `kubedrill eval` with --tools cluster, or use a drill.")
    sys.exit(DO_NOT_SCORE)

sys.path.insert(0, str(HERE / "lib"))
# Without this, LiteLLM would ask for a list of prices, which the sandbox does not allow.
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"

import litellm  # noqa: E402
from holmes.core.truncation.input_context_window_limiter import CompactionInsufficientError  # noqa: E402
from holmes.main import app as holmes  # noqa: E402


def main(*options: str) -> int:
    task = sys.stdin.read() + ADVICE.format(namespace=os.environ["NAMESPACE"])
    usual = ["--no-interactive", f"--config={HERE / 'config.yaml'}", f"--json-output-file={RESULT}"]
    try:
        holmes(["ask", task, *usual, *options], standalone_mode=False)
    except Exception as error:
        print(f"{type(error).__name__}: {error}")
        # Running out of context or steps is its own doing. The rest is the provider's, or a wrong option.
        full = isinstance(error, litellm.ContextWindowExceededError | CompactionInsufficientError)
        return 1 if full or "exceeded max_steps" in str(error) else DO_NOT_SCORE
    report(json.loads(RESULT.read_bytes()))
    return 0


def report(result: dict) -> None:
    """What is printed becomes the transcript."""
    calls = result["tool_calls"] or []
    for call in calls:
        found = call["result"]
        print(
            f"--- {call['tool_name']}: {call['description']}",
            str(found["error"] or found["data"])[:5000],
            sep="\n",
        )
    # Holmes has printed its reply already, but wrapped to the terminal's width, which can break the JSON.
    print("--- reply", result["result"], sep="\n")
    usage = {
        "turns": result["num_llm_calls"],
        "commands": [call["description"] for call in calls],
        "input_tokens": result["prompt_tokens"],
        "cached_tokens": result["cached_tokens"],
        "output_tokens": result["completion_tokens"],
        "cost": result["total_cost"] or None,  # It is 0 for a model whose price LiteLLM does not know.
    }
    Path("agent_usage.json").write_text(json.dumps(usage))


sys.exit(main(*sys.argv[1:]))
