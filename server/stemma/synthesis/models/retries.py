"""Which failures are worth another try, and after how long."""

import contextlib
import random
import time
from email.utils import parsedate_to_datetime

import httpx

ATTEMPTS = 4

_FIRST_PAUSE = 0.5
# These come as rate limits too, but waiting does not end them.
_OUT_OF_MONEY = ("insufficient_quota", "credit_balance", "spend_limit")


def is_passing(response: httpx.Response) -> bool:
    if (advice := response.headers.get("x-should-retry")) in ("true", "false"):
        return bool(advice == "true")
    if response.status_code == 429:
        return not any(word in response.text for word in _OUT_OF_MONEY)
    return response.status_code in (408, 409) or response.status_code >= 500


def pause(attempt: int, response: httpx.Response | None) -> float:
    """What the server asks for, or else a time that doubles with each attempt."""
    headers = response.headers if response else httpx.Headers()
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with contextlib.suppress(KeyError, ValueError):
            if (seconds := float(headers[name]) * unit) >= 0:
                return seconds
    with contextlib.suppress(KeyError, ValueError):
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    return _FIRST_PAUSE * 2.0**attempt * random.uniform(0.75, 1)
