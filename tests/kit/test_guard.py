import sys
import threading

import pytest

from tabletop import rehearse
from tabletop.display.telling import as_text
from tabletop.engine.guard import Guard
from tabletop.exercises import subject_in, visible_verdicts
from tests.support.answers import edited, examine, failing, live

RAISE = "raise NotImplementedError()"


def test_a_guard_that_cannot_start_gives_everything_back(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    before = sys.stdout, sys.stderr, input
    with pytest.raises(RuntimeError), Guard():
        pass
    assert (sys.stdout, sys.stderr, input, Guard.active) == (*before, None)


@pytest.mark.parametrize("stream", ["None", "sys.stdout"])
def test_logging_on_each_call_is_not_endless_printing(examiner, stream):
    set_up = f"import logging, sys\nlogging.basicConfig(level=logging.DEBUG, stream={stream})\n"
    chatty = edited("pig", "if face == 1:", "logging.debug('x' * 3000)\n        if face == 1:")
    assert failing(examine(examiner, "pig", pig=set_up + chatty)) == set()


@pytest.mark.parametrize(
    ("line", "told"),
    [("turn_total += fase", "NameError: name 'fase'"), ("while True: pass", "Stopped: it ran")],
)
def test_an_accident_in_a_rehearsal_shows_the_events_so_far_and_the_line(line, told):
    play_pig = live(play_pig=edited("play_pig", "turn_total += face", line))["play_pig"]
    with pytest.raises(BaseException, match=r"fase|too long") as raised:
        rehearse(play_pig, [6], ["y"])
    shown = raised.value._render_traceback_()
    assert shown[1] == "roll() gives 6" and shown[-3].startswith(told)
    assert shown[-1].strip() == line and len(shown) == 6


@pytest.mark.parametrize(
    ("name", "old", "new", "told"),
    [
        ("hand", "len(self._tiles)", "len(self)", "`hand.__len__`: `return len(self)`"),
        ("domino", "{self._left}|{self._right}", "{self}", "asks for its own text"),
        ("domino", "{self._left}|{self._right}", "{self.left()}|{self.right()}", "A property is"),
        ("domino", 'f"[{self._left}|', '"[" + self.left + f"|', "A number is added to a text"),
        ("domino", "self._right = p", f"self._right = p\n        {RAISE}", "is still there"),
        ("domino", "return self._left", f"{RAISE}\n        return self._left", "is still there"),
        ("hand", "return len(", "while 1:\n            repr(self)\n        len(", "`while 1:`"),
        ("domino", "return self._left", RAISE, "not written yet"),
        ("play_pig", "({scores[player]}, {turn_total})", "{turn_total} {scores[player]}", "way"),
    ],
)
def test_a_slip_gets_a_true_message_with_no_search(name, old, new, told):
    found = visible_verdicts(name, subject_in(live(**{name: edited(name, old, new)}), name))
    assert told in as_text(next(each for each in found if not each.passed))
