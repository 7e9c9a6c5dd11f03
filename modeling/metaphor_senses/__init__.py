"""The metaphor interpreter: senses and paraphrases."""
