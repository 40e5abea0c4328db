"""A file that needs analysis could not be analysed.

The message names the cause: a syntax error or Python 2 code, bytes that do not decode, a file that
cannot be read, or size or nesting past the stated limits. Other files are still checked. A file in
which no rule could fire is not parsed, so its syntax errors are not reported.

## Bad

```python
import tempfile

print "working in", tempfile.gettempdir()
```

## Good

```python
import tempfile

print("working in", tempfile.gettempdir())
```

## Fix

None. Mend the file, or leave it out with the `extend-exclude` setting.
"""
