"""A fit in words and numbers, for the window, the command line and the exports."""
