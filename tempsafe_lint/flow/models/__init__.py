"""What calls do, one file a subject. Models reach the language only through `Machine`."""

# Importing a subject registers its models.
from tempsafe_lint.flow.models import (  # noqa: F401
    builtin_calls,
    contexts,
    file_system,
    logs,
    path_functions,
    process_state,
    shell,
    streams,
    temp_files,
    testing,
)
