"""Write prices.json from the figures in the genai-prices package.

pip install --upgrade genai-prices && go generate ./internal/model
"""

import json
import re
from datetime import UTC, date, datetime, timedelta
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

# Subscriptions and self-hosting, where a token has no list price.
SKIPPED = {"github-copilot", "cursor", "modal", "openai-decisions"}
RATES = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cached_input": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
    "reasoning": "output_reasoning_mtok",
}
LOOKAHEAD = re.compile(r"\(\?!((?:[^()]|\([^()]*\))*)\)")


def clause(source: Any) -> dict[str, Any]:
    """Return a rule for model names. Go has no lookahead, so one becomes "not"."""
    ((kind, value),) = vars(source).items()
    if kind in ("or_", "and_"):
        return {kind.rstrip("_"): [clause(part) for part in value]}
    if kind != "regex":
        return {kind: value.lower()}
    if ahead := LOOKAHEAD.match(value.removeprefix("^")):
        rest = value.removeprefix("^")[ahead.end() :]
        return {"and": [{"not": {"regex": f"^(?:{ahead[1]})"}}, {"regex": f"^{rest}"}]}
    return {"regex": value}


def rate(price: Any, above: int) -> float:
    """Return the price for a call whose input is above some length."""
    reached = [tier.price for tier in getattr(price, "tiers", []) if tier.start <= above]
    return float(reached[-1] if reached else getattr(price, "base", price))


def tariff(prices: Any) -> dict[str, Any] | None:
    """Return None for a model that is not priced by its text tokens."""
    rates = {name: getattr(prices, key) for name, key in RATES.items()}
    if rates["input"] is None:
        return None
    rates = {name: price for name, price in rates.items() if price is not None}
    starts = {tier.start for price in rates.values() for tier in getattr(price, "tiers", [])}
    tiers = [
        ({"above": above} if above else {}) | {name: rate(price, above) for name, price in rates.items()}
        for above in sorted(starts | {0})
    ]
    fee = prices.requests_kcount
    return {"tiers": tiers} | ({"per_call": rate(fee, 0) * 1000} if fee else {})


def peak_prices(model: Any, day: date) -> Any:
    """Return the day's dearest prices, so that a cap holds at any hour."""
    midnight = datetime(day.year, day.month, day.day, tzinfo=UTC)
    hourly = [model.get_prices(midnight + timedelta(hours=hour)) for hour in range(24)]
    return max(hourly, key=lambda prices: rate(prices.input_mtok or 0, 0))


def compact(value: object) -> str:
    """Return JSON on one line."""
    return json.dumps(value, separators=(",", ":"))


def main() -> None:
    """Write the table, a model to a line so that changes are easy to review."""
    today = datetime.now(UTC).date()
    blocks = []
    for provider in import_module("genai_prices.data").providers:
        if provider.id in SKIPPED:
            continue
        # The first provider whose address matches wins, which does a lookahead's work.
        address = LOOKAHEAD.sub("", provider.api_pattern)
        head = {"id": provider.id, "address": address, "fallbacks": provider.fallback_model_providers or []}
        models = [compact({"name": clause(m.match), "price": tariff(peak_prices(m, today))}) for m in provider.models]
        blocks.append(compact(head)[:-1] + ',"models":[\n' + ",\n".join(models) + "]}")
    source = f"genai-prices {metadata.version('genai-prices')} (https://github.com/pydantic/genai-prices, MIT)"
    opening = compact({"source": source, "date": today.isoformat()})[:-1]
    text = opening + ',"providers":[\n' + ",\n".join(blocks) + "]}\n"
    Path(__file__).with_name("prices.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
