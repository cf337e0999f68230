// SPDX-License-Identifier: Apache-2.0
// Public: goes from step to step of a program, and hands the random bus from unit to unit.
//
// now_i is the program's entry for step_o. start_o marks a step's first cycle. count_o counts its
// cycles, or on a stream its words, and tick_o says when; nothing changes while one stalls. The
// bus changes hands one cycle into a step. A step with EndOwn counts and ends as own_*_i say.
module msntrup_schedule
  import msntrup_pkg::*;
  import msntrup_byte_pkg::count_t;
  import msntrup_schedule_pkg::*;
#(
    parameter int P           = 761,
    parameter int WipeCycles  = 1600,
    parameter int DrainCycles = 160,   // for shares in flight to leave all gadgets
    parameter int ScaleCycles = 5,     // from the decoder to the RAM of c
    parameter int HashCycles  = 16     // for the hash's gadgets to run out of random bits
) (
    input  logic  clk_i,
    input  logic  rst_ni,
    input  logic  zeroize_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input  step_t now_i,
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic  sk_valid_i,
    output logic  sk_ready_o,
    output logic  ss_valid_o,
    input  logic  ss_ready_i,

    input status_t status_i,
    input logic    own_tick_i,
    input logic    own_done_i,

    output wipe_t               wipe_o,
    output logic [StepBits-1:0] step_o,
    output logic                start_o,
    output logic                tick_o,
    output logic                done_o,
    output count_t              count_o,
    output owners_t             owners_o,
    output phase_e              phase_o,
    output logic                at_rest_o  // nothing secret is at work until the host acts
);

  // Leaving StepWipe and starting the next step take the last two cycles.
  msntrup_wipe_control #(.Cycles(WipeCycles - 2)) u_wipe (.clk_i, .rst_ni, .zeroize_i, .wipe_o);

  ending_e ending;
  assign ending = now_i.ending;

  assign sk_ready_o = ending == EndKeyTaken && !start_o;
  assign ss_valid_o = ending == EndSecretSent && !start_o;
  assign at_rest_o = ending inside {EndWiped, EndLoaded, EndDecoded} ||
      ending == EndKeyTaken && count_o == '0;

  // A step that loads and decodes spans two phases.
  assign phase_o = ending == EndDecoded && (status_i.decoding || status_i.decoded) ?
      PhasePrepareKey : now_i.phase;

  logic restart;
  assign restart = !rst_ni || zeroize_i;

  always_comb begin
    unique case (ending)
      EndOwn: tick_o = own_tick_i;
      EndWiped, EndLoaded, EndDecoded: tick_o = 1'b0;
      EndKeyTaken: tick_o = sk_ready_o && sk_valid_i;
      EndSecretSent: tick_o = ss_valid_o && ss_ready_i;
      EndScaled: tick_o = !status_i.decoding;
      default: tick_o = 1'b1;
    endcase

    unique case (ending)
      EndNow: done_o = 1'b1;
      EndWiped: done_o = !wipe_o.active;
      EndKeyTaken: done_o = tick_o && count_o == count_t'(sk_bytes(P) - 1);
      EndSecretSent: done_o = tick_o && count_o == count_t'(HashBytes - 1);
      EndLoaded: done_o = status_i.decoding;
      EndDecoded: done_o = status_i.decoded;
      EndScaled: done_o = count_o == count_t'(ScaleCycles);
      EndHashFed: done_o = status_i.hash_fed;
      EndHashDrained: done_o = count_o == count_t'(HashCycles);
      EndScrubbed:
      done_o = status_i.hash_wiped && count_o >= count_t'(msntrup_byte_pkg::ForgetCycles - 1);
      EndBytes: done_o = status_i.bytes_done;
      EndHash: done_o = !status_i.hash_busy;
      EndRq: done_o = !status_i.rq_busy;
      EndR3: done_o = status_i.r3_done;
      EndTally: done_o = status_i.tally_done;
      default: done_o = own_done_i;
    endcase
  end

  always_ff @(posedge clk_i) begin
    start_o <= done_o && !restart;

    if (restart) step_o <= StepWipe;
    else if (done_o) step_o <= now_i.next;

    if (restart || done_o) count_o <= '0;
    else if (tick_o) count_o <= count_o + 1'b1;
  end

  // No reset: shares in flight keep their randomness until they have drained.
  always_ff @(posedge clk_i) begin
    if (ending != EndWiped || wipe_o.addr == WipeAddrBits'(DrainCycles)) owners_o <= now_i.owners;
  end

`ifdef MSNTRUP_ASSERT
  // A unit that a wipe cut short may still finish.
  msntrup_assert #(.Rule("only the unit that a step waits for is done")) u_assert_done (
      .clk_i,
      .broken_i(!wipe_o.active && (
          status_i.bytes_done && ending != EndBytes || status_i.r3_done && ending != EndR3 ||
          status_i.tally_done && ending != EndTally))
  );
`endif

endmodule
