import sys
import threading

import pytest

from tabletop import rehearse
from tabletop.engine.guard import Guard
from tests.support.answers import edited, examine, failing, live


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
