"""Journeys, from `app.yaml` to the requests that a server on loopback receives."""

import asyncio
import json
import re

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from kubedrill.formats.application import Description, Workload
from kubedrill.formats.documents import load
from kubedrill.formats.errors import BadInput
from monitoring.traffic import Crowd
from tests.support import CHECKOUT

DOCUMENT = {"id": 7, "ok": True, "name": 'a "b"', "items": [{"sku": "x"}, {"sku": "y"}], "none": None}


def settings(folder, journeys="[it.hurl]", hurl=None, host=None):
    (folder / "app.yaml").write_text(f"entry: {{service: web}}\njourneys: {journeys}\n")
    if hurl is not None:
        (folder / "it.hurl").write_bytes(hurl.encode())
    described = load(Description[Workload], folder / "app.yaml").with_hurl_files(folder)
    return json.loads(json.dumps(described.traffic("web", "blog", 80, host)))


def site(seen):
    notes = []

    async def answer(request):
        seen.append((request, await request.read()))
        match request.method, request.path.split("/")[1:]:
            case "GET", ["login"]:
                return web.Response(text='<input name="csrf" value="t0k+en=">')
            case "POST", ["login"]:
                known = dict(await request.post()) == {"csrf": "t0k+en=", "user": "ada", "password": "a&b #c"}
                cookie = "sid=1/2=; Secure; Domain=blog.example; Path=/"
                headers = {"Location": "https://blog.example/home", "Set-Cookie": cookie}
                return web.Response(status=303, headers=headers) if known else web.Response(text="try again")
            case _, ["logout"]:
                return web.Response(headers={"Set-Cookie": "sid=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"})
            case _, ["notes", *_] if request.cookies.get("sid") != "1/2=":
                return web.Response(status=401)
            case "POST", ["notes"]:
                notes.append(await request.json())
                return web.json_response({"id": len(notes) - 1}, status=201)
            case "GET", ["notes", index]:
                return web.json_response(notes[int(index)])
            case _, ["loop"]:
                return web.Response(status=302, headers={"Location": "loop"})
        return web.json_response(
            DOCUMENT, headers={"X-Next": "http://blog.example/page/2", "Set-Cookie": "a=b"}
        )

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    return app


def travel(traffic, runs=1):
    """The failures of so many runs of the first journey, and the requests that they made."""
    steps, seen = traffic["journeys"][0], []

    async def main():
        async with TestServer(site(seen)) as server:
            crowd = Crowd(traffic | {"url": f"http://127.0.0.1:{server.port}"})
            async with asyncio.timeout(30):
                while len(crowd.outcomes) < runs * len(steps) and not any(why for _, why in crowd.outcomes):
                    await asyncio.sleep(0.002)
            crowd.task.cancel()
            await asyncio.wait([crowd.task])
            return [why for _, why in crowd.outcomes if why]

    return asyncio.run(main()), seen


def documented():
    return re.search(r"```hurl\n(.*?)```", (CHECKOUT / "docs/journeys.md").read_text(), re.S)[1]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "  \r\n")])
def test_the_documented_journey_logs_in_writes_and_reads_back(tmp_path, saved):
    journeys = "[{hurl: it.hurl, variables: {user: ada, password: 'a&b #c'}}]"
    failures, seen = travel(settings(tmp_path, journeys, saved(documented())))
    assert failures == []
    assert [request.path for request, _ in seen[:4]] == ["/login", "/login", "/notes", "/notes/0"]


def test_each_run_is_a_new_user_with_a_new_value(tmp_path):
    failures, seen = travel(settings(tmp_path, hurl="GET /{{newUuid}}\nGET /again"), runs=2)
    assert failures == []
    assert [request.headers.get("Cookie") for request, _ in seen[:4]] == [None, "a=b", None, "a=b"]
    assert seen[0][0].path != seen[2][0].path


def test_a_refused_login_fails_though_its_status_is_200(tmp_path):
    journeys = "[{hurl: it.hurl, variables: {user: ada, password: wrong}}]"
    assert travel(settings(tmp_path, journeys, documented()))[0] == ["POST /login answered 200, not 303"]


