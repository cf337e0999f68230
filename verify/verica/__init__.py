"""VERICA as a second opinion. It is the user's own binary; nothing of it is included here."""
