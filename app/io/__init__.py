"""Reading tables, saving projects and exporting results."""
