"""A build cache keyed by content, safe for concurrent runs."""

import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

from msntrup.errors import InputError
from msntrup.paths import cache_dir

_FINISHED_MARK = ".finished"


def fingerprint(inputs: Iterable[Path | str]) -> str:
    """A digest of strings, and of the names and contents of files."""
    digest = hashlib.sha256()
    for item in inputs:
        parts = (
            (item.name.encode(), item.read_bytes()) if isinstance(item, Path) else (item.encode(),)
        )
        for part in parts:
            digest.update(len(part).to_bytes(8, "little") + part)
    return digest.hexdigest()[:20]


def cached_build(kind: str, inputs: Iterable[Path | str], build: Callable[[Path], object]) -> Path:
    """The folder that `build` filled for these inputs; `build` runs only if there is none yet.

    A failed build leaves its folder, so that its logs can be read, and is redone next time.
    """
    sources = list(inputs)
    key = fingerprint(sources)
    folder = cache_dir() / kind / key
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot create the cache folder {folder.parent}: {error.strerror}; "
            "set MSNTRUP_CACHE to a writable folder"
        ) from error
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / _FINISHED_MARK).exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            # A source edited during the build would leave its result under the old key.
            if fingerprint(sources) == key:
                (folder / _FINISHED_MARK).touch()
    return folder
