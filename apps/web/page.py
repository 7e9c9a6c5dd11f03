"""Joins the front end's files into one page: the report, or the workbench, which adds what changes a study."""

import base64
import hashlib
from importlib.resources import files
from typing import NamedTuple

_SHARED = "elements state views filters words details text position rows concordance domains figures"
_SCRIPTS = {
    "report": "report/source report/printing",
    "workbench": "workbench/source workbench/deciding workbench/review workbench/compare"
    " workbench/coders workbench/intake workbench/catalog workbench/exports",
}


class Page(NamedTuple):
    """The HTML before and after the place for data, and the Content Security Policy that the first half states."""

    top: str
    bottom: str
    policy: str


def build_page(*, is_workbench: bool = False) -> Page:
    """Make a page that may run only its own script and style. Only the workbench may ask its server for anything."""
    names = [f"page/{name}" for name in _SHARED.split()] + _SCRIPTS["workbench" if is_workbench else "report"].split()
    script = "\n".join(_asset(f"{name}.js") for name in names)
    style = "\n".join(map(_asset, ["page/base.css", "page/views.css", *["workbench/workbench.css"] * is_workbench]))
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'" + "; connect-src 'self'" * is_workbench
    )
    html = _asset("page/page.html").replace("<!-- POLICY -->", policy).replace("<!-- STYLE -->", style)
    html = html.replace("<!-- VIEWS -->", _asset("workbench/views.html") if is_workbench else "")
    top, bottom = html.split("<!-- DOCUMENTS -->")
    return Page(top, f"<script>{script}</script>{bottom}", policy)


def _asset(name: str) -> str:
    return (files("tropes_apps.web") / "assets" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