def test_redirects_stay_at_the_entry_and_an_expired_cookie_is_dropped(tmp_path):
    hurl = (
        "POST {{base}}/login\n[Options]\nlocation: true\n[FormParams]\ncsrf: t0k+en=\nuser: ada\n"
        'password: a&b \\#c  # a comment\nHTTP/1.1 200\n[Captures]\nnext: header "x-next"\n'
        "GET {{next}}\nGET {{base}}/logout\nGET {{base}}/notes/0\nHTTP 401"
    )
    failures, seen = travel(settings(tmp_path, hurl=hurl))
    assert failures == []
    assert [(request.method, request.path) for request, _ in seen[1:3]] == [
        ("GET", "/home"),
        ("GET", "/page/2"),
    ]
    assert seen[1][0].headers["Cookie"] == "sid=1/2="


@pytest.mark.parametrize(
    ("written", "sent", "content_type"),
    [
        ('{\n "a": "{{name}}}", "b": {{id}}\n}', b'{\n "a": "a \\"b\\"}", "b": 7\n}', "application/json"),
        ("[1, 2] # a list", b"[1, 2]", "application/json"),
        ("`{{name}}\\n`", b'a "b"\n', "application/octet-stream"),
        ("```xml\n<a>\n\n# {{id}}</a>\n```", b"<a>\n\n# 7</a>\n", "application/xml"),
        ("Content-Type: text/csv\nfile,data.bin;", b"\xff,", "text/csv"),
        ("base64,aGk=;", b"hi", "application/octet-stream"),
        ("[Form]\na: {{name}}\na: {{crumb}}", b"a=a+%22b%22&a=b", "application/x-www-form-urlencoded"),
    ],
)
def test_bodies(tmp_path, written, sent, content_type):
    (tmp_path / "data.bin").write_bytes(b"\xff,")
    captures = 'name: jsonpath "$.name"\nid: jsonpath "$.id"\ncrumb: cookie "a"'
    failures, seen = travel(
        settings(tmp_path, hurl=f"GET /\nHTTP *\n[Captures]\n{captures}\nPUT /\n{written}")
    )
    assert (failures, seen[1][1], seen[1][0].content_type) == ([], sent, content_type)


def test_headers_query_cookies_user_and_host(tmp_path):
    hurl = "GET /?a=1\nX-One: 1\n[Query]\nq: x&y\n[Cookies]\nc: d\n[BasicAuth]\n{{u}}: pw\n"
    hurl += "[Options]\nvariable: u=ada\nGET /\nHost: other"
    _, ((first, _), (second, _), *_) = travel(settings(tmp_path, hurl=hurl, host="blog.example"))
    assert dict(first.query) == {"a": "1", "q": "x&y"}
    wanted = {"X-One": "1", "Cookie": "c=d", "Authorization": "Basic YWRhOnB3", "Host": "blog.example"}
    assert {name: first.headers[name] for name in wanted} == wanted
    assert second.headers.getall("Host") == ["other"]


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("status < 300", "status >= 300"),
        ('jsonpath "$.ok" == true', 'jsonpath "$.ok" == 1'),
        ('jsonpath "$.id" != "7"', 'jsonpath "$.id" > "6"'),
        ('jsonpath "$.none" exists', 'jsonpath "$.absent" exists'),
        ('jsonpath "$.items[2]" not exists', 'jsonpath "$.items[-1]" not exists'),
        ('jsonpath "$.items[*].sku" includes "y"', 'jsonpath "$.items[*].sku" nth 0 == "y"'),
        ("jsonpath \"$['items']\" count == 2", 'jsonpath "$.items" isEmpty'),
        ('jsonpath "$.id" isInteger', 'jsonpath "$.ok" isNumber'),
        ('header "Content-Type" startsWith "application/"', 'header "Content-Type" endsWith "xml"'),
        ('body contains "\\"sku\\""  # it does', 'body not contains "sku"'),
        ('regex /"id": (\\d+)/ toInt == 7', 'body matches "^\\\\d+$"'),
    ],
)
def test_asserts(tmp_path, true, false):
    failures, _ = travel(settings(tmp_path, hurl=f"GET /\nHTTP 200\n[Asserts]\n{true}\n{false}"))
    assert failures == ["GET / answered 200, and failed the assert at it.hurl:5"]


@pytest.mark.parametrize(
    ("hurl", "failure"),
    [
        ("GET /notes/1?token=secret", "GET /notes/1 answered 401"),
        ('GET /login\nHTTP 200\n[Captures]\nid: jsonpath "$.id"', "nothing to capture at it.hurl:4"),
        ("GET /\nHTTP 200\nSet-Cookie: a=b\nX-Next: elsewhere", "assert at it.hurl:4"),
        ("GET /login\nHTTP 200\n`other`", "assert at it.hurl:3"),
        ("GET /loop\n[Options]\nlocation: true", "failed with TooManyRedirects"),
        ("GET /\nX-Bad: a\\nb", "failed with ValueError"),
    ],
)
def test_failures_say_where(tmp_path, hurl, failure):
    assert travel(settings(tmp_path, hurl=hurl))[0][0].endswith(failure)


