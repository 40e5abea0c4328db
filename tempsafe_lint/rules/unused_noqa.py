"""A `TMP` code in a `# noqa` comment silences nothing.

It misleads a reader, and would hide a new finding. This rule is off until `--report-unused-noqa` or
the setting of that name turns it on, or it is selected by its full code. It reads
`# tempsafe-lint: noqa` comments too, and leaves a bare `# noqa` and other tools' codes alone.

A code is not called unused if its rule is off for the file, if it silences a finding of `--strict`,
if the file has a TMP001, or if the analysis of its function or class was cut short.

## Bad

```python
import tempfile

with tempfile.TemporaryDirectory() as folder:  # noqa: E501, TMP402
    print(folder)
```

## Good

```python
import tempfile

with tempfile.TemporaryDirectory() as folder:  # noqa: E501
    print(folder)
```

## Fix

Safe. It removes the unused codes, and the `noqa` with the last of them. The rest of the comment
stays.

## Severity

`note`.
"""
