"""The guards, tried on a server of the tests' own."""

import http.client
import json
import re
import socket
import sys

import psutil
import pytest
from playwright.sync_api import expect

SOCKET_PATH = "_nicegui_ws/socket.io/?EIO=4&transport=websocket"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}


def get(app, path, **headers):
    """The path goes as it is written, with no tidying of its dots."""
    connection = http.client.HTTPConnection("127.0.0.1", app.port, timeout=60)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    response.text = "" if response.status == 101 else response.read().decode(errors="replace")
    connection.close()
    return response


def key_of(page):
    return re.search(r"study=(\w+)", page.url)[1]


@pytest.mark.not_on_windows("Wine lists no sockets of another process")
def test_it_listens_on_the_loopback_address_alone(app):
    connections = psutil.Process(app.process.pid).net_connections()
    listening = [each.laddr for each in connections if each.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", app.port)]


def test_every_route_needs_the_token(app, visit, small_study):
    key = key_of(visit(small_study))
    script = re.search(r"_nicegui/[\d.]+/static/nicegui.js", get(app, f"/{app.token}/").text)[0]
    routes = ["", f"faces?study={key}", f"files/{key}/study.toml", script]
    routes.append("_nicegui_ws/socket.io/?EIO=4&transport=polling")
    for route in routes:
        assert get(app, f"/{app.token}/{route}").status == 200, route
        for start in ("", f"/{app.token[:-1]}", f"/{app.token}0", "/%C3%A9"):
            refusal = get(app, f"{start}/{route}")
            assert refusal.status == 403 and app.token not in refusal.text, route
    assert get(app, "/?token=wrong").status == get(app, "/?token=").status == 403
    assert get(app, f"/?token={app.token}").getheader("Location") == f"/{app.token}/"


@pytest.mark.not_on_windows("its stand-in for a browser is a program of Unix")
def test_the_browsers_command_line_lets_in_once(start_app, tmp_path):
    with start_app(tmp_path, BROWSER="echo %s") as app:
        address = next(line for line in app.process.stdout if "http://" in line)
        assert app.token not in address
        path = address.strip().removeprefix(f"http://127.0.0.1:{app.port}")
        assert get(app, f"{path}0").status == 403
        assert get(app, path).getheader("Location") == f"/{app.token}/"
        assert get(app, path).status == get(app, "/?ticket=").status == 403


def test_the_websocket_needs_the_token(app):
    assert get(app, f"/{app.token}/{SOCKET_PATH}", **UPGRADE).status == 101
    assert get(app, f"/{SOCKET_PATH}", **UPGRADE).status == 403


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "example.invalid"},
        {"Host": "example.invalid:{port}"},
        {"Host": "127.0.0.1.example.invalid:{port}"},
        {"Origin": "http://example.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_other_hosts_and_origins_are_refused_even_with_the_token(app, header):
    header = {name: value.format(port=app.port) for name, value in header.items()}
    assert get(app, f"/{app.token}/", **header).status == 403
    assert get(app, f"/?token={app.token}", **header).status == 403
    assert get(app, f"/{app.token}/{SOCKET_PATH}", **UPGRADE, **header).status == 403


def test_the_content_policy_allows_no_other_origin(app, visit):
    response = get(app, f"/{app.token}/")
    assert response.getheader("Referrer-Policy") == "no-referrer"
    assert "Set-Cookie" not in response.headers
    # The same server under its other name is another origin, which would answer if it were asked.
    elsewhere = app.root.replace("127.0.0.1", "localhost") + "favicon.ico"
    blocked = visit().evaluate(
        """url => new Promise(resolve => {
            addEventListener("securitypolicyviolation", event => resolve(event.blockedURI));
            fetch(url, {mode: "no-cors"}).then(() => resolve("loaded"), () => {});
        })""",
        elsewhere,
    )
    assert blocked == elsewhere


def test_only_files_inside_an_opened_folder_are_served(app, visit, study):
    private = study.parent / "private.txt"
    private.write_bytes(b"private")
    files = f"/{app.token}/files/{key_of(visit(study))}"
    assert get(app, f"{files}/labels.csv").status == 200
    names = ["../private.txt", "%2e%2e/private.txt", "..%2fprivate.txt", str(private), "%00", ""]
    if sys.platform != "win32":
        (study / "link.txt").symlink_to(private)
        names += ["link.txt", "n" * 300]
    for name in names:
        assert get(app, f"{files}/{name}").status == 404, name
    assert get(app, f"/{app.token}/files/unopened/study.toml").status == 404
    assert get(app, f"/{app.token}/photographs/{private.name}").status == 404


def test_a_page_in_a_study_runs_no_script(app, visit, study):
    (study / "page.html").write_bytes(b"<title>calm</title><script>document.title='ran'</script>")
    page = visit(study)
    page.goto(f"{app.root}files/{key_of(page)}/page.html")
    assert page.title() == "calm"


def test_a_port_in_use_is_passed_over_and_quit_ends_the_app(start_app, page, small_study, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as occupant:
        port = occupant.getsockname()[1]
        with start_app(tmp_path, small_study, "--port", port) as app:
            assert app.port != port and f"Port {port} is in use" in app.printed
            page.goto(app.address)
            expect(page.get_by_role("option").first).to_be_visible()
            page.get_by_role("button", name="Quit").click()
            page.get_by_role("dialog").get_by_role("button", name="Quit").click()
            expect(page.get_by_text("facespace has stopped")).to_be_visible()
            assert app.process.wait(60) == 0
    assert app.log.read_text("utf-8") == ""
    assert json.loads((app.config / "recent.json").read_text("utf-8"))[0]["study"] == str(
        small_study
    )
    assert {path.name for path in tmp_path.iterdir()} == {"config", "log.txt"}
