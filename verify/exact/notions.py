# SPDX-License-Identifier: Apache-2.0
"""What can be asked, and what can be answered."""

from enum import StrEnum

from msntrup.netlists.probing_model import Model as Model


class Notion(StrEnum):
    PROBING = "probing"
    NI = "ni"
    SNI = "sni"
    PINI = "pini"

    @property
    def label(self) -> str:
        return "probing security" if self is Notion.PROBING else self.name


class Verdict(StrEnum):
    SECURE = "secure"
    INSECURE = "insecure"
    INCONCLUSIVE = "inconclusive"
