"""Every command, flag, setting and name that release 024311a made public is still accepted."""

import inspect
import io
import json
import pkgutil
import zipfile

import pytest

from tests.compatibility.format_1 import HERE, exported_marks, unpack
from tests.support.commands import boneyard

SIGNATURES = json.loads((HERE / "signatures.json").read_bytes())
COMMANDS = [
    "learn DIR --lab",
    "learn DIR --no-lab",
    "demo DIR",
    "init DIR",
    "release pig --drop-marks",
    "roster FILE --encoding cp1251",
    "due pig TIME --zone Europe/London",
    "extend pig ada 1",
    "received pig ada TIME",
    "grade pig PATH PATH --student ada --force --accept ada --accept ben --jobs 1",
    "export pig --to csv --sheet FILE --output FILE -o FILE --column Pig --out-of 10",
    "report pig --hide-names --output FILE -o FILE",
    "play pig --against person --seed 1 --target 50",
    "play dominoes --against person --seed 1 --level random --partners",
]
SETTINGS = {
    "RunLimits": {
        "cpu_seconds": 1.0,
        "load_seconds": 3.0,
        "idle_seconds": 3.0,
        "wall_seconds": 120.0,
        "memory_mb": 256,
        "output_characters": 2_000_000,
        "file_mb": 16,
        "processes": 0,
        "isolate": True,
    },
    "InputLimits": {
        "file_megabytes": 100,
        "hand_in_megabytes": 300,
        "hand_in_files": 200,
        "zip_megabytes": 20_000,
        "zip_entries": 100_000,
        "zip_depth": 3,
        "folder_depth": 20,
        "cells": 2_000,
        "text_megabytes": 1,
        "zip_encoding": "cp932",
    },
    "LatePenalty": {"share_per_day": 0.1, "grace_minutes": 15, "cap": 0.5},
    "CourseClock": {"time_zone": "America/Chicago"},
}
VALUES = {f"{kind}.{name}": v for kind, each in SETTINGS.items() for name, v in each.items()}


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    top = unpack(tmp_path_factory.mktemp("public"))
    settings = top / "course/nbgrader_config.py"
    lines = [f"\nc.{name} = {value!r}" for name, value in VALUES.items()]
    settings.write_text(settings.read_text(encoding="utf-8") + "".join(lines), encoding="utf-8")
    boneyard(top / "course", "grade", "pig", "--jobs", "1")
    return top


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_name_takes_the_arguments_that_it_did(name):
    thing, old = pkgutil.resolve_name(name), SIGNATURES[name]
    if old is None:
        assert inspect.isdatadescriptor(thing)
        return
    today = list(inspect.signature(thing).parameters.values())
    for was, now in zip(old, today[: len(old)], strict=True):
        assert now.kind in (now.POSITIONAL_OR_KEYWORD, now.VAR_POSITIONAL)
        # A parameter may gain a default.
        assert was in (str(now.replace(annotation=now.empty)), now.name)
    for added in today[len(old) :]:
        assert added.default is not added.empty or added.kind is added.VAR_KEYWORD


def test_the_players_and_the_reference_give_the_figures_that_they_did():
    from solutions import domino, pig
    from tabletop import players, rehearse

    def hold_at_20(mine, theirs, turn_total):
        return turn_total < 20

    assert str(domino.domino((1, 2))) == "[1|2]"
    assert players.turn_scores(hold_at_20)[0] == pytest.approx(0.624541, abs=1e-6)
    assert players.win_chance(hold_at_20, target=10) == pytest.approx(0.5)
    opponents = players.heaviest_player, players.random_player
    assert "70" in repr(players.match(*opponents, deals=5, seed=1))
    assert "Sticking with 6" in repr(rehearse(pig.play_pig, [6], ["y", "n"], players=2, target=10))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_knows_its_flags(tmp_path, command):
    """An unknown flag is refused even beside --help, which saves running the command."""
    assert command.split()[0] in boneyard(tmp_path, *command.split(), "--help")
    assert "--unheard-of" in boneyard(
        tmp_path, *command.split(), "--unheard-of", "--help", fails=True
    )


@pytest.mark.parametrize(
    "options",
    [
        "pig --against computer --target 10",
        "pig --against person",
        "dominoes --against computer --level random",
        "dominoes --level heaviest --partners",
        "dominoes --level strong",
        "dominoes --against person",
    ],
)
def test_a_game_starts(tmp_path, monkeypatch, options):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert boneyard(tmp_path, "play", *options.split(), "--seed", "1").strip()


@pytest.mark.parametrize("name", VALUES)
def test_a_setting_is_still_read(top, name):
    """traitlets ignores a setting that it does not know, so a bad value shows that it is read."""
    settings = top / "course/nbgrader_config.py"
    good = settings.read_text(encoding="utf-8")
    settings.write_text(f"{good}\nc.{name} = [None]\n", encoding="utf-8")
    try:
        printed = boneyard(top / "course", "grade", "pig", "../downloads/canvas.zip", fails=True)
    finally:
        settings.write_text(good, encoding="utf-8")
    assert name.partition(".")[2] in printed


def test_the_dates_and_the_roster_can_be_changed(top):
    course = top / "course"
    (top / "more.csv").write_text("id,first_name,last_name\njo,Synthetic,Zoë\n", encoding="cp850")
    boneyard(course, "roster", top / "more.csv", "--encoding", "cp850")
    boneyard(course, "due", "pig", "2026-11-14 23:59", "--zone", "America/Chicago")
    boneyard(course, "received", "pig", "dee", "2026-11-17 09:00")
    boneyard(course, "extend", "pig", "dee", "2")
    marks = exported_marks(top, "pig")
    assert [marks[student]["total"] for student in ("cy", "dee")] == ["8", "9"]
    assert marks["jo"]["name"] == "Synthetic Zoë"


def filled(top, lms, sheet, *options):
    (top / "in.csv").write_text(sheet, encoding="utf-8")
    files = "--sheet", top / "in.csv", "--output", top / "out.csv"
    boneyard(top / "course", "export", "pig", "--to", lms, *files, *options)
    return (top / "out.csv").read_text(encoding="utf-8")


def test_a_canvas_sheet_is_filled(top):
    sheet = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Test (88)\n"
        "    Points Possible,,,,,48.00\nSynthetic Ada,501,,ada,S,{}\n"
    ).format
    options = "--column", "Test (88)", "--out-of", "48"
    assert filled(top, "canvas", sheet(""), *options) == sheet("42.00")


def test_a_moodle_download_is_taken_in_and_its_sheet_filled(top):
    with zipfile.ZipFile(top / "moodle.zip", "w") as packed:
        lesson = top / "course/submitted/ada/pig/06-pig-object.ipynb"
        packed.write(lesson, f"Synthetic Ben_502_assignsubmission_file/{lesson.name}")
    boneyard(top / "course", "grade", "pig", top / "moodle.zip")
    sheet = "Identifier,Full name,Grade,Maximum Grade\nParticipant 502,Synthetic Ben,{},48\n".format
    assert filled(top, "moodle", sheet("")) == sheet("20.00")


def test_the_report_can_hide_names(top):
    boneyard(top / "course", "report", "pig", "--hide-names", "-o", top / "report.html")
    page = (top / "report.html").read_text(encoding="utf-8")
    assert "pig" in page and "Synthetic" not in page
