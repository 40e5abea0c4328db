"""The edits that repair findings, and the loop that applies them."""
