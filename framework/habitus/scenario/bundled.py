"""Find scenarios by name or path."""

from importlib import resources
from importlib.metadata import entry_points
from pathlib import Path

from habitus.support.errors import InputError, pick


def bundled() -> dict[str, Path]:
    """Return the scenarios that installed packages offer, by name."""
    folders = [resources.files(entry.value) for entry in entry_points(group="habitus.scenarios")]
    files = (file for folder in folders for file in Path(str(folder)).rglob("*.yaml"))
    return {file.stem: file for file in sorted(files, key=lambda file: file.stem)}


def locate(reference: str | Path) -> Path:
    """Return the file that a path or a bundled name stands for."""
    path = Path(reference).expanduser()
    if path.is_file():
        return path
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"there is no file {path}")
    names = bundled()
    return names[pick("scenario", str(reference), names)]
