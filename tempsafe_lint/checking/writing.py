"""Replace a file in one step, so that it is always either the old one or the new one."""

import contextlib
import errno
import os
import shutil
import stat
import tempfile


def replace_file(path: str, data: bytes, expected: bytes) -> None:
    """Put `data` in the place of a file that still holds `expected`, or raise OSError.

    A symlink stays, and its target is replaced. The mode and extended attributes are kept, and so
    are the owner and the group where the system allows it.
    """
    target = os.path.realpath(path)
    status = os.stat(target)
    if not status.st_mode & (stat.S_IWUSR | stat.S_IWGRP) or not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
    descriptor, draft = tempfile.mkstemp(".tmp", ".tempsafe-", dir=os.path.dirname(target))
    try:
        with open(descriptor, "wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(descriptor)
        _copy_identity(target, status, draft)
        with open(target, "rb") as current:
            if current.read() != expected:
                raise OSError(errno.EAGAIN, "the file was changed during the run")
        os.replace(draft, target)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise


def _copy_identity(target: str, status: os.stat_result, draft: str) -> None:
    if hasattr(os, "chown"):
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with contextlib.suppress(OSError):
                os.chown(draft, owner, group)
    shutil.copystat(target, draft)
    os.utime(draft)  # or Python would go on using the old file's cached bytecode
