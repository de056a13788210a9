"""Controls that the panels and dialogs share."""
