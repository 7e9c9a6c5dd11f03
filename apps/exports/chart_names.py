"""What `--chart` may name. It stands apart so that the commands' help imports nothing slow."""

CHARTS = ("groups", "trend", "lemmas", "domains", "keyness", "mappings", "kinds", "key-domains", "key-mappings")
