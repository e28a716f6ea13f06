#!/usr/bin/env python3
"""Asks the Prometheus at $PROMETHEUS_URL, and prints a line for each series."""

import argparse
import json
import os
import re
import sys
import time
import urllib.error
import urllib.parse
import urllib.request

_POINTS = 20


def duration(text: str) -> int:
    if not (spelled := re.fullmatch(r"([1-9][0-9]*)([smh])", text.strip().lower())):
        raise ValueError(text)
    return int(spelled[1]) * {"s": 1, "m": 60, "h": 3600}[spelled[2]]


def main() -> None:
    parser = argparse.ArgumentParser("promql", description=__doc__)
    parser.add_argument("expression")
    parser.add_argument("--range", type=duration, metavar="TIME", help="values over the last 90s, 5m, ...")
    asked = parser.parse_args()
    endpoint, fields = "query", {"query": asked.expression}
    if asked.range:
        endpoint, now = "query_range", time.time()
        fields |= {"start": now - asked.range, "end": now, "step": max(1, asked.range // _POINTS)}
    url = f"{os.environ['PROMETHEUS_URL']}/api/v1/{endpoint}?{urllib.parse.urlencode(fields)}"
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=60) as reply:
            data = json.load(reply)["data"]
    except urllib.error.HTTPError as error:
        sys.exit(f"promql: {json.load(error)['error']}")
    except OSError as error:
        sys.exit(f"promql: Prometheus does not answer: {error}")
    many = data["resultType"] in ("vector", "matrix")
    for series in data["result"] if many else [{"metric": {}, "value": data["result"]}]:
        name = series["metric"].pop("__name__", "")
        labels = ",".join(f"{label}={json.dumps(value)}" for label, value in series["metric"].items())
        print(f"{name}{{{labels}}}", *(value for _, value in series.get("values") or [series["value"]]))
    if not data["result"]:
        print("no series", file=sys.stderr)


if __name__ == "__main__":
    main()
