"""Training recipes for the three models, and their export to the Hub."""
