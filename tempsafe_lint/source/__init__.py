"""From bytes to the few LibCST trees that matter, and from their nodes back to positions."""
