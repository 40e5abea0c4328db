"""Judge whether a fix broke a file's syntax, without asking the fixer's own guard."""

import warnings

import libcst


def _compile(data):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        compile(data, "<source>", "exec", dont_inherit=True)


def _error(parse, data):
    try:
        parse(data)
    except (SyntaxError, ValueError, libcst.ParserSyntaxError, libcst.CSTValidationError) as error:
        return str(error)
    return ""


def syntax_damage(before, after):
    """The error in the bytes `after` a fix, or "". LibCST judges what this Python cannot read."""
    for parse in (_compile, libcst.parse_module):
        if not _error(parse, before):
            return _error(parse, after)
    return ""
