import errno
import stat
import struct
import tarfile
import zipfile
import zlib

import pytest

from autograder.course.settings import InputLimits
from autograder.errors import BoneyardError
from autograder.rebuild.archives import unpack


class LegacyInfo(zipfile.ZipInfo):
    """An entry whose name is stored as given bytes, without the UTF-8 flag."""

    def __init__(self, raw):
        super().__init__(raw.decode("cp437"))

    def _encodeFilenameFlags(self):
        return self.filename.encode("cp437"), self.flag_bits & ~0x800


def sorted_out(archive, folder, **limits):
    """The names of the files that were unpacked, and the reason for each that was not."""
    found = unpack(archive, folder, InputLimits(**limits))
    refused = {name: why for name, why in found.items() if isinstance(why, str)}
    return [name for name in found if name not in refused], refused


@pytest.fixture
def unpacked(tmp_path):
    def unpacked(*entries, **limits):
        with zipfile.ZipFile(tmp_path / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for entry in entries:
                archive.writestr(*(entry if isinstance(entry, tuple) else (entry, "text")))
        return sorted_out(tmp_path / "in.zip", tmp_path / "a/out", **limits)

    return unpacked


@pytest.mark.parametrize("name", ["../x", "b/../../x", "..\\x", ".. /x"])
def test_no_entry_leaves_the_folder(unpacked, tmp_path, name):
    names, refused = unpacked(name, "good")
    assert names == ["good"]
    assert list(refused.values()) == ["its path leads out of the folder"]
    assert {path.name for path in tmp_path.rglob("*")} == {"in.zip", "a", "out", "1"}


def test_absolute_and_windows_paths_land_inside(unpacked, tmp_path):
    names, _ = unpacked(f"{tmp_path}/x", "b\\c.py", "./d//e", "folder/")
    assert names == [f"{tmp_path.as_posix()[1:]}/x", "b/c.py", "d/e"]


def test_links_are_neither_made_nor_followed(unpacked, tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    names, refused = unpacked((link, ".."), "link/x")
    assert (names, list(refused)) == (["link/x"], ["link"])
    assert [path.is_symlink() for path in (tmp_path / "a/out").iterdir()] == [False]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_entries_with_one_name_are_both_kept(unpacked):
    assert unpacked("x.py", "x.py")[0] == ["x.py", "x (2).py"]


def test_a_long_name_keeps_both_ends(unpacked):
    [name], _ = unpacked("ada_12_" + "é" * 300 + ".ipynb")
    assert name.startswith("ada_12_") and name.endswith(".ipynb")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("李雷 محمد Zoë", "utf-8"),
        ("José Müller", "cp437"),
        ("Søren Ærø", "cp850"),
        ("Łukasz Dvořák", "cp852"),
        ("Иван Петров", "cp866"),
        ("山田 太郎", "cp932"),
        ("王小明", "gbk"),
        ("陳大文", "cp950"),
        ("김민준", "cp949"),
    ],
)
def test_names_in_old_zips(unpacked, name, encoding):
    path = f"{name}_12_assignsubmission_file/x.ipynb"
    assert unpacked(LegacyInfo(path.encode(encoding)))[0] == [path]


def test_the_code_page_can_be_set(unpacked):
    assert unpacked(LegacyInfo("Νίκος".encode("cp737")), zip_encoding="cp737")[0] == ["Νίκος"]
    with pytest.raises(BoneyardError, match="not an encoding"):
        unpacked(LegacyInfo(b"\x99"), zip_encoding="greek-ish")


def test_a_unicode_path_field_wins(unpacked):
    info, name = LegacyInfo(b"___"), "सीता".encode()
    info.extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32(b"___")) + name
    assert unpacked(info)[0] == ["सीता"]


def test_an_entry_past_a_limit_is_refused_by_name(unpacked):
    names, refused = unpacked(("big", "0" * 2_000_000), "a/" * 30 + "x", "ok", file_megabytes=1)
    assert names == ["ok"]
    assert "limit of 1 MB" in refused["big"]
    assert "folders deep" in refused["a/" * 30 + "x"]


@pytest.mark.parametrize("limit", [{"zip_entries": 1}, {"zip_megabytes": 1}])
def test_a_zip_past_a_limit_writes_nothing(unpacked, tmp_path, limit):
    with pytest.raises(BoneyardError, match=rf"in\.zip .*InputLimits\.{next(iter(limit))}"):
        unpacked(("one", "0" * 600_000), ("two", "0" * 600_000), **limit)
    assert not (tmp_path / "a").exists()


def test_damage_is_named(tmp_path):
    path = tmp_path / "in.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("bad", "before")
        archive.writestr("good", "text")
    path.write_bytes(path.read_bytes().replace(b"before", b"after!"))
    files, refused = sorted_out(path, tmp_path / "out")
    assert len(list((tmp_path / "out").iterdir())) == 1 and files == ["good"]
    assert refused == {"bad": "it is damaged"}
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(BoneyardError, match=r"in\.zip cannot be opened: it is cut off"):
        unpack(path, tmp_path / "out", InputLimits())


def test_a_tar_file_is_unpacked_as_warily_as_a_zip(tmp_path):
    with tarfile.open(path := tmp_path / "in.tar.gz", "w:gz") as archive:
        for name, kind in [("a/good", b"0"), ("../out", b"0"), ("soft", b"2"), ("hard", b"1")]:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, "a/good"
            archive.addfile(info)
    files, refused = sorted_out(path, tmp_path / "out")
    assert (files, list(refused)) == (["a/good"], ["../out", "soft", "hard"])
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(BoneyardError, match="cut off"):
        unpack(path, tmp_path / "out", InputLimits())


def test_a_full_disk_is_not_taken_for_a_damaged_entry(unpacked, monkeypatch):
    def full(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", full)
    with pytest.raises(OSError, match="No space left"):
        unpacked("x.py")
