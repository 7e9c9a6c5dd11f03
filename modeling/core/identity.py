"""Tells one model from another, whatever its name."""

import hashlib
import json
from pathlib import Path

from .bundled import locate
from .hub_files import find_file


def model_identity(model: str | Path) -> str:
    """Digest the settings, weights and word lists of a bundled name, a folder or a Hub id."""
    folder = find_file(source := locate(model), "config.json", {}).parent
    if not Path(source).is_dir():  # The Hub's cache names a folder by its commit.
        return folder.name[:16]
    digest = hashlib.sha256()
    patterns = ("config.json", "*.safetensors", "lexicon.*", "*.npz")
    for path in [path for pattern in patterns for path in sorted(folder.glob(pattern))]:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    config = json.loads((folder / "config.json").read_bytes())
    for name, part in config.get("parts", {}).items() if config.get("is_delta") else ():
        digest.update(model_identity(part.get("name") or folder / name).encode())
    return digest.hexdigest()[:16]
