"""Readers of trace files. `opening.open_traces` picks one."""
