"""The one analysis: it interprets code abstractly and records what happens. It knows no rule."""
