"""What the window shows, and the background work that keeps it up to date."""
