// SPDX-License-Identifier: Apache-2.0
// Public: holds each unit of the masked KEM to its exact time, by counters of its own.
//
// No unit's time depends on data. So a fault in any of their counters or flags that would cut work
// short, or draw it out, shows here. Units that never work at once share a counter.
module msntrup_kem_watchdogs
  import msntrup_pkg::*;
  import msntrup_byte_pkg::*;
  import msntrup_rq_pkg::*;
  import msntrup_sampler_pkg::*;
  import msntrup_cycles_pkg::*;
  import msntrup_schedule_pkg::*;
  import msntrup_masked_kem_pkg::*;
#(
    parameter msntrup_core_pkg::setting_t Setting = '1,
    parameter int                         Stages  = 8
) (
    input  logic        clk_i,
    input  logic        restart_i,       // a reset or zeroize
    input  logic        wiping_i,
    input  logic        start_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input  entry_t      now_i,
    input  status_t     status_i,
    input  own_status_t own_status_i,
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic        store_open_i,
    input  logic        store_takes_i,
    input  logic        hash_works_i,
    input  logic        digest_waits_i,
    input  logic        value_valid_i,
    input  logic        revealed_valid_i,
    output logic        fault_o
);

  localparam msntrup_core_pkg::sizes_t Sizes = msntrup_core_pkg::core_sizes(Setting);
  localparam int P = Setting.p, Taps = Setting.taps, Rows = Sizes.rows, Terms = Sizes.terms;

  localparam int Product = rq_cycles(P, Taps, Rows, Terms, 1'b1, 1'b1);
  localparam int Digit = rq_cycles(P, Taps, Rows, Terms, 1'b0, 1'b1);
  localparam int Reencryption =
      reencryption_cycles(P, Taps, Rows, Terms, 1'b1, Setting.blinded != 0, 1'b1);
  localparam int Replay = replay_cycles(P, Taps, Rows, Terms, 1, 1'b1);
  localparam int Blind = blind_cycles(P, Taps, Rows, Terms);
  localparam int R3Product =
      msntrup_r3_pkg::product_cycles(P, Sizes.lanes, Sizes.group, Sizes.split != 0, 1'b0);
  localparam int R3Inverse = r3_inverse_cycles(P, UnitInverterWidth);
  localparam int RqInverse = rq_inverse_cycles(P, Stages);
  localparam int Small = sample_cycles(P, SampleSmall), Short = sample_cycles(P, SampleShort);
  localparam int Encode = encode_cycles(P), Decode = decode_cycles(P);
  localparam int Judge = msntrup_tally_pkg::judge_cycles(P) - 1;
  localparam int HashSmall = hash_cycles(small_bytes(P), Sizes.hash_round);
  localparam int HashDigests = hash_cycles(2 * HashBytes, Sizes.hash_round);
  localparam int HashKey = hash_cycles(rq_bytes(P), Sizes.hash_round);
  localparam int HashSessions = hash_cycles(HashBytes + ct_bytes(P), Sizes.hash_round);
  localparam int HashWipe = msntrup_sha512_engine_pkg::wipe_cycles(Setting.hash_width);

  typedef struct packed {
    logic start;
    logic step;
    logic busy;
    int   cycles;
  } watch_t;

  localparam int Watches = 8;
  localparam int Most[Watches] = '{
      max(Blind, Reencryption), max(HashKey, HashSessions), max(max(R3Product, R3Inverse), Short),
      RqInverse, pk_bytes(P), Decode, HashBytes + 1, HashWipe
  };

  int rq, hash, foreground;
  logic waits, store_was_open_q, hash_wiping_q, scrubs;

  always_comb begin
    case (now_i.core.rq)
      RqMultiplyC, RqRound, RqLastDigit: rq = Product;
      RqFirstDigit, RqNextDigit: rq = Digit;
      RqMultiplyH: rq = Reencryption;
      RqCompare: rq = Replay;
      RqMultiplyBlind: rq = Blind;
      default: rq = 0;
    endcase

    case (now_i.core.hash)
      HashIdle: hash = 0;
      HashRho, HashFallback, HashInput: hash = HashSmall;
      HashConfirm, HashPeerConfirm: hash = HashDigests;
      HashPublicKey: hash = HashKey;
      default: hash = HashSessions;
    endcase

    if (now_i.core.ending == EndR3) foreground = R3Product;
    else if (now_i.core.ending == EndTally) foreground = Judge;
    else if (now_i.sample != SampleNothing)
      foreground = now_i.sample == SampleShort ? Short : Small;
    else if (now_i.ending == OwnPublic)
      foreground = now_i.open == PublicInvertUnit ? R3Inverse : Encode;
    else foreground = 0;
  end

  assign waits = now_i.core.ending inside {EndR3, EndTally};
  assign scrubs = start_i && now_i.core.ending == EndScrubbed;

  always_ff @(posedge clk_i) begin
    store_was_open_q <= store_open_i;
    hash_wiping_q <= restart_i || scrubs || hash_wiping_q && !status_i.hash_wiped;
  end

  watch_t [Watches-1:0] watches;
  assign watches[0] = '{start_i && rq != 0, 1'b1, status_i.rq_busy, rq};
  assign watches[1] = '{start_i && hash != 0, !digest_waits_i, status_i.hash_busy, hash};
  assign watches[2] = '{
      start_i && foreground != 0, 1'b1, waits || own_status_i.sampling || own_status_i.public_busy,
      foreground
  };
  assign watches[3] =
      '{start_i && now_i.open == PublicInvertA, 1'b1, own_status_i.inverting, RqInverse};
  assign watches[4] = '{
      start_i && now_i.core.store != StoreIdle, store_takes_i, store_open_i,
      now_i.core.store == StoreTakePk ? pk_bytes(P) : ct_bytes(P)
  };
  assign watches[5] = '{store_was_open_q && !store_open_i, 1'b1, status_i.decoding, Decode};
  assign watches[6] = '{
      start_i && now_i.core.ending == EndHashFed, 1'b1,
      now_i.core.ending == EndHashFed && !status_i.hash_fed, HashBytes + 1
  };
  assign watches[7] = '{restart_i || scrubs, 1'b1, hash_wiping_q && !status_i.hash_wiped, HashWipe};

  logic [Watches-1:0] faults;

  for (genvar w = 0; w < Watches; w++) begin : gen_watch
    localparam int Bits = $clog2(Most[w] + 1);
    // The hash's own wipe is part of every other.
    localparam bit OfWipe = w == Watches - 1;
    logic fault;

    msntrup_deadline #(.Bits(Bits)) u_deadline (
        .clk_i,
        .clear_i (!OfWipe && wiping_i),
        .start_i (watches[w].start),
        .cycles_i(Bits'(watches[w].cycles)),
        .step_i  (watches[w].step),
        .busy_i  (watches[w].busy),
        .fault_o (fault)
    );

    assign faults[w] = fault && !(OfWipe && restart_i);
  end

  // The revealed coefficients must all come out, before their step ends.
  logic [2:0] showing_q;
  logic unused_cycles, in_rq;
  assign unused_cycles = ^watches;
  assign in_rq = now_i.open inside {PublicTakeA, PublicTakeB, PublicTakeH, PublicTakeC};

  msntrup_gated_flop #(.Width(3)) u_showing (
      .clk_i,
      .pass_i(in_rq),
      .d_i   ({showing_q[1:0], value_valid_i}),
      .q_o   (showing_q)
  );

  logic first_value, miscounted;
  assign first_value = in_rq && value_valid_i && !showing_q[0];

  msntrup_deadline #(.Bits(index_bits(P))) u_values (
      .clk_i,
      .clear_i (wiping_i),
      .start_i (first_value),
      .cycles_i(index_bits(P)'(P - 1)),
      .step_i  (1'b1),
      .busy_i  (in_rq && value_valid_i),
      .fault_o (miscounted)
  );

  assign fault_o = faults != '0 || miscounted || !wiping_i && hash_works_i && !status_i.hash_busy ||
      in_rq && (own_status_i.revealing != (showing_q != '0) || revealed_valid_i != showing_q[2]);

endmodule
