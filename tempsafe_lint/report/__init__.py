"""The output formats. Each has a module of its name, with a function `render`."""

FORMATS = ("full", "concise", "json", "github", "gitlab", "sarif")
TEXT_FORMATS = FORMATS[:2]
