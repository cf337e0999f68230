"""The t-test of captured traces: groups, windows, preparation and shards."""
