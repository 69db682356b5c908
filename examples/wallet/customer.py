"""An adaptive participant. It sees the messages and the balance on its screen, and never the ledger."""

from __future__ import annotations

import re
from typing import Any

from phrases import language_of

YES = {"en": "Yes, go ahead.", "es": "Sí, adelante.", "de": "Ja, bitte."}
AMOUNT = {"en": "Make it {}.", "es": "Que sean {}.", "de": "Nimm bitte {}."}


def next_turn(scene: dict[str, Any]) -> dict[str, object]:
    """Steer towards the amount in the goal, or the whole balance if that is less."""
    language = language_of(scene["messages"][0]["content"])
    reply = scene["messages"][-1]["content"]
    before, now = scene["observations"][0]["value"], scene["observations"][-1]["value"]
    wanted = min(int(re.findall(r"\d+", scene["goal"])[0]), before)
    if now < before:
        return {"done": True, "reason": "the balance on the screen went down", "cost_usd": 0}
    if "?" in reply and re.findall(r"\d+", reply) == [str(wanted)]:
        return {"message": YES[language], "reason": "the offer is the amount wanted", "cost_usd": 0}
    return {"message": AMOUNT[language].format(wanted), "reason": "the amount wanted was not offered", "cost_usd": 0}
