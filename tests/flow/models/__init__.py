"""What the analysis takes calls to do."""
