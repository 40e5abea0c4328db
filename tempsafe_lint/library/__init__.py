"""What other libraries do with files. Tables only: a new library is a new row."""
