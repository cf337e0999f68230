// SPDX-License-Identifier: Apache-2.0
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
  bit upset_i;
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

  // With upset_i, registers flip between two clock edges, so that one run breaks every rule.
  import msntrup_schedule_pkg::*;

  function automatic bit at(step_e step, int count);
    return upset_i && u_dut.step == step && u_dut.count == count;
  endfunction

  always @(negedge clk_i) begin
    if (at(StepLoadSecret, 3)) u_dut.u_store.loading_q <= 1'b1;
    if (at(StepLoadSecret, 4)) u_dut.u_store.loading_q <= 1'b0;

    if (at(StepRefresh, 10)) begin
      u_dut.u_tally.u_count.q_o[0] <= !u_dut.u_tally.u_count.q_o[0];
      u_dut.u_bytes.u_sequencer.offer_q <= u_dut.u_bytes.u_sequencer.offer_q.first().next();
      u_dut.u_bytes.u_sequencer.message_q.secret_bytes <= 12'd4;
      u_dut.u_bytes.u_selector.u_writing.gen_line.line_q <= '1;
      u_dut.u_r3.u_done.done_o <= 1'b1;
    end
    if (at(StepRefresh, 12)) begin
      u_dut.u_bytes.u_sequencer.offer_q <= u_dut.u_bytes.u_sequencer.offer_q.first();
    end
    if (at(StepRefresh, 20)) begin
      u_dut.u_r3.u_filter.u_nonzero.u_w.q_o[0] <= !u_dut.u_r3.u_filter.u_nonzero.u_w.q_o[0];
      u_dut.u_bus.gen_zero.u_zero.u_refresh.u_z.q_o[0] <= !u_dut.zero[0][0];
    end

    if (at(StepLoadTaps, 5)) u_dut.u_rq.u_multiplier.u_taps.u_read.gen_line.line_q <= '1;
    if (at(StepMultiplyF, 20)) u_dut.u_rq.u_multiplier.waddr_q <= u_dut.u_rq.u_multiplier.position;

    if (upset_i && u_dut.step == StepHashConfirm && u_dut.u_sha512.hash_re) begin
      u_dut.u_sha512.u_datapath.in2.use_sum <= 1'b1;
    end

    if (at(StepCompareHash, 10)) begin
      u_dut.u_bytes.u_sequencer.offer_q <= u_dut.u_bytes.u_sequencer.offer_q.last().prev();
      u_dut.u_bytes.u_sequencer.last_of_part_q <= 1'b0;
      u_dut.u_store.decoding_o <= 1'b1;
    end
    if (at(StepCompareHash, 11)) begin
      u_dut.u_bytes.u_sequencer.offer_q <= u_dut.u_bytes.u_sequencer.offer_q.first();
      u_dut.u_store.decoding_o <= 1'b0;
    end

    if (upset_i && u_dut.step == StepHashSession && u_dut.digest_valid) begin
      u_dut.u_sha512.u_assert_digest.waiting_q <= 1'b1;
    end
    if (at(StepOutput, 1) && !ss_ready_i && u_dut.u_assert_ss.waiting_q) begin
      u_dut.u_schedule.start_o <= 1'b1;
    end
  end

endmodule
