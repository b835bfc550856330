"""What the server refuses, and how the command starts it."""

import http.client
import re
import socket
import stat
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx
import psutil
import pytest

from tests.web.serving import EXAMPLE, RefusedError, serving
from tiltpoint.web import app, server
from tiltpoint.web.watching import MAX_UPLOAD_BYTES

PULSE = {"version": 0}


@pytest.fixture(scope="module")
def served():
    with serving(**EXAMPLE) as served:
        yield served


def test_every_question_needs_the_key(served):
    for name in app._HANDLERS:
        for authorization in ("", "Bearer wrong", served.workbench.key):
            response = served.client.post(f"/api/{name}", json=PULSE, headers={"Authorization": authorization})
            assert response.status_code == 401
    assert "farms.csv" in served.client.post("/api/pulse", json=PULSE).text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_foreign_hosts_and_origins_are_refused_even_with_the_key(served, headers):
    for response in (
        served.client.get("/", headers=headers),
        served.client.post("/api/pulse", json=PULSE, headers=headers),
    ):
        assert response.status_code == 403
        assert "access-control-allow-origin" not in response.headers


def test_the_page_itself_holds_no_data_and_may_load_nothing_from_outside(served):
    response = served.client.get("/", headers={"Authorization": ""})
    assert response.status_code == 200
    assert served.workbench.key not in response.text
    assert "set-cookie" not in response.headers
    sources = {word for rule in response.headers["Content-Security-Policy"].split(";") for word in rule.split()[1:]}
    assert sources == {"'none'", "'self'", "blob:"}
    assert served.client.get("/main.js").headers["Content-Type"].startswith("text/javascript")


def test_only_the_pages_own_files_are_served(served):
    for path in ("/app.py", "/%2e%2e/app.py", "/static/main.js"):
        assert served.client.get(path).status_code == 404


def test_neither_a_files_name_nor_its_digest_is_a_path(served):
    with pytest.raises(RefusedError, match="not a DEX model"):
        served.upload(model=(str(EXAMPLE["model"]), b""))
    with pytest.raises(RefusedError, match="is gone"):
        served.ask_about({"model": {"name": "farm.dxi", "digest": str(EXAMPLE["model"])}}, "summary")


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(served):
    connection = http.client.HTTPConnection(urlsplit(served.workbench.origin).netloc, timeout=30)
    headers = {"Authorization": f"Bearer {served.workbench.key}", "Content-Length": str(MAX_UPLOAD_BYTES + 1)}
    connection.request("POST", "/api/upload", headers=headers)
    response = connection.getresponse()
    assert (response.status, b"200 MB" in response.read()) == (413, True)
    connection.close()


@pytest.mark.parametrize("body", [b"", b"not json", b"[1]", b'{"other": 1}', b"[" * 100_000], ids=range(5))
def test_malformed_requests_get_a_message(served, body):
    response = served.client.post("/api/pulse", content=body)
    assert (response.status_code, "Reload" in response.json()["error"]) == (400, True)


def test_the_browser_gets_the_key_from_a_private_file(monkeypatch):
    monkeypatch.setattr(server, "WINDOWS", False)
    opened, called = [], threading.Event()
    monkeypatch.setattr(server.webbrowser, "open", lambda address: (opened.append(address), called.set()))
    with server.browser_at("http://127.0.0.1:1/#key=secret"):
        assert called.wait(30)
        page = Path(url2pathname(urlsplit(opened[0]).path))
        assert "secret" not in opened[0]
        assert "#key=secret" in page.read_text()
        assert sys.platform == "win32" or stat.S_IMODE(page.parent.stat().st_mode) == 0o700
    assert not page.exists()


def test_the_command_listens_on_loopback_only():
    command = [sys.executable, "-m", "tiltpoint", "serve", *EXAMPLE.values(), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            origin, key = re.fullmatch(r"(http://127\.0\.0\.1:\d+)/#key=(\S{32})\n", process.stdout.readline()).groups()
            headers = {"Authorization": f"Bearer {key}"}
            news = httpx.post(f"{origin}/api/pulse", json=PULSE, headers=headers, timeout=60, trust_env=False).json()
            assert news["given"]["table"]["name"] == "farms.csv"
            family = [psutil.Process(process.pid), *psutil.Process(process.pid).children()]
            assert {each.laddr.ip for member in family for each in member.net_connections()} == {"127.0.0.1"}
        finally:
            process.terminate()


def test_the_command_names_what_stops_it(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("serve", "--no-browser", "--port", taken.getsockname()[1])
    assert (ran.status, "is taken" in ran.err) == (2, True)
    for words, said in [
        (["--port", 70000], "1 to 65535"),
        ([tmp_path / "absent.dxi"], "absent.dxi: cannot be read"),
        ([EXAMPLE["table"]], "not a DEX model"),
        (["--scenario", EXAMPLE["table"]], "Open the .dxi file too"),
    ]:
        ran = cli("serve", "--no-browser", *words)
        assert (ran.status, said in ran.err) == (2, True), ran.err
