"""Writing a file so that readers, other writers and crashes never see half of one."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import IO

from eigenfaces.errors import EigenfacesError, InputError, ModelError
from eigenfaces.support.permissions import PRIVATE, copy_permissions
from eigenfaces.support.text import file_name, numbered, printable

# A wait for the lock is logged after this long. Sooner would report waits that nobody notices.
QUIET_WAIT_SECONDS = 0.5

_log = logging.getLogger(__name__)


@contextmanager
def locked(
    path: str | os.PathLike[str],
    failure: type[EigenfacesError] = ModelError,
    called: Path | None = None,
) -> Iterator[None]:
    """Hold the lock that every writer of a file takes. A thread may take it again.

    Hold it from `load` to `save`, and no other process's change is lost in between. `called`
    is what the lock guards, if that is more than the file.
    """
    from filelock import FileLock, Timeout

    if not _beside(path, "lock").parent.is_dir():
        raise failure(f"cannot write {path}: there is no folder {Path(path).parent}")
    # The lock file is empty, and everybody who shares the model must be able to wait on it.
    lock = FileLock(_beside(path, "lock"), mode=0o666, is_singleton=True)
    with reported(called or path, failure):
        try:
            lock.acquire(timeout=QUIET_WAIT_SECONDS)
        except Timeout:
            _log.info("Waiting for another process to finish changing %s", called or path)
            lock.acquire()
    try:
        if lock.lock_counter == 1:
            # Drafts are only written under the lock, so this one was left by a killed writer.
            with reported(path, failure):
                _beside(path, "part").unlink(missing_ok=True)
        yield
    finally:
        # Safe while it is held: filelock sends a waiter that got a deleted file round again.
        if lock.lock_counter == 1:
            with suppress(OSError):
                Path(lock.lock_file).unlink()
        lock.release()


@contextmanager
def replacing(
    path: Path,
    failure: type[EigenfacesError] = ModelError,
    mode: int = PRIVATE,
    sync: bool = True,
) -> Iterator[IO[bytes]]:
    """Yield a draft that takes the place of `path` once it is whole.

    Args:
        path: the file, or a symbolic link to it. It keeps its owner, group, mode and ACL.
        failure: the error to raise if it cannot be written.
        mode: the permissions of a new file, less the umask.
        sync: whether to wait for the disk, so that even a power cut leaves a whole file.
    """
    target, draft = Path(os.path.realpath(path)), _beside(path, "part")
    with locked(path, failure), reported(path, failure):
        if target.exists() and not target.is_file():
            raise failure(f"{path} is not a regular file")
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                if target.exists():
                    copy_permissions(target, file.fileno())
                yield file
                file.flush()
                if sync:
                    os.fsync(file.fileno())
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()


def write_new(folder: Path, name: str, content: bytes) -> Path:
    """Write a new private file in `folder`, called as nearly `name` as is safe and free."""
    wanted = PurePath(name)
    names = numbered(file_name(wanted.stem) + printable(wanted.suffix)[:16])
    while True:
        path = folder / next(names)
        if os.path.lexists(path):
            continue
        with locked(path, InputError):
            if not os.path.lexists(path):  # Another process may have taken the name meanwhile.
                with replacing(path, InputError, sync=False) as file:
                    file.write(content)
                return path


def delete(path: str | os.PathLike[str]) -> None:
    """Remove a model file, with any draft of it that a killed writer left behind."""
    with locked(path), reported(path, ModelError):
        Path(os.path.realpath(path)).unlink(missing_ok=True)


@contextmanager
def reported(path: str | os.PathLike[str], failure: type[EigenfacesError]) -> Iterator[None]:
    """Turn the system's refusal to write `path` into a one-line `failure`."""
    try:
        yield
    except OSError as error:
        raise failure(f"cannot write {path}: {error.strerror or error}") from error


def _beside(path: str | os.PathLike[str], suffix: str) -> Path:
    target = Path(os.path.realpath(path))
    return target.parent / f".{target.name}.{suffix}"
