"""From text to findings: run the rules, silence what is silenced, fix, and write."""
