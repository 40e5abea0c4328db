"""Where the interpreter starts, and in which order it runs an object's methods."""
