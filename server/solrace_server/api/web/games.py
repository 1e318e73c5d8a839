"""A module that names and describes the games, so that a new one needs no JavaScript."""

import json

from solrace.bots import LEVELS
from solrace.difficulty import difficulties
from solrace.games import FAMILIES, PRESETS, rules_for
from solrace.words import game_title


def games_module() -> str:
    presets = {
        rules.spec: {
            "title": game_title(rules),
            "family": rules.name,
            "chosen": dict(rules.chosen),
            "scores": rules.scores,
            "rated": rules.has_choices,
            "difficulties": difficulties(rules),
            "rules": rules.explain(),
        }
        for rules in map(rules_for, PRESETS)
    }
    families = {
        family.name: {
            "title": family.title,
            "summary": family.summary,
            "options": {key: option._asdict() for key, option in family.options.items()},
        }
        for family in FAMILIES
    }
    values = {"presets": presets, "families": families, "levels": LEVELS}
    return "".join(f"export const {name} = {json.dumps(each)};\n" for name, each in values.items())
