"""Asking a model over HTTP."""

import asyncio
import contextlib
import ipaddress
import os
import time

import httpx
import msgspec

from stemma.core.job import Job
from stemma.core.settings import ModelSettings
from stemma.core.text import one_line
from stemma.synthesis.models import retries
from stemma.synthesis.models.interface import ModelError, Prompt, Reply
from stemma.synthesis.models.protocols import APIS

_POLL_SECONDS = 0.05
_CONNECT_SECONDS = 10
_CHECK_SETTINGS = "Check `provider`, `name` and `url` under [model] in your own settings."


class HttpModel:
    def __init__(self, settings: ModelSettings) -> None:
        self._api = api = APIS[settings.provider]
        self._name = settings.name
        self._url = _endpoint(settings.url or api.default_url, api.path)
        self._key = os.environ.get(api.key_variable, "").strip()
        self._is_local = _is_loopback(self._url.host)
        origin = f"{self._url.scheme}://{self._url.netloc.decode()}"
        self.destination = f"{self._name} at {origin} ({api.title})"
        if api.is_hosted and origin == api.default_url and not self._key:
            raise ModelError(f"{api.title} needs a key.", fix=f"Set {api.key_variable}.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError(f"{api.key_variable} does not hold a key.", fix="Set it again.")
        if self._key and self._url.scheme == "http" and not self._is_local:
            raise ModelError(
                f"{api.key_variable} would cross the network to {origin} unencrypted.",
                fix="Use an https address, or unset the variable.",
            )

    def ask(self, prompt: Prompt, job: Job, seconds: float) -> Reply:
        return asyncio.run(self._ask_within(prompt, job, time.monotonic() + seconds))

    async def _ask_within(self, prompt: Prompt, job: Job, deadline: float) -> Reply:
        """Giving up closes the connection, which stops a local model too."""
        job.checkpoint()
        task = asyncio.create_task(self._ask(prompt, deadline))
        while not (await asyncio.wait([task], timeout=_POLL_SECONDS))[0]:
            job.checkpoint()
            if time.monotonic() >= deadline:
                raise self._error("did not answer in time", "Raise the budget.")
        return task.result()

    async def _ask(self, prompt: Prompt, deadline: float) -> Reply:
        request = self._api.request(self._name, prompt)
        # Redirects are not followed, and no proxy sees a local address: code goes only there.
        async with httpx.AsyncClient(
            headers=self._api.headers(self._key),
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            trust_env=not self._is_local,
        ) as client:
            for attempt in range(retries.ATTEMPTS):
                response: httpx.Response | None
                try:
                    response = await client.post(self._url, json=request)
                except httpx.HTTPError as error:
                    response, failure = None, self._unreachable(error)
                    if self._is_local and isinstance(error, httpx.ConnectError):
                        break
                else:
                    if response.is_success:
                        return self._reply(response)
                    failure = self._refusal(response)
                    if amended := self._api.amended(request, response.text):
                        request = amended
                        continue
                    if not retries.is_passing(response):
                        break
                pause = retries.pause(attempt, response)
                if attempt + 1 == retries.ATTEMPTS or time.monotonic() + pause >= deadline:
                    break
                await asyncio.sleep(pause)
        raise failure

    def _reply(self, response: httpx.Response) -> Reply:
        try:
            return msgspec.convert(tuple(self._api.reply(response.json())), Reply)
        except (ValueError, LookupError, TypeError, AttributeError, msgspec.ValidationError):
            what = f"gave an answer of another API: {self._complaint(response)}"
            raise self._error(what, _CHECK_SETTINGS) from None

    def _refusal(self, response: httpx.Response) -> ModelError:
        status = response.status_code
        if status in (401, 403):
            fix = f"Check {self._api.key_variable}."
        elif status in (402, 429) or status >= 500:
            fix = "Try again later." if retries.is_passing(response) else "Check your account."
        else:
            fix = _CHECK_SETTINGS
        return self._error(f"answered {status}: {self._complaint(response)}", fix)

    def _complaint(self, response: httpx.Response) -> str:
        text = response.text or response.reason_phrase
        with contextlib.suppress(ValueError, LookupError, TypeError):
            error = response.json()["error"]
            text = str(error["message"] if isinstance(error, dict) else error)
        return one_line(text.replace(self._key, "<key>") if self._key else text, 300)

    def _unreachable(self, error: httpx.HTTPError) -> ModelError:
        reason = str(error) or type(error).__name__
        return self._error(f"cannot be reached: {reason}", "Check that it is running there.")

    def _error(self, what: str, fix: str) -> ModelError:
        return ModelError(f"The model {self.destination} {what.rstrip('.')}.", fix)


def _endpoint(base: str, path: str) -> httpx.URL:
    try:
        url = httpx.URL(base)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.userinfo:
        raise ModelError("The model's `url` holds a password.", "Put keys in the environment.")
    if url.scheme not in ("http", "https") or not url.host:
        raise ModelError(f"`{base}` is not an http or https address.", _CHECK_SETTINGS)
    # People give the address of the server, of its API's version, or of the endpoint itself.
    given = url.path.rstrip("/")
    _, version, rest = path.split("/", 2)
    if not given.endswith(rest):
        is_versioned = given.endswith(version) or (bool(given) and rest == "chat/completions")
        given += f"/{rest}" if is_versioned else path
    return url.copy_with(path=given)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
