"""A masked Streamlined NTRU Prime core, and the tools that check it."""
