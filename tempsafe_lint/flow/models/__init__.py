"""What calls do, one file a subject. Models reach the language only through `Machine`."""
