"""Times the workbench's answers, for `tropes_apps.study_scaling`."""

import json
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import psutil


class _Client:
    def __init__(self, address: str) -> None:
        self._address, self._token, self._opener = address, "", build_opener(ProxyHandler({}))
        self.about = self("about")
        self._token = self.about["token"]

    def __call__(self, name: str, message: object = None, /, **fields: object) -> Any:
        data = json.dumps(message or fields).encode()
        with self._opener.open(Request(f"{self._address}api/{name}", data, {"X-Study": self._token})) as response:
            return json.load(response)


def time_workbench(study: Path, repeats: int = 9) -> None:
    """Print how long the server takes to start, and the median time of all its answers to each action.

    Beside each is the server's own processor time, which a busy machine changes less. The study gains decisions.
    """
    command = [sys.executable, "-m", "tropes_apps", "open", str(study), "--no-browser", "--port=0"]
    started = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            ask = _Client(re.findall(r"http://\S+", next(iter(server.stderr or ())))[0])
            documents = ask.about["documents"]
            first = documents[0]["key"]
            (page,) = ask("passages", [{"doc": first, "start": 0, "end": 10_000}])
            ask("stretches", doc=first), ask("totals")
            print(f"{sum(one['words'] for one in documents):,} words in {len(documents):,} documents")
            process = psutil.Process(server.pid)
            print(" clock   server")
            _show("From the command to the first page's data", time.perf_counter() - started, _used(process))
            for name, action in _actions(ask, page["words"][0]).items():
                times = [_seconds(action, turn, process) for turn in range(repeats)]
                _show(name, median(one[0] for one in times), median(one[1] for one in times))
        finally:
            server.send_signal(signal.SIGINT)


def _actions(ask: _Client, word: dict[str, object]) -> dict[str, Callable[[int], object]]:
    """Each is told its turn, and asks something new, as the page would."""

    def filtered(name: str, **fields: object) -> Callable[[int], object]:
        return lambda turn: [ask(one, score=0.3 + turn / 100, **fields) for one in (name, "totals")]

    place = {name: word[name] for name in ("doc", "start", "end")}
    return {
        "A filter, in the text": lambda turn: [
            ask("stretches", doc=word["doc"], score=0.3 + turn / 100),
            ask("totals", score=0.3 + turn / 100),
        ],
        "A filter, in the concordance": filtered("rows"),
        "The same, sorted by the left context": filtered("rows", sort="left"),
        "The same, with a word typed": filtered("rows", word="s"),
        "A filter, in the figures": lambda turn: [filtered("counts")(turn), ask("lemmas", score=0.3 + turn / 100)],
        "A filter, in the domains": filtered("domains"),
        "A filter, in the extended metaphors": filtered("extended", limit=5),
        "The least certain words": filtered("rows", sort="doubt", everyWord=True, status="unchecked"),
        "A decision": lambda turn: ask("decide", coder="benchmark", label=bool(turn % 2), **place),
        "A decision, and the new totals": lambda turn: [
            ask("decide", coder="benchmark", label=not turn % 2, **place),
            ask("totals"),
        ],
        "A filter in Compare, with every table": filtered("compare", by=ask.about["usualGroups"]),
    }


def _seconds(action: Callable[[int], object], turn: int, process: psutil.Process) -> tuple[float, float]:
    started, used = time.perf_counter(), _used(process)
    action(turn)
    return time.perf_counter() - started, _used(process) - used


def _used(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def _show(name: str, clock: float, used: float) -> None:
    print(f"{1000 * clock:5.0f} ms {1000 * used:5.0f} ms  {name}")
