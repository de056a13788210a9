"""The window, the command line and the handling of files."""

VERSION = "0.1.0"
