"""Tables in, projects kept, results out. No Qt."""
