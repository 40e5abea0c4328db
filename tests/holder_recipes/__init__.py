"""How to make each holder hold a file: what to put in its folder, and what to call it with."""

from tests.holder_recipes import data, media, models, standard, stores
from tests.holder_recipes.registry import recipe_for

__all__ = ["data", "media", "models", "recipe_for", "standard", "stores"]
