"""Making a `Gadget` of a user's files."""
