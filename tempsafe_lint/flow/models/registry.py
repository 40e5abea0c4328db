"""The models, by the dotted name of the call that each describes."""

from __future__ import annotations

from collections.abc import Callable

from tempsafe_lint.flow.core.machine import Machine
from tempsafe_lint.flow.domain.arguments import Arguments
from tempsafe_lint.flow.domain.values import Value

Model = Callable[[Machine, Arguments], Value | None]
"""Gives a call's result, or None where it must be treated as unknown after all."""
MODELS: dict[str, Model] = {}


def models(*dotted_names: str) -> Callable[[Model], Model]:
    """Register the decorated function as the model of these calls."""

    def register(model: Model) -> Model:
        MODELS.update(dict.fromkeys(dotted_names, model))
        return model

    return register
