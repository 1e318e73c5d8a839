"""Seeded damage to bytes and to text."""

import re

AWKWARD_TEXT = (
    *("", " ", "\t", "\n", "\r\n", "\0", "\x1b[2J", "\u202e", "\u2028", "\ufeff", "\u200d", "İ"),
    *(
        "ß",
        "²",
        "٣",
        "\uff21",
        "\ufdfa",
        "🂡",
        "e\u0301",
        "#",
        ":",
        "=",
        "-",
        "+",
        "/",
        "[",
        "]",
        "<",
        ".",
    ),
    *("'; DROP TABLE races; --", "%s", "{0}", "../..", "0", "-1", "1e9", "9" * 30, "x" * 300),
)
_AWKWARD_BYTES = (
    *(b"\0", b"\xff", b"\x7f", b"\x80", b"\xc1", b"\r\n", b"\r\n\r\n", b"\xed\xa0\x80", b"\\ud800"),
    *(b"\xff" * 8, b"\xdd\xff\xff\xff\xff", b"\xdb\x7f\xff\xff\xff", b"\x91" * 1500, b"[" * 1500),
    *(b"1e999", b"9" * 30, b"null", b'"', b":", b","),
)


def mutate_bytes(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 1, 2, 4))):
        at = rng.randrange(len(data) + 1)
        to = at + rng.choice((0, 1, 1, 2, 8))
        match rng.randrange(6):
            case 0 if at < len(data):
                data[at] ^= 1 << rng.randrange(8)
            case 1:
                data[at:to] = rng.choice(_AWKWARD_BYTES)
            case 2:
                del data[at:to]
            case 3:
                data[at:at] = data[rng.randrange(at + 1) : to]
            case 4 if rng.random() < 0.3:
                del data[at:]
            case _:
                data[at:to] = rng.randbytes(to - at)
    return bytes(data)


def mutate_text(rng, text, words):
    """Changes whole lines and words too, so that much of what comes out is nearly right."""
    for _ in range(rng.choice((1, 1, 1, 2, 4))):
        parts = re.split(rng.choice(("(\n)", r"(\s)", r"(\s)", r"(\W)")), text)
        one, other = (rng.randrange(0, len(parts), 2) for _ in range(2))
        match rng.randrange(8):
            case 0:
                parts[one], parts[other] = parts[other], parts[one]
            case 1:
                parts[one] = parts[other]
            case 2:
                del parts[one : one + 2]
            case 3:
                parts[other:other] = [parts.pop(one), *parts[1:2]]
            case 4:
                parts[one] = rng.choice(AWKWARD_TEXT)
            case 5:
                at = rng.randrange(len(parts[one]) + 1)
                parts[one] = parts[one][:at] + rng.choice(AWKWARD_TEXT) + parts[one][at:]
            case _:
                parts[one] = rng.choice(words)
        text = "".join(parts)
    return text
