"""Which model to use, and where it is."""

import os
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from pydantic_ai import ModelSettings, UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider, infer_provider_class

from ...config import AgentConfig, Config
from ...errors import CheckreinError
from ...record import Value
from .keys import OWN_KEY


class ModelError(CheckreinError):
    """The model cannot be used, or gave no usable reply."""


class ModelChoice(Value):
    model: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None

    @classmethod
    def from_environment(cls) -> "ModelChoice":
        return cls(model=os.environ.get("CHECKREIN_MODEL"), base_url=os.environ.get("CHECKREIN_BASE_URL"))

    @classmethod
    def of(cls, agent: AgentConfig | None) -> "ModelChoice":
        return cls(model=agent.model, base_url=agent.base_url, api_key_env=agent.api_key_env) if agent else cls()

    def over(self, default: "ModelChoice") -> "ModelChoice":
        """Fills the gaps from `default`. A model that names its provider inherits no server."""
        if self.base_url or _names_provider(self.model):
            return self.model_copy(update={"model": self.model or default.model})
        return default.model_copy(update=self.model_dump(exclude_none=True))


def permitted(choice: ModelChoice, default: ModelChoice, config: Config) -> ModelChoice:
    """An agent's choice, completed. A project may pick among the models of the run's provider, but not the provider."""
    whole = choice.over(default)
    source = config.project_models.get(choice.model or "")
    if source and _provider(whole) not in (None, _provider(default)):
        raise ModelError(
            f"{source} would send this project to {_provider(whole)}, which you did not choose. "
            f"To allow that, give an agent the model {choice.model} in your own config, or pass it as --model."
        )
    return whole


def connect(choice: ModelChoice) -> Model:
    """Sends nothing yet."""
    if not choice.model:
        raise ModelError(
            "No model is set. Pass --model provider:name, or --model NAME --base-url URL for an OpenAI-compatible "
            "server, or set CHECKREIN_MODEL. `checkrein demo` needs no model."
        )
    if choice.api_key_env and not os.environ.get(choice.api_key_env):
        raise ModelError(f"The key for {choice.model} is missing. Set {choice.api_key_env}.")
    if choice.base_url:
        return _on_server(choice.model, choice.base_url, os.environ.get(choice.api_key_env or OWN_KEY))
    if not _names_provider(choice.model):
        raise ModelError(f"{choice.model!r} names no known provider. Write provider:name, or add --base-url URL.")

    def provider(name: str) -> Provider[Any]:
        if not choice.api_key_env:
            return infer_provider(name)
        keyed: Callable[..., Provider[Any]] = infer_provider_class(name)
        return keyed(api_key=os.environ[choice.api_key_env])

    try:
        return infer_model(choice.model, provider)
    except (UserError, ImportError) as error:
        cause = str(error).partition(" or pass it")[0].partition("\n")[0]
        raise ModelError(f"The model {choice.model} cannot be used: {cause}") from None


def _on_server(name: str, url: str, key: str | None) -> Model:
    from openai import omit
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    if not _is_address(url):
        raise ModelError(f"{url!r} is no server address. Write it whole, such as http://localhost:11434/v1.")
    # Left to itself, the SDK would send this server the OpenAI credentials in the environment.
    ambient = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
    names = [*ambient, "OpenAI-Organization", "OpenAI-Project"]
    headers: dict[str, Any] = {name: omit for name in names if name.lower() != "authorization"}
    key = key or "none"
    return OpenAIChatModel(
        name,
        provider=OpenAIProvider(base_url=url, api_key=key),
        # A gateway may serve what OpenAI's own endpoint refuses, so that is for the server to say.
        profile=OpenAIModelProfile(openai_chat_function_tools_require_reasoning_off=False),
        settings=ModelSettings(extra_headers={**headers, "Authorization": f"Bearer {key}"}),
    )


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False


def _provider(choice: ModelChoice) -> str | None:
    return (choice.model or "").partition(":")[0] if _names_provider(choice.model) and not choice.base_url else None


def _names_provider(model: str | None) -> bool:
    prefix, colon, _ = (model or "").partition(":")
    try:
        return bool(colon and infer_provider_class(prefix))
    except ValueError:
        return False
    except ImportError:
        return True
