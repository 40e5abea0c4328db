"""The files around the checked one. They are only read: nothing is imported or run."""
