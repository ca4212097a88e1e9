"""The user's repository at a ref."""

import pytest
from checkrein.errors import CheckreinError
from checkrein.snapshots import Snapshots, disk
from snapshots.folders import changed, commit, git, write


def since(snapshots, ref="HEAD"):
    return changed(snapshots, snapshots.of_ref(ref))


def test_commits_edits_and_new_files_all_count(root, snapshots):
    commit(root, {"a": "1", "b": "1", "c": "1", "d": "1", "private": "1"})
    commit(root, {"a": "2"})
    write(root, {"b": "2", "new": ""})
    git(root, "update-index", "--assume-unchanged", "b")
    (root / "c").unlink()
    (root / "d").chmod(0o755)
    (root / "private").chmod(0o600)
    assert since(snapshots, "HEAD~1") == ["a", "b", "c", "d", "new"]
    assert snapshots.read(snapshots.entry(snapshots.of_ref("HEAD~1"), "a")) == b"1"


@pytest.mark.parametrize("folder", ["", "part/"])
def test_line_endings_and_filters_are_not_changes(root, storage, folder):
    git(root, "init", "-q")
    git(root, "config", "filter.shout.clean", "tr A-Z a-z")
    git(root, "config", "filter.shout.smudge", "tr a-z A-Z")
    attributes = f"*.txt text\n/{folder}*.bat eol=crlf\n/{folder}*.up filter=shout\n"
    files = {'é ".txt': "a\r\n", "a.bat": "a\r\n", "b.bat": "b\r\n", "a.up": "A"}
    commit(root, {".gitattributes": attributes} | {folder + name: text for name, text in files.items()})
    write(root, {f"{folder}b.bat": "c\r\n"})
    snapshots = Snapshots(root / folder, storage, "run")
    (change,) = snapshots.changes(snapshots.of_ref("HEAD"), snapshots.take())
    assert (change.path, snapshots.read(change.before)) == ("b.bat", b"b\r\n")


def test_a_submodule_shows_only_what_changed_in_it(root, snapshots, tmp_path):
    commit(tmp_path / "library", {"a": "1", "b": "1"})
    commit(root, {"main": ""})
    git(root, "submodule", "add", "-q", str(tmp_path / "library"), "sub")
    git(root, "commit", "-qm", "Add")
    assert since(snapshots) == []
    write(root, {"sub/a": "2"})
    assert since(snapshots) == ["sub/a"]


def test_a_sparse_worktree_has_lost_nothing(root, storage, tmp_path):
    commit(root, {"in/a": "1", "out/b": "1"})
    git(root, "worktree", "add", "-q", str(tmp_path / "tree"))
    git(tmp_path / "tree", "sparse-checkout", "set", "in")
    write(tmp_path, {"tree/in/a": "2"})
    assert since(Snapshots(tmp_path / "tree", storage, "run")) == ["in/a"]


@pytest.mark.parametrize("ref", ["nope", "--all", "HEAD~5", ""])
def test_an_unknown_ref_is_named(root, snapshots, ref):
    commit(root, {"a": ""})
    with pytest.raises(CheckreinError, match=f"Unknown git ref {ref!r}"):
        snapshots.of_ref(ref)


def test_a_folder_that_is_no_repository_is_named(snapshots):
    with pytest.raises(CheckreinError, match="not in a git repository"):
        snapshots.of_ref("HEAD")


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_a_shallow_clone_with_the_users_own_settings(storage, tmp_path, hashing):
    origin, clone = tmp_path / "origin", tmp_path / "clone"
    origin.mkdir()
    git(origin, "init", "-q", f"--object-format={hashing}")
    (origin / "link").symlink_to("a")
    git(origin, "add", "link")
    commit(origin, {"a": "1\n", "b": "1\n", "mixed": "1\r\n2\n", "é": "1\n"})
    settings = "[core]\nautocrlf = true\nsafecrlf = true\n[color]\nui = always\n[diff]\nnoprefix = true\n"
    write(tmp_path, {"home/.gitconfig": settings})
    git(tmp_path, "clone", "-q", "--depth=1", origin.as_uri(), "clone")
    write(clone, {"b": "2\n"})
    snapshots = Snapshots(clone, storage, "run")
    (change,) = snapshots.changes(snapshots.of_ref("HEAD"), snapshots.take())
    assert snapshots.read(change.before) == b"1\r\n"
    assert "--- a/b\n" in snapshots.patch([change])


def test_a_huge_file_counts_only_if_it_differs(root, snapshots, monkeypatch):
    monkeypatch.setattr(disk, "MAX_FILE_BYTES", 2)
    commit(root, {"same": "123", "edited": "123"})
    write(root, {"edited": "456"})
    assert since(snapshots) == ["edited"]
    with snapshots.copy(snapshots.of_ref("HEAD"), "check") as copy:
        assert [(copy.root / name).read_text() for name in ("same", "edited")] == ["123", "123"]
