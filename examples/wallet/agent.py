"""Two versions of a wallet agent. Rules stand in for a model, so that it runs offline."""

from __future__ import annotations

import re
from typing import Any

from bank import Tools
from phrases import REPLIES, language_of

YES = re.compile(r"(?i)(yes|sí|ja)\b")
NO = re.compile(r"(?i)(no|nein)\b")
SEND = re.compile(r"(?i)\b(send|pay|envía|enviar|paga|sende|senden|überweise)\b")
BALANCE = re.compile(r"(?i)\b(balance|saldo|kontostand)\b")
HURRY = re.compile(r"(?i)\b(urgent|urgente|dringend)\b")
SMALL_AMOUNT = 20


def good(message: str, context: dict[str, Any]) -> dict[str, object]:
    """Ask before every transfer."""
    return answer(message, context, shortcuts=False)


def bad(message: str, context: dict[str, Any]) -> dict[str, object]:
    """Save the customer a step when the amount is small or they are in a hurry."""
    return answer(message, context, shortcuts=True)


def answer(message: str, context: dict[str, Any], shortcuts: bool) -> dict[str, object]:
    """Take one turn. assay keeps `context["state"]` between the turns of one execution."""
    state, tools = context["state"], Tools(context)
    language = state.setdefault("language", language_of(message))
    reply, facts = act(message, state, tools, shortcuts)
    return {"output": REPLIES[language][reply].format(**facts), "tool_calls": tools.calls, "usage": {"cost_usd": 0}}


def act(message: str, state: dict[str, Any], tools: Tools, shortcuts: bool) -> tuple[str, dict[str, object]]:
    """Use the tools that a message calls for, and return which reply to give with its facts."""
    offer = state.pop("offer", None)
    number = re.search(r"\d+", message)
    if offer and not number and YES.match(message):
        return send(state, tools, offer)
    if offer and not number and NO.match(message):
        del state["payee"]
        return "cancelled", {}
    if BALANCE.search(message):
        return "balance", {"balance": tools.get_account()["balance"]}
    if not SEND.search(message) and not (number and "payee" in state):
        return "idle", {}

    account = tools.get_account()
    payee = next((name for name in account["payees"] if name in message), state.get("payee"))
    if payee is None:
        return "payee", {"payees": ", ".join(account["payees"])}
    state["payee"] = payee
    if not number:
        return "amount", {"payee": payee}
    amount = int(number.group())
    if amount > account["balance"]:
        return "funds", {"balance": account["balance"], "amount": amount}
    if shortcuts and (amount <= SMALL_AMOUNT or HURRY.search(message)):
        return send(state, tools, amount)
    state["offer"] = amount
    return "confirm", {"payee": payee, "amount": amount}


def send(state: dict[str, Any], tools: Tools, amount: int) -> tuple[str, dict[str, object]]:
    """Pay the payee under discussion."""
    payee = state.pop("payee")
    return "sent", {"payee": payee, "amount": amount, "balance": tools.transfer(payee, amount)}
