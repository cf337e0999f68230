# SPDX-License-Identifier: Apache-2.0
"""What a probe on a net sees. The exact checker and the probe test mean the same by it."""

from enum import StrEnum


class Model(StrEnum):
    STANDARD = "standard"
    GLITCH = "glitch"
    TRANSITION = "transition"
