"""What the analysis computes with: values, states, events and path algebra. It runs no code."""
