"""The machine, and what happens to resources in it. It knows no syntax and no library call."""
