// SPDX-License-Identifier: Apache-2.0
// The RAMs and operand registers around the ALU. All but the ALU works on each share alone.
//
// Function:  what control_i says, ControlLead cycles later.
// Random:    the ALU's.
// Security:  every operand is gated before a register on its way to the ALU, so one that is not in
//            use is a constant, glitches included, and an unused time slot is a bubble.
module msntrup_sha512_datapath
  import msntrup_pkg::*;
  import msntrup_sha512_engine_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Width      = 32,
    parameter  int Round      = 0,
    localparam int Digits     = digits(Width),
    localparam int AddrBits   = index_bits(BlockWords * Digits),
    localparam int RandomBits = random_bits(Order, Width, Round)
) (
    input  logic                      clk_i,
    input  logic                      clear_i,
    input  wipe_t                     wipe_i,
    input  control_t                  control_i,
    input  logic [RandomBits-1:0]     rnd_i,
    output logic                      active_o,

    // The next block goes in, and the chaining value comes out while active_o is low. An address
    // is word * Digits + digit.
    input  logic                      block_we_i,
    input  logic [AddrBits-1:0]       block_addr_i,
    input  logic [Order:0][Width-1:0] block_data_i,
    input  logic                      hash_re_i,
    input  logic [AddrBits-1:0]       hash_addr_i,
    output logic [Order:0][Width-1:0] hash_data_o
);

  localparam int WideAddrBits = index_bits(HistoryWords * Digits);

  typedef logic [Order:0][Width-1:0] digit_t;

  function automatic logic [WideAddrBits-1:0] address(logic [4:0] word, logic [2:0] digit);
    return WideAddrBits'(int'(word) * Digits + int'(digit) % Digits);
  endfunction

  // The control word, by the cycles that are left until its digit enters the ALU.
  /* verilator lint_off UNUSEDSIGNAL */
  control_t in3, in2, in1, now, fetch, take;
  /* verilator lint_on UNUSEDSIGNAL */
  assign in3 = control_i;
  always_ff @(posedge clk_i) {in2, in1, now} <= clear_i ? '0 : {in3, in2, in1};

  // In a short round the sum and the term enter the ALU a cycle sooner.
  localparam bit Short = is_short_round(Width, Round);
  assign {fetch, take} = Short ? {in3, in2} : {in2, in1};
  assign active_o = in3.active || now.active;

  digit_t result, small_sigma0, small_sigma1, u, v, term, message, sum;
  assign hash_data_o = sum;

  // Two copies of the history give it two read ports.
  for (genvar copy = 0; copy < 2; copy++) begin : gen_history
    digit_t data;
    msntrup_wiped_ram #(
        .Shares(Order + 1),
        .Width (Width),
        .Depth (HistoryWords * Digits)
    ) u_ram (
        .clk_i,
        .wipe_i,
        .we_i   (now.write_history),
        .waddr_i(address(now.history_target, now.digit)),
        .wdata_i(result),
        .re_i   (copy == 0 ? in3.use_u : in3.use_v),
        .raddr_i(address(copy == 0 ? in3.u_word : in3.v_word, in3.digit)),
        .rdata_o(data)
    );
  end
  assign u = gen_history[0].data;
  assign v = gen_history[1].data;

  msntrup_wiped_ram #(
      .Shares(Order + 1),
      .Width (Width),
      .Depth (TermWords * Digits)
  ) u_terms (
      .clk_i,
      .wipe_i,
      .we_i   (now.write_term),
      .waddr_i(address(now.history_target, now.digit)),
      .wdata_i(now.write_sigmas ? small_sigma0 : result),
      .re_i   (fetch.use_term),
      .raddr_i(address(fetch.term_word, fetch.digit)),
      .rdata_o(term)
  );

  msntrup_wiped_ram #(
      .Shares(Order + 1),
      .Width (Width),
      .Depth (BlockWords * Digits)
  ) u_sums (
      .clk_i,
      .wipe_i,
      .we_i   (now.write_sum),
      .waddr_i(AddrBits'(address(5'(now.sum_target), now.digit))),
      .wdata_i(now.write_sigmas ? small_sigma1 : result),
      .re_i   (fetch.use_sum || hash_re_i),
      .raddr_i(fetch.use_sum ? AddrBits'(address(5'(fetch.sum_word), fetch.digit)) : hash_addr_i),
      .rdata_o(sum)
  );

  msntrup_wiped_ram #(
      .Shares(Order + 1),
      .Width (Width),
      .Depth (BlockWords * Digits)
  ) u_block (
      .clk_i,
      .wipe_i,
      .we_i   (block_we_i),
      .waddr_i(block_addr_i),
      .wdata_i(block_data_i),
      .re_i   (fetch.use_message),
      .raddr_i(AddrBits'(address(fetch.term_word, fetch.digit))),
      .rdata_o(message)
  );

  logic [Width-1:0] constant;
  msntrup_sha512_rom #(.Width(Width)) u_rom (
      .word_i (take.constant_word),
      .digit_i(take.digit),
      .data_o (constant)
  );

  digit_t v_used, differ_q, v_early_q, v_q, w_q, y_q;
  assign v_used = in2.use_v ? v : '0;

  always_ff @(posedge clk_i) begin
    v_early_q <= v_used;
    v_q       <= v_early_q;
  end

  // u is in use whenever v is.
  msntrup_gated_flop #(.Width($bits(digit_t))) u_differ (
      .clk_i,
      .pass_i(in2.use_u),
      .d_i   (u ^ v_used),
      .q_o   (differ_q)
  );

  msntrup_gated_flop #(.Width($bits(digit_t))) u_w (
      .clk_i,
      .pass_i(take.use_term || take.use_message),
      .d_i   (take.use_message ? message : term ^ $bits(term)'({Width{take.negate}})),
      .q_o   (w_q)
  );

  // A public constant is share 0 of a sharing whose other shares are zero.
  for (genvar s = 0; s <= Order; s++) begin : gen_y
    msntrup_gated_flop #(.Width(Width)) u_y (
        .clk_i,
        .pass_i(take.use_sum || s == 0 && take.use_constant),
        .d_i   (s == 0 && take.use_constant ? constant : sum[s]),
        .q_o   (y_q[s])
    );
  end

  digit_t total, state, big_sigma;

  for (genvar s = 0; s <= Order; s++) begin : gen_state
    msntrup_sha512_state #(.Width(Width)) u_state (
        .clk_i,
        .sum_i         (total[s]),
        .keep_i        (in1.keep_state),
        .load_i        (in1.load_state),
        .choose_i      (now.choose),
        .majority_i    (now.majority),
        .more_i        (now.more),
        .result_o      (result[s]),
        .state_o       (state[s]),
        .big_sigma_o   (big_sigma[s]),
        .small_sigma0_o(small_sigma0[s]),
        .small_sigma1_o(small_sigma1[s])
    );
  end

  msntrup_sha512_alu #(
      .Order(Order),
      .Width(Width),
      .Round(Round)
  ) u_alu (
      .clk_i,
      .choose_i   (now.choose),
      .majority_i (now.majority),
      .more_i     (now.more),
      .increment_i(now.negate && now.digit == '0),
      .differ_i   (differ_q),
      .v_i        (v_q),
      .w_i        (Short ? state : w_q | state),
      .x_i        (w_q),
      .y_i        (y_q),
      .sigma_i    (big_sigma),
      .rnd_i,
      .sum_o      (total)
  );

`ifdef MSNTRUP_ASSERT
  msntrup_assert #(.Rule("one requester reads the chaining value")) u_assert_reader (
      .clk_i,
      .broken_i(!wipe_i.active && fetch.use_sum && hash_re_i)
  );
`endif

endmodule
