"""The ports that each protocol fixes, so that a description need not list them."""


def _stream(name: str, role: str, inward: bool) -> dict[str, str]:
    forward, back = "io" if inward else "oi"
    return {
        f"{name}_valid_{forward}": "control",
        f"{name}_ready_{back}": "control",
        f"{name}_data_{forward}": role,
    }


# An unmasked design has no such port.
RANDOM_PORT = "rnd_i"

_COMMON = {
    "clk_i": "clock",
    "rst_ni": "reset",
    "zeroize_i": "control",
    "zeroize_done_o": "control",
    RANDOM_PORT: "random",
}

_AXI_SIGNALS = (
    *(f"{channel}{flag}" for channel in ("aw", "w", "b", "ar", "r") for flag in ("valid", "ready")),
    *("awaddr", "wdata", "wstrb", "bresp", "araddr", "rdata", "rresp"),
)

PROTOCOL_PORTS: dict[str, dict[str, str]] = {
    "pipeline": {},
    "kem": {
        **_COMMON,
        **_stream("sk", "share", inward=True),
        **_stream("pk", "public", inward=True),
        **_stream("ct", "public", inward=True),
        **_stream("ss", "share", inward=False),
        "phase_o": "control",
    },
    "hash": {
        **_COMMON,
        **_stream("msg", "share", inward=True),
        "msg_end_i": "control",
        **_stream("digest", "share", inward=False),
    },
    # No role fits a bus that carries one share after another, so the proof refuses this protocol.
    "axi": {
        "clk_i": "clock",
        "rst_ni": "reset",
        **dict.fromkeys(("zeroize_i", "irq_o", "phase_o"), "control"),
        **{f"s_axi_{name}": "control" for name in _AXI_SIGNALS},
        **_stream("entropy", "control", inward=True),
        **_stream("sideload_key", "share", inward=True),
        **_stream("sideload_secret", "share", inward=False),
    },
}
