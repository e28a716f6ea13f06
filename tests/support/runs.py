"""Stand-ins for the tests of evaluation: a model that follows a script, and runs with chosen scores."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from kubedrill.formats.run import Run, RunSettings
from kubedrill.formats.trial import Score, Trial, Usage, save

QUOTA = "shop-8srfnl/ResourceQuota/compute"  # The root of the recorded quota-exhaustion.
USAGE = {
    "prompt_tokens": 1000,
    "completion_tokens": 100,
    "total_tokens": 1100,
    "prompt_tokens_details": {"cached_tokens": 400},
}


def answering(*names):
    return f"echo '{json.dumps({'root_cause_entities': names})}' >agent_output.json"


def says(text=None, calls=(), usage=USAGE):
    message = {"role": "assistant", "content": text, "tool_calls": list(calls) or None}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    return 200, {
        "id": "1",
        "object": "chat.completion",
        "model": "served-1",
        "choices": [choice],
        "usage": usage,
    }


def calls(tool, arguments, identifier="call_1", **more):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return says(
        calls=[{"id": identifier, "type": "function", "function": {"name": tool, "arguments": text}}], **more
    )


def shell(command, **more):
    return calls("run_shell", {"command": command}, **more)


def fails(status, message="no", **more):
    return status, {"error": {"message": message, **more}}


FINISH = calls("finish", {"reason": "done"})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"path": self.path, "key": self.headers["Authorization"]})
        self.server.headers.append(self.headers)
        step = self.server.script.pop(0) if len(self.server.script) > 1 else self.server.script[0]
        reply = step(request) if callable(step) else step
        if reply is None:
            return
        status, body, *more = reply
        if isinstance(body, Iterator):  # Its pieces are sent as they come.
            pieces, length = body, {}
        else:
            pieces = [body if isinstance(body, bytes) else json.dumps(body).encode()]
            length = {"Content-Length": len(pieces[0])}
        self.send_response(status)
        headers = {"Content-Type": "application/json", "Retry-After": "0.01", **length} | dict(*more)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        with suppress(ConnectionError):
            for piece in pieces:
                self.wfile.write(piece)

    def log_message(self, *_):
        pass


@contextmanager
def scripted(*script):
    """An OpenAI-compatible server on loopback. The last step repeats; a step of None hangs up.

    A step is a status, a body and perhaps headers, or a function from the request to those.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.script, server.requests, server.headers = list(script), [], []
        server.address = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.address}/v1"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def made_run(folder, scores, agent="cmd:x", repeats=None, **usage):
    """`scores` has a list for each incident, and each incident is of a scenario of its own."""
    for number, each in enumerate(scores):
        for repeat, score in enumerate(each, 1):
            about = {"incident": f"i{number}", "scenario": f"s{number}", "seed": 1, "repeat": repeat}
            trial = Trial(
                **about, agent=agent, truth=[], answer=[], result=Score(score=score), usage=Usage(**usage)
            )
            (stored := folder / f"trials/i{number}-{repeat}").mkdir(parents=True)
            save(stored / "trial.json", trial)
    record = Run(
        kubedrill="0",
        settings=RunSettings(agent=agent, prompt_sha256="", time_limit=1),
        repeats=repeats or max(map(len, scores)),
        incidents={f"i{number}": "" for number in range(len(scores))},
        incidents_sha256="",
    )
    (folder / "run.json").write_text(record.model_dump_json())
    return folder
