"""Trains the metaphor interpreter, and builds the sense index that all models share."""
