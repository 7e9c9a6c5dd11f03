"""The command line and what it reads and writes. Importing this package never imports torch."""
