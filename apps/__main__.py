"""`python -m tropes_apps`, which is how `torchrun` and `accelerate launch` start the command."""

from tropes_apps.cli import main

main()
