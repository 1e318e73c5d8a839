"""What terminals send, however it is cut up on the way."""

import pytest

from solrace_client.tui.keyboard import LONGEST_PASTE, PASTE, KeyDecoder, Mouse

SEQUENCES = {
    "\x1b[A": ["up"],
    "\x1bOB": ["down"],
    "\x1b[3~": ["delete"],
    "\x1b[[A": ["f1"],
    "\x1bOu": ["5"],
    "\x1bOp": ["0"],
    "\x1bOm": ["-"],
    "\x1bOM": ["enter"],
    "\x1b[<0;12;7M": [Mouse("down", 11, 6)],
    "\x1b[<65;12;7M": ["down"],
    "\x1b[200~1\x1b[A2\x1b[201~": [PASTE + "1\x1b[A2"],
    "\x1b[<35;12;7M": [],  # The mouse moves.
    "\x1b[M 12": [],
    "\x1b[27;5;49~": [],  # Ctrl-1 in xterm.
    "\x1b[49;5u": [],  # And in kitty.
    "\x1b[1;3A": [],  # Alt-Up, which is not Esc and then Up.
    "\x1b[E": [],
    "\x1b[I": [],
    "\x1b[23$": [],
    "\x1b[?62;4;22c": [],
    "\x1b[?2026;2$y": [],
    "\x1b]11;rgb:1c1c/1c1c/1c1c\x1b\\": [],
    "\x1b]52;c;MTIz\a": [],
    "\x1bP>|xterm(390)\x1b\\": [],
    "\ud83c\udf89": ["🎉"],  # From a Windows console.
}


def decoded(*parts, bound=()):
    """The events from parts of input that each have a long silence after them."""
    decoder = KeyDecoder(bound)
    return [event for part in parts for event in decoder.feed(part) + decoder.time_out()]


@pytest.mark.parametrize("sequence", SEQUENCES, ids=ascii)
def test_a_sequence_means_the_same_wherever_a_stall_cuts_it(sequence):
    meant = SEQUENCES[sequence]
    assert decoded(f"1{sequence}2") == ["1", *meant, "2"]
    for cut in range(1, len(sequence)):
        # Nothing can tell ESC and then silence from the Esc key, but the rest must not be typed.
        escape = ["escape"] if sequence[:cut] == "\x1b" else []
        assert decoded(sequence[:cut], sequence[cut:] + "2") == [*escape, *meant, "2"]
    decoder = KeyDecoder()
    assert [event for character in sequence for event in decoder.feed(character)] == meant


def test_keys_after_esc_are_still_keys():
    assert decoded("\x1b", "1", "\x1b", "\x1b", "O", "u") == [
        "escape",
        "1",
        "escape",
        "escape",
        "O",
        "u",
    ]
    assert decoded("\x1b1\x1b\x1b[A") == ["escape", "1", "escape", "up"]
    assert decoded("\x1b", "[", "1", bound="[") == ["escape", "[", "1"]


def test_esc_alone_is_quick_and_esc_at_the_end_of_a_burst_waits_longer():
    alone, cut = KeyDecoder(), KeyDecoder()
    alone.feed("\x1b")
    cut.feed("\x1b[<35;1;1M\x1b")
    assert alone.wait < 0.05 < 0.25 < cut.wait


@pytest.mark.parametrize("started", ["\x1b[12;", "\x1bO", "\x1b]11;rgb", "\x1b[" + "1" * 9999])
def test_ctrl_c_ends_a_sequence_that_never_finishes(started):
    assert decoded(started, "\x03", "1") == ["c-c", "1"]


def test_a_long_paste_is_cut_short():
    assert decoded("\x1b[200~", *["1" * 999] * 20, "\x1b[201~2") == [
        PASTE + "1" * LONGEST_PASTE,
        "2",
    ]
