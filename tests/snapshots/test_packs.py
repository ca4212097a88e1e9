"""A snapshot of many files at once is packed, and behaves like any other."""

import fcntl
import os
import random
import resource
import shutil
import subprocess
import sys

import psutil
import pytest
from checkrein.errors import CheckreinError
from checkrein.snapshots import Snapshots, collect_garbage
from checkrein.snapshots.objects import BULK
from snapshots.folders import contents, write

ODD = {"empty": b"", "lines": b"\n\nblob\ndata 3\n", "binary": bytes(range(256)) * 1000}
FILES = {f"pkg{n % 3}/m{n}.py": f"x = {n}".encode() for n in range(BULK)} | ODD


def stored(storage):
    """Every object's bytes, as git reads them."""
    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(command, cwd=next(storage.glob("*.git")), check=True, capture_output=True).stdout


def test_many_files_make_few_and_can_be_read_copied_and_restored(root, storage, snapshots):
    write(root, FILES)
    (root / "link").symlink_to("lines")
    before, tree = contents(root), snapshots.start()
    assert sum(path.is_file() for path in storage.glob("*.git/objects/*/*")) < 10
    assert {path: snapshots.read(snapshots.entry(tree, path)) for path in FILES} == FILES
    with snapshots.copy(tree, "copy") as copy:
        assert contents(copy.root) == before
    shutil.rmtree(root)
    root.mkdir()
    snapshots.revert(snapshots.changes(tree, snapshots.take()))
    assert contents(root) == before


def test_a_packed_file_goes_with_the_last_run_that_held_it(root, storage, snapshots):
    write(root, FILES | {"secret": "only the first run saw this"})
    first = Snapshots(root, storage, "first")
    secret = first.entry(first.start(), "secret")
    (root / "secret").unlink()
    tree = snapshots.start()
    assert b"only the first run" in stored(storage)
    first.forget()
    collect_garbage(storage)
    assert b"only the first run" not in stored(storage)
    assert len(list(storage.glob("*.git/objects/pack/*.pack"))) == 1
    assert {path: snapshots.read(snapshots.entry(tree, path)) for path in FILES} == FILES
    with pytest.raises(CheckreinError, match="pruned"):
        snapshots.read(secret)


def test_with_a_pack_lost_a_restore_changes_nothing(root, storage, snapshots):
    write(root, FILES)
    tree = snapshots.start()
    write(root, {"lines": "new", "added": "new"})
    changes, after = snapshots.changes(tree, snapshots.take()), contents(root)
    shutil.rmtree(next(storage.glob("*.git/objects/pack")))
    with pytest.raises(CheckreinError, match="damaged"):
        snapshots.revert(changes)
    assert contents(root) == after


def test_a_pack_that_does_not_fit_is_an_error_and_no_baseline(root, snapshots):
    noise = random.Random(0).randbytes(2_000_000)
    write(root, FILES | {"noise": noise})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))
    try:
        with pytest.raises(CheckreinError, match="Check space"):
            snapshots.start()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert snapshots.read(snapshots.entry(snapshots.start(), "noise")) == noise


def reader(storage):
    [process] = [one for one in psutil.Process().children() if one.is_running() and is_in(one, storage)]
    return process


def is_in(process, storage):
    return process.status() != psutil.STATUS_ZOMBIE and process.cwd().startswith(str(storage.resolve()))


def test_a_reader_that_was_killed_is_replaced(root, storage, snapshots, monkeypatch):
    monkeypatch.setattr("checkrein.snapshots.packs.READER_SECONDS", 60)
    write(root, FILES)
    tree = snapshots.start()
    snapshots.read(snapshots.entry(tree, "empty"))
    reader(storage).kill()
    assert snapshots.read(snapshots.entry(tree, "lines")) == ODD["lines"]


def test_a_read_that_was_interrupted_does_not_answer_the_next(root, storage, snapshots):
    write(root, FILES)
    tree = snapshots.start()
    first, second = (snapshots.entry(tree, path) for path in ("binary", "lines"))

    def interrupt(frame, event, function):
        if event == "c_call" and function.__name__ == "readline":
            raise KeyboardInterrupt

    sys.setprofile(interrupt)
    with pytest.raises(KeyboardInterrupt):
        snapshots.read(first)
    assert snapshots.read(second) == ODD["lines"]


def test_a_prune_that_outlives_a_killed_collection_still_keeps_writers_out(root, storage, snapshots, tmp_path):
    write(root, FILES)
    snapshots.start()
    (first := Snapshots(root, storage, "first")).start()
    first.forget()
    write(tmp_path, {"bin/git": f'#!/bin/sh\necho $$ > "{tmp_path}/pid"; kill -9 $PPID; exec sleep 60\n'})
    (tmp_path / "bin/git").chmod(0o755)
    collect = "import sys, pathlib, checkrein.snapshots as s; s.collect_garbage(pathlib.Path(sys.argv[1]))"
    env = os.environ | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    subprocess.run([sys.executable, "-c", collect, storage], env=env, check=False)
    descriptor = os.open(next(storage.glob("*.git")), os.O_RDONLY)
    try:
        with pytest.raises(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    finally:
        os.close(descriptor)
        psutil.Process(int((tmp_path / "pid").read_text())).kill()
