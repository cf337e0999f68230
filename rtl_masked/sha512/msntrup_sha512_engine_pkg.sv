// SPDX-License-Identifier: Apache-2.0
// The sizes and times of the masked SHA-512, and the control word of its datapath.
/* verilator lint_off UNUSEDPARAM */
/* verilator lint_off UNUSEDSIGNAL */
package msntrup_sha512_engine_pkg;
  import msntrup_pkg::max;
  import msntrup_sha512_carry_pkg::*;

  // The additions of one round, in the order of their time slots. A short round has only four:
  // BaseT, Schedule, E as BaseT + d + S1 + Ch, and A as the new e - d + S0 + Maj.
  typedef enum logic [2:0] {
    SlotBaseE,     // d + h + K + W
    SlotBaseT,     // h + K + W
    SlotE,         // the new e: BaseE + S1(e) + Ch(e, f, g)
    SlotT,         // T1: BaseT + S1(e) + Ch(e, f, g)
    SlotSchedule,  // W
    SlotA,         // the new a: T1 + S0(a) + Maj(a, b, c)
    SlotBubble
  } slot_e;

  // Four steps that add the chaining value, then the 80 rounds.
  localparam int LoadSteps = 4;
  localparam int BlockSteps = LoadSteps + 80;

  // The history RAMs hold rings of the last 16 W, 4 a and 4 e. The term RAM holds s0(W) and a.
  localparam int RingA = 16;
  localparam int RingE = 20;
  localparam int HistoryWords = 24;
  localparam int TermWords = RingE;

  // The sum RAM holds the chaining value, then one word for each slot that passes a sum on. It has
  // the shape of the block RAM.
  localparam int BlockWords = 16;
  localparam int SlotWords = 8;

  // The constant ROM holds K, then the initial hash value.
  localparam int InitialWords = 80;

  // What the datapath does with one digit. Every address names a 64-bit word.
  typedef struct packed {
    logic       active;
    logic [2:0] digit;
    logic       more;            // another digit of this word follows
    // Operands. Those not in use are zero.
    logic       use_u;
    logic       use_v;
    logic       use_term;
    logic       use_message;
    logic       use_sum;
    logic       use_constant;
    logic       negate;          // the term is subtracted
    logic [4:0] u_word;
    logic [4:0] v_word;
    logic [4:0] term_word;       // its low bits also address the message
    logic [3:0] sum_word;
    logic [6:0] constant_word;
    logic       keep_state;      // the state register holds a word,
    logic       load_state;      // which is the result that has just arrived
    // With neither of these, the ALU adds its four operands.
    logic       choose;
    logic       majority;
    // Where the result goes that this slot launched in the step before.
    logic       write_history;
    logic       write_term;
    logic       write_sum;
    logic       write_sigmas;    // the term and sum RAMs take s0 and s1 of it
    logic [4:0] history_target;
    logic [3:0] sum_target;
  } control_t;

  // The cycles by which a control word precedes its digit in the ALU.
  localparam int ControlLead = 3;

  function automatic bit is_digit_width(int width);
    return width inside {8, 16, 32, 64};
  endfunction

  // An illegal width counts as 64, so that elaboration reaches our message.
  function automatic int digits(int width);
    return is_digit_width(width) ? 64 / width : 1;
  endfunction

  // A sum that passes through RAM needs two slots of at least two cycles to reach its user.
  function automatic int slot_cycles(int width);
    return max(2, digits(width));
  endfunction

  // The cycles of a round with HPC2 alone. Either the loop from e to e sets them, or the six slots
  // and one bubble do.
  function automatic int long_round(int width);
    return max(12 + digits(width), int'(SlotBubble) * slot_cycles(width) + 1);
  endfunction

  // The short rounds have a third row of gadgets, and HPC3 in the adder.
  function automatic bit is_short_round(int width, int round);
    return digits(width) <= 2 && round - digits(width) inside {8, 9};
  endfunction

  // Here and below, any `round` that is not short stands for the long one.
  function automatic int round_cycles(int width, int round = 0);
    return is_short_round(width, round) ? round : long_round(width);
  endfunction

  // What the loop leaves after two cycles in the rows of gadgets, and the collection of a word.
  function automatic int adder_latency(int width, int round = 0);
    return round_cycles(width, round) - 2 - digits(width);
  endfunction

  function automatic int plan_rows(int width, int round = 0);
    case (adder_latency(width, round))
      6: return width == 32 ? Rows32In6 : Rows64In6;
      7: return width == 32 ? Rows32In7 : Rows64In7;
      default: return width == 8 ? Rows8 : width == 16 ? Rows16 : width == 32 ? Rows32 : Rows64;
    endcase
  endfunction

  function automatic row_t plan_row(int width, int row, int round = 0);
    int latency = adder_latency(width, round);
    if (latency == 6 && width == 32) return Plan32In6[row];
    if (latency == 7 && width == 32) return Plan32In7[row];
    if (latency == 6) return Plan64In6[row];
    if (latency == 7) return Plan64In7[row];
    case (width)
      8: return Plan8[row];
      16: return Plan16[row];
      32: return Plan32[row];
      default: return Plan64[row];
    endcase
  endfunction

  function automatic int adder_ands(int width, int round = 0);
    // All rows but the carries, and one hop for each boundary between digits.
    return plan_rows(width, round) - 64 / digits(width) - (digits(width) - 1);
  endfunction

  // Random bits at order 1, here and in the next two.
  function automatic int operation_bits(operation_e operation);
    return operation inside {Hop, Carry} ? 0 : operation inside {Select, And} ? 1 : 2;
  endfunction

  function automatic int adder_bits(int width, int round = 0);
    case (adder_latency(width, round))
      6: return width == 32 ? Bits32In6 : Bits64In6;
      7: return width == 32 ? Bits32In7 : Bits64In7;
      default: return adder_ands(width);
    endcase
  endfunction

  function automatic int row_bits(int width, int round = 0);
    return (is_short_round(width, round) ? 4 : 2) * width;
  endfunction

  function automatic int random_bits(int order, int width, int round = 0);
    return (row_bits(width, round) + adder_bits(width, round)) * msntrup_gadget_pkg::pairs(order);
  endfunction

  // From the cycle after a reset or zeroize until every gadget holds only bubbles.
  function automatic int drain_cycles(int width, int round = 0);
    return round_cycles(width, round) + 2;
  endfunction

  // From the same cycle until zeroize_done_o. It is longer than the drain.
  function automatic int wipe_cycles(int width);
    return HistoryWords * digits(width) + 1;
  endfunction

endpackage
/* verilator lint_on UNUSEDSIGNAL */
/* verilator lint_on UNUSEDPARAM */
