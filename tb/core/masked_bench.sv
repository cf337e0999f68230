// A small masked toy core with its random bits, which are too many to make in Python.
module masked_bench;

  localparam int Order = 1, P = 29, RqTaps = 2, RqRows = 4, R3Lanes = 8, HashWidth = 32;
  localparam int ReducerSharing = 1;
  localparam int RandomBits = msntrup_core_pkg::core_random_bits(
      Order, P, RqTaps, RqRows, R3Lanes, HashWidth, ReducerSharing
  );

  /*verilator public_flat_rw_on*/
  logic clk_i, rst_ni, zeroize_i, zeroize_done_o;
  logic sk_valid_i, pk_valid_i, ct_valid_i, ss_valid_o;
  logic sk_ready_o, pk_ready_o, ct_ready_o, ss_ready_i;
  logic [8*Order+7:0] sk_data_i, ss_data_o;
  logic [7:0] pk_data_i, ct_data_i;
  logic [3:0] phase_o;
  logic [31:0] wipe_cycles_o;
  /*verilator public_off*/

  logic [RandomBits/32:0][31:0] random_q;
  always_ff @(posedge clk_i) begin
    for (int i = 0; i <= RandomBits / 32; i++) random_q[i] <= $urandom;
  end

  msntrup_core #(
      .Order         (Order),
      .P             (P),
      .RqTaps        (RqTaps),
      .RqRows        (RqRows),
      .R3Lanes       (R3Lanes),
      .HashWidth     (HashWidth),
      .ReducerSharing(ReducerSharing)
  ) u_dut (
      .rnd_i(RandomBits'(random_q)),
      .*
  );

  assign wipe_cycles_o = u_dut.WipeCycles;

endmodule
