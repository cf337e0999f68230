# SPDX-License-Identifier: Apache-2.0
"""The attacker's side of a key recovery. It is given profiles and a victim's power, and no more."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from msntrup.model.ring import Poly
from msntrup.tvla.attack.decoder import Decoder
from msntrup.tvla.attack.device import Power
from msntrup.tvla.attack.profile import Profile
from msntrup.tvla.attack.triples import Triples
from msntrup.tvla.stats.kernel import Floats

BROKEN = 0.05  # a key counts as found with a smaller part of its coefficients wrong
MAX_ESTIMATE = 10**10

_ESTIMATE_STEPS = 4  # bisections of a factor of eight
_ESTIMATE_COEFFICIENTS = 600  # one short key is too much a matter of luck, so it takes several


class KeySearch:
    """The traces take the profiles' ciphertexts in turn.

    `complete` gives the secret if the public key confirms it near a guess, which ends the search.
    """

    def __init__(
        self,
        profiles: Sequence[Profile],
        triples: Triples,
        p: int,
        complete: Callable[[Poly, Floats], Poly | None] | None = None,
    ) -> None:
        self.profiles, self.traces, self._complete = profiles, 0, complete
        self.templates = [template for profile in profiles for template in profile.templates]
        self._triples, self._p = triples, p
        self._confirmed: Poly | None = None
        self._decoder = Decoder(self.templates, triples, p) if self.templates else None
        self._sums = [
            np.zeros(sum(each.baseline.size for each in profile.templates)) for profile in profiles
        ]

    def add(self, power: Power) -> None:
        turn = len(self.profiles)
        for at, (profile, sums) in enumerate(zip(self.profiles, self._sums, strict=True)):
            if (own := power[:, (at - self.traces) % turn :: turn]).shape[1]:
                sums += profile.measure(own)
        self.traces += power.shape[1]

    def guess(self) -> Poly:
        """Without a template or a trace, the likeliest value of every coefficient."""
        if not self._decoder or not self.traces:
            return np.full(self._p, self._triples.prior.argmax() - 1)
        if self._confirmed is not None:
            return self._confirmed
        turn = len(self.profiles)
        counts = (max(1, len(range(at, self.traces, turn))) for at in range(turn))
        means = [sums / count for sums, count in zip(self._sums, counts, strict=True)]
        guess, certainty = self._decoder.decode(np.concatenate(means), self.traces / turn)
        if self._complete:
            self._confirmed = self._complete(guess, certainty)
        return guess if self._confirmed is None else self._confirmed

    def information(self) -> dict[str, float]:
        """The signal-to-noise ratio of one trace, summed over each phase; the largest first."""
        sums = defaultdict[str, float](float)
        for template in self.templates:
            sums[template.where.phase] += template.information / len(self.profiles)
        return dict(sorted(sums.items(), key=lambda each: -each[1]))

    def estimate(self, rng: np.random.Generator) -> int | None:
        """The traces that would find a random key if the templates were exact, or None."""
        if not (decoder := self._decoder):
            return None
        trials = []
        for _ in range(math.ceil(_ESTIMATE_COEFFICIENTS / self._p)):
            secret = rng.choice(3, self._p, p=self._triples.prior) - 1
            expected = decoder.expected(secret)
            trials.append((secret, expected, rng.standard_normal(len(expected))))

        def suffices(traces: float) -> bool:
            each = traces / len(self.profiles)
            wrong = [
                np.count_nonzero(decoder.decode(mean + errors / math.sqrt(each), each)[0] != key)
                for key, mean, errors in trials
            ]
            return bool(np.median(wrong) < BROKEN * self._p)

        # A coefficient cannot be read at a signal-to-noise ratio of one.
        low = self._p / sum(self.information().values())
        while low <= MAX_ESTIMATE and not suffices(8 * low):
            low *= 8
        if low > MAX_ESTIMATE:
            return None
        high = 8 * low
        for _ in range(_ESTIMATE_STEPS):
            middle = math.sqrt(low * high)
            low, high = (low, middle) if suffices(middle) else (middle, high)
        return math.ceil(float(f"{high:.2g}"))
