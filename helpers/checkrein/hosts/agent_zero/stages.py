"""Gives an agent the profile and the model of its stage, and gives the chat its own back."""

from typing import Any

from initialize import initialize_agent
from plugins._model_config.helpers import model_config

from ...errors import CheckreinError
from .contexts import BEFORE_STAGES, switched_on

MODEL = "chat_model_override"


def assume(agent: Any, profile: str | None, preset: str | None) -> None:
    """None stands for the chat's own. `context.config` keeps the chat's profile, and so its settings."""
    context = agent.context
    if not (profile or preset):
        restore(context)
        return
    if preset and not model_config.get_preset_by_name(preset):
        names = ", ".join(known["name"] for known in model_config.get_presets())
        raise CheckreinError(f"Agent Zero has no model preset {preset!r}. Add it, or name one of: {names}.")
    own = context.data.setdefault(BEFORE_STAGES, {"profile": agent.config.profile, "model": context.get_data(MODEL)})
    _switch(agent, profile or own["profile"])
    own["model"] = own_model(context)
    own["stage_model"] = context.data[MODEL] = {"preset_name": preset} if preset else own["model"]
    if not switched_on(agent):
        restore(context)
        raise CheckreinError(f"Checkrein is switched off for the profile {profile!r}. Switch it on, or use another.")


def restore(context: Any) -> None:
    model = own_model(context)
    if own := context.data.pop(BEFORE_STAGES, None):
        _switch(context.agent0, own["profile"])
        context.config = context.agent0.config  # a chat that was saved during a stage is loaded with its profile
        context.set_data(MODEL, model)


def own_model(context: Any) -> Any:
    """The one that a stage replaced, unless the user has picked another since."""
    own, present = context.get_data(BEFORE_STAGES), context.get_data(MODEL)
    return own["model"] if own and own.get("stage_model", present) == present else present


def _switch(agent: Any, profile: str) -> None:
    if agent.config.profile != profile:
        agent.config = initialize_agent(override_settings={"agent_profile": profile})
