"""The proof by composition behind `msntrup prove`. docs/security.md gives the argument."""
