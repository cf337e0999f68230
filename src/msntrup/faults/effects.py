# SPDX-License-Identifier: Apache-2.0
"""What a fault can do."""

from enum import StrEnum


class Effect(StrEnum):
    """A fault counts under the first of these that applies to it."""

    DETECTED = "detected"
    ACCEPTED = "bad ciphertext accepted"
    STRAY = "stray output"
    SHORT_WIPE = "wipe cut short"
    SKIPPED = "work skipped"
    UNMASKED = "masks switched off"
    RETRIED = "extra retry"
    HANG = "hang"
    WRONG = "wrong output"
    LATE = "late"
    HARMLESS = "harmless"


DANGEROUS = (Effect.ACCEPTED, Effect.STRAY, Effect.SHORT_WIPE, Effect.SKIPPED, Effect.UNMASKED)
SILENT = (*DANGEROUS, Effect.RETRIED, Effect.HANG, Effect.WRONG, Effect.LATE)
