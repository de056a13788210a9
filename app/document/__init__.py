"""A table, the roles of its columns, and the project that holds both."""
