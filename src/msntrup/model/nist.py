"""The NIST known answers, regenerated from their seeds."""

from collections.abc import Iterator

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from msntrup.model.kem import Case, encaps, keygen
from msntrup.params import ParamSet

_KEY_BYTES = 32
_BLOCK_BYTES = 16
_SEED_BYTES = _KEY_BYTES + _BLOCK_BYTES


class NistGenerator:
    """CTR_DRBG with AES-256 and no derivation function (SP 800-90A), as NIST's tests use it."""

    def __init__(self, seed: bytes) -> None:
        self._state = bytes(_SEED_BYTES)
        self._state = bytes(a ^ b for a, b in zip(self._stream(_SEED_BYTES), seed, strict=True))

    def __call__(self, count: int) -> bytes:
        stream = self._stream(count + -count % _BLOCK_BYTES + _SEED_BYTES)
        self._state = stream[-_SEED_BYTES:]
        return stream[:count]

    def _stream(self, count: int) -> bytes:
        key, counter = self._state[:_KEY_BYTES], self._state[_KEY_BYTES:]
        cipher = Cipher(algorithms.AES(key), modes.CTR(counter)).encryptor()
        return cipher.update(bytes(_BLOCK_BYTES + count))[_BLOCK_BYTES:]


def known_answers(params: ParamSet, count: int) -> Iterator[Case]:
    """The first records of the set's known-answer file."""
    seeds = NistGenerator(bytes(range(_SEED_BYTES)))
    for index in range(count):
        random = NistGenerator(seeds(_SEED_BYTES))
        public_key, secret_key = keygen(params, random)
        yield Case(f"known answer {index}", secret_key, *encaps(params, public_key, random))
