"""Players' text: names, chat, seeds and race codes."""

import secrets
import unicodedata

from solrace.errors import BadInput

NAME_LENGTH = 20
SEASON_LENGTH = 40
ERASED = "erased #"
CODE_LENGTH = 8
RECOVERY_CODE_LENGTH = 12
INVITATION_LENGTH = 16
CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"  # No 0, O, 1, I, L or U: each looks like another.

_JOINERS = "\u200c\u200d"  # Emoji and several scripts need these two.
_INVISIBLE = dict.fromkeys([0x34F, 0x115F, 0x1160, 0x200C, 0x200D, 0x2800, *range(0xFE00, 0xFE10)])


def _is_control(character: str) -> bool:
    category = unicodedata.category(character)
    return category in ("Cc", "Cf", "Cs", "Zl", "Zp") and character not in _JOINERS


def printable(text: str) -> str:
    """Text from elsewhere, made safe to write to a terminal or a log."""
    return "".join("\ufffd" if _is_control(character) else character for character in text)


def clean_text(text: str, what: str, most: int) -> str:
    """One line, with its spaces tidied. `what` names it in errors: "A name"."""
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if len(text) > most:
        raise BadInput(f"{what} is at most {most} characters long")
    if any(map(_is_control, text)):
        raise BadInput(f"{what} cannot hold control or direction characters")
    return text


def clean_name(name: str) -> str:
    name = clean_text(name, "A name", NAME_LENGTH)
    if not any(unicodedata.category(character)[0] in "LNPS" for character in name_key(name)):
        raise BadInput("A name needs at least one visible character")
    return name


def clean_seed(seed: str) -> str:
    return clean_text(seed, "A seed", 100)


def clean_season(name: str) -> str:
    return clean_text(name, "A season's name", SEASON_LENGTH)


def name_key(name: str) -> str:
    """The same for names that differ only in case, width, spacing or invisible marks."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(folded.translate(_INVISIBLE).split())


def erased_name(number: int) -> str:
    """What stands in records for somebody who has been erased."""
    return f"{ERASED}{number:09}"


def new_code(length: int = CODE_LENGTH) -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(length))


def in_groups(code: str) -> str:
    """A one-time code as it is shown, such as K7MQ-2XAB."""
    return "-".join(code[at : at + 4] for at in range(0, len(code), 4))


def ungrouped(code: str) -> str:
    return clean_code(code).replace("-", "")


def clean_code(code: str) -> str:
    """A race code, or a record's id, as the server spells it."""
    return "".join(code.split()).upper()


def room_code(race_id: str) -> str:
    return race_id.partition("-")[0]
