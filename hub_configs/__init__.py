"""The bundled models: a folder each, with its config, recipe and weights."""
