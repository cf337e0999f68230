"""The measured figures of the docs, beside the published ones."""
