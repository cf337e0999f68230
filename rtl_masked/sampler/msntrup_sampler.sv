// SPDX-License-Identifier: Apache-2.0
// The masked fixed-weight sampler on its own. docs/masked-kem.md has the method and its bias.
//
// Function:  takes P words of entropy in shares, and gives the coefficients 0, P-1, ..., 1 of a
//            short polynomial in shares, as {minus, plus}. Reset or zeroize_i starts a wipe.
// Latency:   fixed. The entropy may stall, and the coefficients may not.
// Random:    RandomBits fresh bits in every cycle, also during reset and wipe.
// Security:  probing with glitches and transitions at order Order.
module msntrup_sampler
  import msntrup_pkg::*;
  import msntrup_sampler_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int P          = 761,
    localparam int RandomBits = sampler_bits(P) * msntrup_gadget_pkg::pairs(Order)
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic                  zeroize_i,
    output logic                  zeroize_done_o,
    input  logic [RandomBits-1:0] rnd_i,

    input  logic                            entropy_valid_i,
    output logic                            entropy_ready_o,
    input  logic [Order:0][EntropyBits-1:0] entropy_data_i,

    output logic                trit_valid_o,
    output logic [Order:0][1:0] trit_data_o
);

  if (Order < 1 || ParamSets[set_index(P)].p != P) begin : gen_illegal
    $fatal(1, "msntrup_sampler: Order must be 1 or more, and P that of a parameter set");
  end

  localparam int WipeCycles = P + 64;

  wipe_t wipe;
  msntrup_wipe_control #(.Cycles(WipeCycles)) u_wipe (.clk_i, .rst_ni, .zeroize_i, .wipe_o(wipe));

  logic takes, last, start_q, busy, used_q, valid, unused_valid;
  logic [Order:0][1:0] trit;
  logic [index_bits(P)-1:0] taken_q, unused_index;
  logic [Order:0][CoeffBits-1:0] unused_value;

  assign entropy_ready_o = !wipe.active && !busy;
  assign zeroize_done_o = !wipe.active && !used_q;
  assign trit_valid_o = !wipe.active && valid;
  assign trit_data_o = trit_valid_o ? trit : '0;
  assign takes = entropy_ready_o && entropy_valid_i;
  assign last = takes && taken_q == $bits(taken_q)'(P - 1);

  always_ff @(posedge clk_i) begin
    start_q <= last && !zeroize_i;
    used_q  <= !wipe.active && (used_q || takes);
    if (wipe.active || last) taken_q <= '0;
    else if (takes) taken_q <= taken_q + 1'b1;
  end

  msntrup_sampler_unit #(.Order(Order), .P(P)) u_unit (
      .clk_i,
      .wipe_i       (wipe),
      .rnd_i,
      .write_i      (takes),
      .windex_i     (taken_q),
      .word_i       (entropy_data_i),
      .op_i         (SampleShort),
      .start_i      (start_q),
      .busy_o       (busy),
      .index_o      (unused_index),
      .trit_valid_o (valid),
      .trit_o       (trit),
      .value_valid_o(unused_valid),
      .value_o      (unused_value)
  );

endmodule
