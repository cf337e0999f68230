# SPDX-License-Identifier: Apache-2.0
"""Key generation and encapsulation on the simulated masked KEM, each beside the model's result."""

from collections import Counter
from collections.abc import Iterator, Sequence
from io import BytesIO

import numpy as np

from msntrup import model
from msntrup.design import Design
from msntrup.model import masked_kem
from msntrup.model.kem import RandomBytes, random_short
from msntrup.params import HASH_BYTES
from msntrup.sim.kem import ENCAPS, KEYGEN, Result, kept, require_kem
from msntrup.sim.simulation import Simulation


class MaskedKem:
    """Drives `core`, a simulation of `design` that has been reset.

    Each method's `random` is the entropy. With `replay` it is called as the reference
    implementation would call it, and the entropy is chosen to give the same polynomials.
    """

    def __init__(self, design: Design, core: Simulation, replay: bool = False) -> None:
        self._design, self._core, self._params = design, core, require_kem(design)
        self._replay, self._blinds = replay, np.random.default_rng(0).bytes

    def keys(self, sources: Sequence[RandomBytes]) -> Iterator[Result]:
        """A key from each source. The design is wiped before each, and holds it as it is given."""
        for random in sources:
            self._core.zeroize()
            yield self.key(random)

    def key(self, random: RandomBytes) -> Result:
        """Generate a key in a design that has none, and export it."""
        params, drawn = self._params, bytearray()
        if self._replay:
            random = BytesIO(masked_kem.replay_keygen(params, random, self._blinds)).read
        key = masked_kem.keygen(params, kept(random, drawn))
        operation = self._design.require_handshake().operations[KEYGEN].repeated(key.attempts)
        split = operation.inputs[0].length
        made = self._core.perform(
            operation, attempt=bytes(drawn[:split]), rest=bytes(drawn[split:])
        )
        exported = self._core.perform("export")
        public, secret = made.outputs["pk"], exported.outputs["key"]
        return Result(
            {"pk": public[:-HASH_BYTES], "sk": model.join_secret_key(params, secret, public)},
            {"pk": key.public, "sk": key.secret},
            dict(Counter(made.phases) + Counter(exported.phases)),
        )

    def encaps(self, public_key: bytes, random: RandomBytes) -> Result:
        params, drawn = self._params, bytearray()
        if self._replay:
            random = BytesIO(masked_kem.entropy_for_short(random_short(params, random))).read
        ct, ss = model.encaps(params, public_key, kept(random, drawn), masked_kem.short)
        run = self._core.perform(ENCAPS, entropy=bytes(drawn), peer_pk=public_key)
        return Result(run.outputs, {"ct": ct, "ss": ss}, run.phases)
