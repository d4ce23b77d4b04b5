"""OpenAI, Anthropic and OpenAI-compatible servers, through pydantic-ai.

Requests go straight to its models. Its `Agent` is what retries, prints a banner and looks for new versions.
"""

import logging
import os
import threading
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from nightschool.language.llm import MAX_REPLY_TOKENS, Prompt, Reply
from nightschool.model.errors import ModelUnavailable, needs

if TYPE_CHECKING:
    from pydantic_ai.models import Model

T = TypeVar("T")

TIMEOUT_SECONDS = 180.0  # A local model on a CPU needs minutes for a full batch.
_CHECK_SECONDS = 10
_NO_LISTING = (403, 404, 405, 501)  # The server is up, but does not list its models to this key.
_KEYS = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY", "ollama": None}
_OLLAMA_URL = "http://127.0.0.1:11434/v1"
_THREAD = "nightschool-llm"
_TALKATIVE = ("anthropic", "openai", "httpx", "httpcore")  # They log addresses, and whole prompts at debug.


class HostedModel:
    """Named as `provider:name`, as `https://host/v1#name`, or by a bare name with a `url`."""

    def __init__(self, spec: str, url: str | None) -> None:
        if spec.startswith(("http://", "https://")):
            url, _, spec = spec.partition("#")
        provider, _, name = spec.partition(":")
        if provider not in _KEYS:
            provider, name = "openai" if url else "", spec  # A server's own names hold colons: `qwen3:8b`.
        self._provider, self._url, self._model = provider, url, name
        self.name = spec

    def check(self) -> None:
        """Listing the models is free, and tests the address and the key."""
        try:
            self._run(lambda client, _: client.models.list(timeout=_CHECK_SECONDS))
        except Exception as error:
            if getattr(error, "status_code", None) not in _NO_LISTING:
                raise

    def complete(self, prompt: Prompt) -> Reply:
        return self._run(lambda _, model: _request(model, prompt))

    def _run(self, call: Callable[[Any, "Model"], Awaitable[T]]) -> T:
        """On a thread of its own, since the caller's may be running an event loop."""
        from anyio.from_thread import start_blocking_portal

        with needs("anthropic" if self._provider == "anthropic" else "openai", ModelUnavailable):
            client, model = self._open()

        async def run() -> T:
            async with client:
                return await call(client, model)

        for name in list(logging.root.manager.loggerDict):
            if name.startswith(_TALKATIVE):
                logging.getLogger(name).addFilter(_is_not_ours)
        with start_blocking_portal(name=_THREAD) as portal:
            return portal.call(run)

    def _open(self) -> tuple[Any, "Model"]:
        if not (self._provider and self._model):
            raise ModelUnavailable("name the language model as openai:NAME, anthropic:NAME, ollama:NAME or URL#NAME")
        options: dict[str, Any] = {"api_key": self._key(), "max_retries": 0, "timeout": TIMEOUT_SECONDS}
        if self._provider == "anthropic":
            from anthropic import AsyncAnthropic
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            anthropic = AsyncAnthropic(base_url=self._url, **options)
            return anthropic, AnthropicModel(self._model, provider=AnthropicProvider(anthropic_client=anthropic))

        from openai import AsyncOpenAI
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.ollama import OllamaProvider
        from pydantic_ai.providers.openai import OpenAIProvider

        provider, default = (OllamaProvider, _OLLAMA_URL) if self._provider == "ollama" else (OpenAIProvider, None)
        openai = AsyncOpenAI(base_url=self._url or default, **options)
        return openai, OpenAIChatModel(self._model, provider=provider(openai_client=openai))

    def _key(self) -> str:
        """A provider's key is never sent to an address that a setting names."""
        variable = None if self._url else _KEYS[self._provider]
        key = os.environ.get("NIGHTSCHOOL_LLM_KEY") or (os.environ.get(variable) if variable else "none")
        if not key:
            raise ModelUnavailable(f"the language model needs a key: set {variable}")
        return key


async def _request(model: "Model", prompt: Prompt) -> Reply:
    from pydantic_ai.direct import model_request
    from pydantic_ai.messages import ModelRequest
    from pydantic_ai.models import ModelRequestParameters
    from pydantic_ai.output import OutputObjectDefinition

    response = await model_request(
        model,
        [ModelRequest.user_text_prompt(prompt.text, instructions=prompt.instructions)],
        model_settings={"max_tokens": MAX_REPLY_TOKENS, "timeout": TIMEOUT_SECONDS},
        model_request_parameters=ModelRequestParameters(
            output_mode="native" if model.profile.get("supports_json_schema_output") else "prompted",
            output_object=OutputObjectDefinition(prompt.schema, name="lessons", strict=True),
        ),
        instrument=False,  # A host that traces its own agents would otherwise export these prompts too.
    )
    return Reply(response.text or "", response.usage.total_tokens)


def _is_not_ours(record: logging.LogRecord) -> bool:
    """The host's own use of the same libraries is logged as before."""
    return threading.current_thread().name != _THREAD
