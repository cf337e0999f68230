// SPDX-License-Identifier: Apache-2.0
// The carry-propagating end of a carry-save addition of 64-bit words, a digit a cycle.
//
// Function:  sum = x + 2 * y modulo 2^64. The digits of a word come in consecutive cycles, lowest
//            first, and more_i is set with all but the last.
// Latency:   x and y in cycle 0, sum in cycle adder_latency. It never stalls.
// Random:    adder_bits * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches; feedback needs a bubble between executions. Carries pass between
//            digits only to later gadgets, and never into a bubble.
//
// It is a prefix network of multiplexers. A group of bits either passes a carry on, or sends out
// one of its own; for a single bit that is x, so no AND is spent on generate signals. The rows of
// msntrup_sha512_carry_pkg list the network by cycle, and each row makes one more signal:
//   Select  first ? second : third
//   And     first & second
//   Hop     first of the digit before, or zero in a word's lowest digit
// The first two are HPC2, and their Fast forms HPC3.
// The closing Carry rows name the signal that is the carry into each bit.
module msntrup_sha512_adder
  import msntrup_gadget_pkg::*;
  import msntrup_sha512_carry_pkg::*;
  import msntrup_sha512_engine_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Width      = 32,
    parameter  int Round      = 0,
    localparam int RandomBits = adder_bits(Width, Round) * pairs(Order)
) (
    input  logic                      clk_i,
    input  logic                      more_i,
    input  logic [Order:0][Width-1:0] x_i,
    input  logic [Order:0][Width-1:0] y_i,
    input  logic [RandomBits-1:0]     rnd_i,
    output logic [Order:0][Width-1:0] sum_o
);

  // Signals count up from x, through x ^ 2y and "bit 0 passes a carry", to those of the rows.
  localparam int Inputs = 2 * Width + 1;
  localparam int Gates = plan_rows(Width, Round) - Width;
  localparam row_t LastRow = plan_row(Width, Gates, Round);
  localparam int Depth = LastRow.cycle;
  localparam int Kinds = int'(Carry);

  // Rows and signals are offered whole, and each place reads a part of them.
  /* verilator lint_off UNUSEDSIGNAL */

  // Entry Kinds * cycle + operation is the first row of that kind, and the next is their end.
  typedef logic [Kinds*(Depth+1):0][31:0] index_t;

  function automatic index_t count_rows(bit as_random_bits);
    index_t starts = '0;
    for (int r = 0; r < Gates; r++) begin
      row_t row = plan_row(Width, r, Round);
      starts[Kinds*row.cycle+int'(row.operation)+1] +=
          as_random_bits ? operation_bits(row.operation) : 1;
    end
    for (int i = 1; i <= Kinds * (Depth + 1); i++) starts[i] += starts[i-1];
    return starts;
  endfunction

  localparam index_t Starts = count_rows(1'b0);
  localparam index_t BitStarts = count_rows(1'b1);

  // Bit c belongs to the digit that is in cycle c.
  logic [Depth:1] more_q;
  always_ff @(posedge clk_i) more_q <= {more_q[Depth-1:1], more_i};

  logic [Order:0] y_top, y_top_q;
  msntrup_gated_flop #(.Width(Order + 1)) u_y_top (
      .clk_i,
      .pass_i(more_i),
      .d_i   (y_top),
      .q_o   (y_top_q)
  );

  // Every signal is offered to all later cycles. Synthesis keeps the registers that are read.
  for (genvar c = 0; c <= Depth; c++) begin : gen_cycle
    localparam int Count = Inputs + Starts[Kinds*(c+1)];
    logic [Order:0][Count-1:0] signals;

    if (c == 0) begin : gen_inputs
      for (genvar s = 0; s <= Order; s++) begin : gen_share
        logic [Width-1:0] differ;
        assign differ = x_i[s] ^ {y_i[s][Width-2:0], y_top_q[s]};
        assign y_top[s] = y_i[s][Width-1];
        // A word's bit 0 has nothing to add, so it neither passes a carry nor makes one.
        assign signals[s] = {
          differ[0] & more_q[1], differ, x_i[s][Width-1:1], x_i[s][0] & more_q[1]
        };
      end
    end else begin : gen_delay
      localparam int Older = Inputs + Starts[Kinds*c];
      logic [Order:0][Older-1:0] older_q;
      always_ff @(posedge clk_i) older_q <= gen_cycle[c-1].signals;
      for (genvar s = 0; s <= Order; s++) begin : gen_share
        assign signals[s][Older-1:0] = older_q[s];
      end
    end

    for (genvar k = 0; k < Kinds; k++) begin : gen_operation
      localparam operation_e Operation = operation_e'(k);
      localparam int First = Starts[Kinds*c+k];
      localparam int Rows = Starts[Kinds*c+k+1] - First;

      if (Rows > 0) begin : gen_rows
        logic [Order:0][Rows-1:0] first, result;
        for (genvar s = 0; s <= Order; s++) begin : gen_share
          assign signals[s][Inputs+First+:Rows] = result[s];
        end

        if (Operation == Hop) begin : gen_hop
          for (genvar r = 0; r < Rows; r++) begin : gen_row
            localparam row_t Row = plan_row(Width, First + r, Round);
            for (genvar s = 0; s <= Order; s++) begin : gen_share
              assign first[s][r] = signals[s][Row.first];
            end
          end
          msntrup_gated_flop #(.Width($bits(first))) u_hop (
              .clk_i,
              .pass_i(more_q[c]),
              .d_i   (first),
              .q_o   (result)
          );
        end else begin : gen_and
          localparam bit Fast = Operation inside {FastSelect, FastAnd};
          localparam bit Selects = Operation inside {Select, FastSelect};
          localparam int Early = Fast ? c - 1 : c - 2;
          localparam int Bits = Rows * operation_bits(Operation) * pairs(Order);

          logic [Order:0][Rows-1:0] first_q, second, third;
          logic [Bits-1:0] rnd;
          assign rnd = rnd_i[BitStarts[Kinds*c+k]*pairs(Order)+:Bits];

          for (genvar r = 0; r < Rows; r++) begin : gen_row
            localparam row_t Row = plan_row(Width, First + r, Round);
            for (genvar s = 0; s <= Order; s++) begin : gen_share
              assign first[s][r]   = gen_cycle[Early].signals[s][Row.first];
              assign first_q[s][r] = gen_cycle[Early+1].gen_delay.older_q[s][Row.first];
              assign second[s][r]  = gen_cycle[c-1].signals[s][Row.second];
              assign third[s][r]   = Selects && gen_cycle[c-1].signals[s][Row.third];
            end
          end

          if (Fast) begin : gen_hpc3
            msntrup_hpc3_product #(.Order(Order), .Width(Rows), .Toffoli(Selects)) u_product (
                .clk_i,
                .a_i  (first),
                .a_q_i(first_q),
                .b_i  (second ^ third),
                .c_i  (third),
                .rnd_i(rnd),
                .z_o  (result)
            );
          end else begin : gen_hpc2
            msntrup_hpc2_leaf #(.Order(Order), .Width(Rows), .Toffoli(Selects)) u_leaf (
                .clk_i,
                .b_i  (first),
                .b_q_i(first_q),
                .a_i  (second ^ third),
                .c_i  (third),
                .rnd_i(rnd),
                .z_o  (result)
            );
          end
        end
      end
    end
  end

  logic [Order:0][Inputs+Gates-1:0] last;
  logic [Order:0][Width-1:0] sum;
  assign last = gen_cycle[Depth].signals;

  for (genvar b = 0; b < Width; b++) begin : gen_sum
    localparam row_t Row = plan_row(Width, Gates + b, Round);
    for (genvar s = 0; s <= Order; s++) begin : gen_share
      assign sum[s][b] = last[s][Width+b] ^ last[s][Row.first];
    end
  end
  /* verilator lint_on UNUSEDSIGNAL */

  msntrup_delay #(
      .Width ($bits(sum)),
      .Cycles(adder_latency(Width, Round) - Depth)
  ) u_balance (
      .clk_i,
      .d_i(sum),
      .q_o(sum_o)
  );

endmodule
