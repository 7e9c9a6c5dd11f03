"""Runs the workbench's server on a port of its own, and helps the tests that use it."""

import http.client
import json
import threading
from contextlib import closing, contextmanager

from chromium import expect

from tropes_apps.analysis.settings import Settings
from tropes_apps.workbench.desk import Desk
from tropes_apps.workbench.server import build_server, listen


class Workbench:
    """A running server, and a way to ask it as its page would."""

    def __init__(self, desk, port):
        self.desk, self.port, self.url = desk, port, f"http://127.0.0.1:{port}/"

    def request(self, method, path, body=None, **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            given = {"X-Study": self.desk.token} | {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method, path, body, {name: value for name, value in given.items() if value})
            response = connection.getresponse()
            return response.status, response.read(), response.headers

    def ask(self, name, /, **message):
        status, body, _ = self.request("POST", f"/api/{name}", json.dumps(message))
        if status != 200:
            raise ValueError(body.decode())
        return json.loads(body)


@contextmanager
def running(path=None, **settings):
    with Desk(path, Settings(**settings)) as desk, listen(0) as listener:
        server, port = build_server(desk, listener), listener.getsockname()[1]
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield Workbench(desk, port)
        finally:
            server.should_exit = True
            thread.join()


def as_ann(page, workbench):
    page.goto(workbench.url)
    page.get_by_text("Who is coding?").first.click()
    page.keyboard.type("Ann\n")
    expect(page.locator("#tools")).to_contain_text("Coding as Ann")
    page.wait_for_selector("main:not([aria-busy]) #text p")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def labels(study):
    """What each coded word has come to."""
    coded = (word for reading in study.readings() for word in reading.coded())
    return {word.word: word.verdict[:3] for word in coded if word.verdict.decisions}
