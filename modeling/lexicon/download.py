"""Downloads a file from a pinned commit on GitHub, and says why if it cannot."""

import hashlib
import os
import socket
import ssl
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from huggingface_hub import get_session

SERVER = "https://raw.githubusercontent.com"
MAX_BYTES = 50_000_000
STALL_SECONDS = 30
"""How long a server that has begun to answer may fall silent."""


class DownloadError(OSError):
    """A file could not be fetched, or is not what it should be."""


def sha256(data: bytes) -> str:
    """Digest a file's bytes."""
    return hashlib.sha256(data).hexdigest()


class PinnedFile(NamedTuple):
    """A file of a GitHub repository at one commit, with what `measure` must give for its bytes.

    One whose name does not tell it from others has a place within its folder, which it is `saved_as`.
    """

    repository: str
    commit: str
    path: str
    expected: str
    measure: Callable[[bytes], str] = sha256
    saved_as: str | None = None

    @property
    def name(self) -> str:
        """The file's name without its folders."""
        return self.path.rpartition("/")[2]

    def matches(self, data: bytes) -> bool:
        """Whether some bytes are this file."""
        return self.measure(data) == self.expected

    def download(self, folder: Path, *, seconds: float) -> Path:
        """Put the file into a folder, where it appears only once it is whole and checked.

        Args:
            folder: Is made if need be.
            seconds: How long the server has to begin its answer, over all of its addresses.
        """
        url = f"{SERVER}/{self.repository}/{self.commit}/{self.path}"
        try:
            data = _get(url, seconds)
        except Exception as error:  # The client is the Hub's, whose errors' classes change with its version.
            raise DownloadError(f"{self.name} could not be fetched from {_route(url)}: {_cause(error)}") from error
        if not self.matches(data):
            raise DownloadError(
                f"{_route(url)} sent a {self.name} that fails its check, so it was not kept. "
                "A network's sign-in page or filter may have answered instead."
            )
        path = folder / (self.saved_as or self.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.part")
        try:
            partial.write_bytes(data)
            return partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def nltk_package(name: str, expected: str) -> PinnedFile:
    """Name one of the zip files that NLTK's own downloader serves."""
    commit = "550b6625bcef1f2abff2ff770a5a0d272c9c6b2a"
    return PinnedFile("nltk/nltk_data", commit, f"packages/corpora/{name}.zip", expected)


def nltk_folder() -> Path:
    """Return where NLTK's own downloader puts a corpus."""
    from nltk.downloader import Downloader

    return Path(Downloader().default_download_dir(), "corpora")


def _get(url: str, seconds: float) -> bytes:
    client = get_session()  # It follows the proxy settings and HF_HUB_OFFLINE, and sends no token.
    answer: Future[Any] = Future()

    def ask() -> None:
        try:
            answer.set_result(client.send(client.build_request("GET", url, timeout=STALL_SECONDS), stream=True))
        except Exception as error:
            answer.set_exception(error)

    # A client's time limit starts anew for each address, and does not cover looking up the name.
    asking = threading.Thread(target=ask, daemon=True)
    asking.start()
    asking.join(seconds)
    if not answer.done():
        answer.add_done_callback(lambda late: late.exception() or late.result().close())
        raise TimeoutError(f"no answer came within {seconds:g} seconds")
    data = bytearray()
    with closing(answer.result()) as response:
        if response.status_code != 200:
            raise OSError(f"the answer was {response.status_code} {response.reason_phrase}")
        for chunk in response.iter_bytes():
            data += chunk
            if len(data) > MAX_BYTES:
                raise OSError("the answer is far too long")
    return bytes(data)


def _route(url: str) -> str:
    """Name the host, and the proxy before it without its password."""
    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc):
        return parts.netloc
    return f"{parts.netloc} through the proxy {proxy.rpartition('@')[2].rpartition('//')[2].rstrip('/')}"


def _cause(error: BaseException) -> str:
    inner: BaseException | None = error
    while inner:
        if isinstance(inner, socket.gaierror):
            return f"the name could not be looked up (DNS: {inner.strerror})."
        if isinstance(inner, ssl.SSLCertVerificationError):
            reason = str(getattr(inner, "verify_message", inner)).rstrip(".")
            return f"the certificate is not trusted ({reason}). SSL_CERT_FILE can name your network's own."
        inner = inner.__cause__ or inner.__context__
    return f"{str(error).rstrip('.') or type(error).__name__}."