def test_yaml_journeys_send_forms_and_json(tmp_path):
    journeys = (
        "[[{request: POST /, form: {choice: 'tea {n}', cups: 2}}, {request: 'PUT /{n}', json: ['{{x}}{n}']}]]"
    )
    failures, ((form, fields), (put, body), *_) = travel(settings(tmp_path, journeys))
    number = put.path[1:]
    assert (failures, fields.decode(), json.loads(body)) == (
        [],
        f"choice=tea+{number}&cups=2",
        ["{{x}}" + number],
    )
    assert (form.content_type, put.content_type) == ("application/x-www-form-urlencoded", "application/json")
    assert dict(put.cookies) == {"session": form.cookies["session"], "a": "b"}


def test_all_that_is_outside_the_subset_is_refused_by_name_and_line(tmp_path):
    lines = {
        "POST http://one/{{who}}": "{{who}} is neither captured",
        "[Multipart]": "the section [Multipart] is not supported",
        "upload: file,a.txt;": None,
        "[Options]": None,
        "retry: 3": "the option retry",
        "file,../app.yaml;": "outside the folder",
        "GET http://one/": None,
        "{'a': 1}": "is not JSON",
        "[Asserts]": "should follow a line such as HTTP 200",
        "HTTP 200": None,
        "[Captures]": None,
        'token: xpath "//a"': "the query xpath",
        'id: regex "\\\\d+"': "needs a (group)",
        'day: body toDate "%Y"': "the filter toDate",
        "[Asserts] ": None,
        'jsonpath "$..id" exists': "the JSONPath $..id",
        "body isIsoDate": "predicate isIsoDate",
        "body matches /(/": "not a regular expression",
        "GET http://two/{{token}}": "a second host",
    }
    with pytest.raises(BadInput) as refusal:
        settings(tmp_path, "[it.hurl, absent.hurl]", "\n".join(lines))
    *problems, other = str(refusal.value).splitlines()
    wanted = [(number, text) for number, text in enumerate(lines.values(), start=1) if text]
    for problem, (number, text) in zip(problems, wanted, strict=True):
        assert problem.startswith(f"{tmp_path}/it.hurl:{number}: ")
        assert text in problem
    assert "absent.hurl: No such file" in other


def test_the_ledger_keeps_what_customers_were_told_and_nothing_of_bots(tmp_path):
    hurl = 'GET http://blog.example/\nHTTP 200\n[Captures]\nname: jsonpath "$.name"\nok: jsonpath "$.ok"\n'
    told = {"name": [], "sku": ["GET /", "items", 1, "sku"], "lacking": ["GET /", "items", 5]}
    traffic, seen = settings(tmp_path, hurl=hurl) | {"told": told, "turns": {"n": [4, 5, 6]}}, []

    async def main():
        async with TestServer(site(seen)) as server:
            crowd = Crowd(traffic | {"url": f"http://127.0.0.1:{server.port}"})
            for path, customers in (("/bot", False), ("/notes/{n}", True)):
                crowd.add_wave(
                    {
                        "journey": [{"request": f"GET {path}"}],
                        "count": 2,
                        "per_second": 50,
                        "customers": customers,
                    }
                )
            async with asyncio.timeout(30):
                while len(crowd.ledger) < 3 or sum(request.path == "/bot" for request, _ in seen) < 2:
                    await asyncio.sleep(0.002)
            crowd.task.cancel()
            await asyncio.wait([crowd.task])
            return crowd.ledger

    entries = {(one.get("failed_at"), json.dumps(one["told"])) for one in asyncio.run(main())}
    assert entries == {(None, json.dumps({"name": 'a "b"', "sku": "y"})), ("GET /notes/{n}", "{}")}


def test_an_invariant_needs_a_journey_to_capture_its_value(tmp_path):
    invariant = "\ninvariants: {name: notes, container: db, script: ls, acknowledged: nam}"
    with pytest.raises(BadInput, match=r"needs nam, which no Hurl journey captures\. Did you mean name"):
        settings(
            tmp_path,
            f"[it.hurl]{invariant}",
            'GET http://a/\nHTTP 200\n[Captures]\nname: jsonpath "$.name"\n',
        )
