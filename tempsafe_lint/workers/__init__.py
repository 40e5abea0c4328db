"""The analysis runs in child processes: for speed, and so that a crash costs one file."""
