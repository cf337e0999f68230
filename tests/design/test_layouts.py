# SPDX-License-Identifier: Apache-2.0
"""One pipeline with a spare share and each layout of a sharing, through every tool."""

import pytest

SOURCE = """
module laid_out (
    input logic clk, input logic [5:0] rnd,
    input logic [1:0][2:0] a,      // bit-major
    input logic b[3][1:0],         // an array, rising and falling
    output logic [2:0] z[2]);      // a bit-major array
  logic [2:0][1:0] a_shares, b_shares, z_shares;
  for (genvar s = 0; s < 3; s++) for (genvar i = 0; i < 2; i++) begin
    assign {a_shares[s][i], b_shares[s][i]} = {a[i][s], b[s][i]};
    assign z[i][s] = z_shares[s][i];
  end
  msntrup_hpc2 #(.Order(2), .Width(2)) u_and (
      .clk_i(clk), .a_i(a_shares), .b_i(b_shares), .rnd_i(rnd), .z_o(z_shares));
endmodule
"""
DESCRIPTION = """
version = 1
top = "laid_out"
sources = ["laid_out.sv"]
order = 1
shares = "order + 2"
layout = "bit-major"
reference = "laid_out.py:product"
ports.clk = "clock"
ports.rnd = { role = "random", cycle = 0 }
ports.a = { role = "share", cycle = 1 }
ports.b = { role = "share", cycle = 0, layout = "share-major" }
ports.z = { role = "share", cycle = 2 }
"""
# Each command's options, and what it says of the wrong layout.
CHECKS = {
    "verify": ((), "insecure (exact)"),
    "prove": (("--target", "generic"), "rule separation"),
    "tvla simulate": (("--target", "generic", "--traces", 2048, "--seed", 1), "MISMATCH"),
}


@pytest.fixture
def described(tmp_path):
    def write(old="", new=""):
        (tmp_path / "laid_out.sv").write_text(SOURCE)
        (tmp_path / "laid_out.py").write_text("def product(a, b):\n    return a & b\n")
        (tmp_path / "laid_out.toml").write_text(DESCRIPTION.replace(old, new))
        return tmp_path / "laid_out.toml"

    return write


@pytest.mark.parametrize("command", CHECKS)
def test_only_the_right_layout_passes(msntrup, described, tmp_path, command):
    options, finding = CHECKS[command]
    words = (*options, "--out", tmp_path / "out")
    ran = msntrup(*command.split(), described(), *words)
    assert ran.status == 0, ran.out + ran.err
    wrong = described(', layout = "share-major"', "")
    ran = msntrup(*command.split(), wrong, *words)
    assert (ran.status, finding in ran.out) == (1, True), ran.out + ran.err


@pytest.mark.signoff
def test_the_harness(msntrup, described, tmp_path):
    words = (described(), "--out", tmp_path / "out")
    assert msntrup("tvla", "stimuli", *words, "--traces", 40).status == 0
    ran = msntrup("tvla", "harness", *words, "--simulate", tmp_path / "out/stimuli.npz", "--json")
    assert ran.json["verdict"] == "match"
