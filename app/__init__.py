"""Everything that meets a person or a file."""

VERSION = "0.1.0"
