"""Everything that meets a person or a file."""
