"""What the scripts that measure tempsafe-lint on real code have in common."""
