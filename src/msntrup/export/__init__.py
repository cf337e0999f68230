"""Self-contained folders of sources, for use outside this package."""
