"""Nobody else gets in, and a bad request gets a clear message."""

import re
import socket
import sys
from types import SimpleNamespace

import pytest
from helpers import DATA
from web_helpers import Client, serving

import cfsim
from cfsim.game.rules import SETTINGS
from cfsim.reports.front_end import FOLDER
from cfsim.web import listening, rule_form


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("web")) as client:
        yield client


@pytest.mark.parametrize("path", ["", "app/main.js", "table.css", "api/start"])
def test_every_request_needs_the_token(web, path):
    method = "POST" if "api" in path else "GET"
    assert web.send(method, web.parts.path + path)[0] == 200
    for start in "/", f"/{'0' * 32}/", web.parts.path[:-2] + "/", "/%C3%A9/":
        status, text, _ = web.send(method, start + path)
        assert status == 403
        assert web.server.token not in text


@pytest.mark.parametrize(
    "header", [{"host": "other.example"}, {"origin": "http://other.example"}, {"origin": "null"}]
)
def test_other_hosts_and_origins_are_refused(web, header):
    path = f"{web.parts.path}api/start"
    assert web.send("POST", path, origin=f"http://{web.parts.netloc}")[0] == 200
    assert web.send("POST", path, **header)[0] == 403


def test_the_address_for_starting_a_browser_works_once(web):
    path = web.server.one_time_address().partition(web.parts.netloc)[2]
    assert web.send("GET", path)[2]["location"] == web.parts.path
    assert web.send("GET", path)[0] == 403


def test_the_page_may_load_only_its_own_files_and_never_makes_markup_of_text(web):
    policy = web.send("GET", web.parts.path)[2]["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    for path in FOLDER.rglob("*.js"):
        assert not re.search("innerHTML|outerHTML|insertAdjacentHTML", path.read_text("utf-8"))


def test_a_request_names_no_file(web):
    assert web.send("GET", f"{web.parts.path}../version.py")[0] == 404
    own = {"opponents": [str(DATA / "mine.py")]}
    ours = {"opponents": ["level:n=1"], "rules": {"preset": str(DATA / "rules-1.toml")}}
    for request in own, ours:
        status, answer = web.answer("game/new", key="k", **request)
        assert status == 400 and "not on offer" in answer["error"]


@pytest.mark.parametrize(
    ("name", "request_", "words"),
    [
        ("game/state", {"game": 7}, "There is no game 7"),
        ("game/state", {"game": "one"}, "Expected `int`"),
        ("game/new", {"key": "k", "opponents": ["level:n=1"] * 6}, "length <= 5"),
        ("rules", {"rules": {"changes": {"toes": "99"}}, "players": 2}, "“Toes on a foot” must"),
        ("rules", {"rules": {"preset": "quick"}, "players": 4}, "for “Tiles in a hand”"),
        ("table/advice", {}, "Tap in your hand"),
        ("table/save", {"scores": [[1, 2, 3]]}, "not for 2 players"),
        ("table/save", {"names": ["x" * 70_000]}, "at most 65,536 bytes"),
    ],
)
def test_a_bad_request_gets_a_clear_message(web, name, request_, words):
    status, answer = web.answer(name, **request_)
    assert status in (400, 413) and words in answer["error"]


def test_the_form_has_every_rule():
    assert {field["name"] for field in rule_form.fields()} == set(SETTINGS)


def test_house_rules_are_named_in_the_forms_words(web):
    rules = {"changes": {"drawn_tile": "optional", "toes": "2"}}
    title = web("rules", rules=rules, players=2)["title"]
    assert title == "double-9 · toes on a foot: 2 · a drawn tile that fits: may be kept"


def test_only_loopback_is_listened_on(web):
    assert [each.getsockname()[0] for each in web.server._sockets] == ["127.0.0.1"]


@pytest.mark.skipif(sys.platform != "linux", reason="127.0.0.2 stands in for a network's address")
def test_a_phone_needs_the_token_too(folder):
    with serving(folder, lan=["127.0.0.2"]) as web:
        phone = Client(web.server.address("127.0.0.2"), folder)
        assert phone("games") == []
        assert phone.send("POST", "/api/games")[0] == 403


def test_only_private_addresses_are_used_for_a_phone(monkeypatch):
    own = ["127.0.0.1", "203.0.113.5", "172.17.0.1", ("fe80::1", 0, 2), "192.168.1.7"]
    adapter = SimpleNamespace(ips=[SimpleNamespace(ip=ip) for ip in own])
    monkeypatch.setattr(listening.ifaddr, "get_adapters", lambda: [adapter])
    assert listening.lan_addresses() == ["192.168.1.7", "172.17.0.1"]
    del adapter.ips[2:]
    with pytest.raises(cfsim.CfsimError, match="not on a private network"):
        listening.lan_addresses()


def test_lan_prints_its_address_and_a_qr_code(cli, monkeypatch):
    bound = SimpleNamespace(getsockname=lambda: ("127.0.0.1", 8000))
    monkeypatch.setattr(listening, "lan_addresses", lambda: ["192.168.1.7"])
    monkeypatch.setattr(listening, "_listening", lambda hosts, port: [bound])
    monkeypatch.setattr(listening.WebServer, "run", lambda self: None)
    monkeypatch.setattr(listening.Services, "warm_up", lambda self: None)
    ran = cli("web --lan --no-browser --folder data")
    assert re.match(r"http://127.0.0.1:8000/(\w{32})/\nhttp://192.168.1.7:8000/\1/\n", ran.out)
    assert "█" in ran.out


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("web --no-browser --folder data --port", taken.getsockname()[1])
    assert ran.status == 2 and "Choose another --port" in ran.err
