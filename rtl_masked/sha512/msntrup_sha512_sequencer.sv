// SPDX-License-Identifier: Apache-2.0
// The schedule of the masked SHA-512. Public: it depends only on when blocks arrive.
//
// A step is one trip through the ALU, with a time slot for each addition of a round and then a
// bubble. No result is used before the next step, so the slots work on different rounds:
//
//   slot            round in step n   steps   before its rounds
//   Schedule        n - 1             1..80
//   BaseE, BaseT    n - 3             3..82
//   E, T            n - 4             4..83   E loads h, g, f, e in steps 0..3
//   A               n - 5             5..84   A loads d, c, b, a in steps 1..4
//
// A short round has no slots BaseE and T. Its others lie four cycles apart where a sum passes.
//
// Step 84 is step 0 of the next block. A load adds the word that the block before has left to the
// chaining value, and the sum is the new value of both. So after a block the steps go on, with or
// without another one, until its loads are stored.
module msntrup_sha512_sequencer
  import msntrup_sha512_engine_pkg::*;
#(
    parameter int Width = 32,
    parameter int Round = 0
) (
    input  logic     clk_i,
    input  logic     clear_i,
    input  logic     block_valid_i,
    input  logic     block_first_i,  // of its message
    output logic     block_read_o,   // a pulse: the block's buffer is free
    output logic     running_o,
    output control_t control_o
);

  localparam int Digits = digits(Width);
  localparam int SlotCycles = slot_cycles(Width);
  localparam int RoundCycles = round_cycles(Width, Round);
  localparam bit Short = is_short_round(Width, Round);
  localparam int PhaseBits = $clog2(RoundCycles);

  logic [PhaseBits-1:0] phase_q;
  logic [6:0] step_q;
  logic compressing_q, finishing_q;  // a block began in step 0; a block ended there
  logic step_ends, block_ends, tail_ends;

  assign running_o = compressing_q || finishing_q;
  assign step_ends = phase_q == PhaseBits'(RoundCycles - 1);
  assign block_ends = step_q == 7'(BlockSteps - 1);
  assign tail_ends = !compressing_q && step_q == 7'(LoadSteps + 1);

  always_ff @(posedge clk_i) begin
    block_read_o <= step_ends && step_q == 7'(BlockWords);
    if (!running_o) begin
      compressing_q <= block_valid_i;
    end else if (!step_ends) begin
      phase_q <= phase_q + 1'b1;
    end else begin
      phase_q <= '0;
      step_q  <= block_ends || tail_ends ? '0 : step_q + 1'b1;
      if (block_ends) {compressing_q, finishing_q} <= {block_valid_i, 1'b1};
      if (tail_ends) finishing_q <= 1'b0;
    end
    if (clear_i) {phase_q, step_q, compressing_q, finishing_q, block_read_o} <= '0;
  end

  function automatic logic in_steps(int first, int last);
    return int'(step_q) >= first && int'(step_q) <= last;
  endfunction

  function automatic logic in_block(int first, int last);
    return compressing_q && in_steps(first, last);
  endfunction

  // The address, in the ring of a or e, of the word that was stored `age` steps ago.
  function automatic logic [4:0] ring(slot_e slot, logic [1:0] age);
    return 5'(slot == SlotA ? RingA : RingE) | {3'b000, step_q[1:0] - age};
  endfunction

  // The same for W. The offset gives s0(W[t - 15]) the address that W[t] has in the block.
  function automatic logic [4:0] schedule_ring(int age);
    return 5'(4'(step_q[3:0] - 4'(age + 3)));
  endfunction

  // The word of the chaining value that slot E or A loaded `age` steps ago.
  function automatic logic [2:0] loaded(slot_e slot, int age);
    return slot == SlotE ? {1'b1, 2'(age + 3) - step_q[1:0]} : {1'b0, 2'(age) - step_q[1:0]};
  endfunction

  function automatic logic [3:0] sum_of(slot_e slot);
    return 4'(SlotWords) | 4'(slot);
  endfunction

  // Slots BaseE and BaseT.
  function automatic control_t base(slot_e slot);
    control_t c = '0;
    {c.use_u, c.use_v, c.use_constant} = {3{in_block(3, 82)}};
    c.use_term = c.use_u && slot == SlotBaseE;
    c.u_word = ring(SlotE, 2);
    c.v_word = schedule_ring(1);
    c.term_word = ring(SlotA, 1);
    c.constant_word = step_q - 7'd3;
    c.write_sum = 1'b1;
    c.sum_target = sum_of(slot);
    return c;
  endfunction

  // Slots E, T and A in a round.
  function automatic control_t round(slot_e slot, logic enabled);
    control_t c = '0;
    {c.use_u, c.use_v, c.use_sum, c.keep_state} = {4{enabled}};
    c.u_word = ring(slot, 1);
    c.v_word = ring(slot, 2);
    c.sum_word = sum_of(slot == SlotA ? SlotT : slot == SlotT || Short ? SlotBaseT : SlotBaseE);
    if (Short) begin
      {c.use_term, c.negate} = {enabled, enabled && slot == SlotA};
      c.term_word = ring(SlotA, slot == SlotA ? 2'd3 : 2'd2);
    end
    c.load_state = slot != SlotT;
    c.choose = slot != SlotA;
    c.majority = slot == SlotA;
    c.write_sum = 1'b1;
    c.sum_target = sum_of(slot);
    return c;
  endfunction

  // Slots E and A, whose loads begin in step `start`.
  function automatic control_t chain(slot_e slot, int start, logic in_round);
    control_t c = round(slot, in_round);
    if (in_steps(start, start + LoadSteps - 1)) begin
      {c.choose, c.majority} = '0;
      {c.use_u, c.use_constant, c.use_sum} = {finishing_q, block_first_i, !block_first_i};
      c.u_word = ring(slot, 3);
      c.sum_word = 4'(loaded(slot, 0));
    end
    c.constant_word = 7'(InitialWords) | 7'(loaded(slot, 0));
    {c.write_history, c.write_term} = {1'b1, slot == SlotA};
    c.history_target = ring(slot, 0);
    c.write_sum = in_steps(start + 1, start + LoadSteps);
    c.sum_target = 4'(loaded(slot, 1));
    if (Short && slot == SlotE && !c.write_sum) {c.write_sum, c.sum_target} = {1'b1, sum_of(SlotT)};
    return c;
  endfunction

  // The first 16 words pass through the ALU unchanged.
  function automatic control_t schedule();
    control_t c = '0;
    c.use_message = in_block(1, 16);
    {c.use_u, c.use_v, c.use_term, c.use_sum} = {4{in_block(17, 80)}};
    c.u_word = schedule_ring(15);
    c.v_word = schedule_ring(6);
    c.term_word = schedule_ring(14);
    c.sum_word = sum_of(SlotSchedule);
    {c.keep_state, c.load_state} = {in_block(2, 80), 1'b1};
    {c.write_history, c.write_term, c.write_sum, c.write_sigmas} = '1;
    c.history_target = schedule_ring(0);
    c.sum_target = sum_of(SlotSchedule);
    return c;
  endfunction

  slot_e slot;
  logic [2:0] digit;
  control_t control_d;

  always_comb begin
    slot = slot_e'(phase_q / PhaseBits'(SlotCycles));
    if (Short) begin
      case (int'(slot))
        0: slot = SlotBaseT;
        1: slot = SlotSchedule;
        2: slot = SlotE;
        4: slot = SlotA;
        default: slot = SlotBubble;
      endcase
    end
  end

  assign digit = 3'(phase_q % PhaseBits'(SlotCycles));

  always_comb begin
    unique case (slot)
      SlotBaseE, SlotBaseT: control_d = base(slot);
      SlotE: control_d = chain(SlotE, 0, in_block(4, 83));
      SlotT: control_d = round(SlotT, in_block(4, 83));
      SlotSchedule: control_d = schedule();
      SlotA: control_d = chain(SlotA, 1, step_q == '0 ? finishing_q : in_block(5, 83));
      default: control_d = '0;
    endcase
    control_d.active = 1'b1;
    control_d.digit = digit;
    control_d.more = slot != SlotBubble && int'(digit) < Digits - 1;
    control_d.load_state &= digit == '0;
    // A word of one digit leaves half its slot empty. Only e stays, for slot T.
    if (int'(digit) >= Digits) begin
      control_d = '{active: 1'b1, keep_state: control_d.keep_state && slot == SlotE, default: '0};
      control_d.keep_state &= !Short;
    end
  end

  always_ff @(posedge clk_i) control_o <= running_o && !clear_i ? control_d : '0;

endmodule
