// SPDX-License-Identifier: Apache-2.0
// Turns P words of secret entropy into the draws floor(word * n / 2^32), for public n.
//
// Function:  stores the words, and from start_i multiplies them by shifting and adding, DrawRows
//            bits in a sweep. Afterwards read_i gives a draw, and bit 0 of its word.
// Latency:   draw_cycles from start_i to the cycle before done_o. A read takes one cycle, and comes
//            straight from the RAMs. It never stalls.
// Random:    DrawAnds * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches and transitions, by composition: a bubble separates the sweeps.
module msntrup_sampler_draws
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_sampler_pkg::*;
#(
    parameter  int Order     = 1,
    parameter  int P         = 761,
    localparam int IndexBits = index_bits(P)
) (
    input logic                             clk_i,
    input wipe_t                            wipe_i,
    input logic [DrawAnds*pairs(Order)-1:0] rnd_i,

    input logic                            write_i,
    input logic [IndexBits-1:0]            windex_i,
    input logic [Order:0][EntropyBits-1:0] word_i,

    input  logic    start_i,
    input  sample_e kind_i,   // from start_i on
    output logic    done_o,

    input  logic                          read_i,
    input  logic [IndexBits-1:0]          rindex_i,
    output logic [Order:0][CoeffBits-1:0] draw_o,
    output logic [Order:0]                sign_o
);

  localparam int RowBits = CoeffBits * pairs(Order);
  typedef logic [CoeffBits-1:0] coeff_t;
  typedef logic [IndexBits-1:0] index_t;

  // P is odd, so an index can hold it: that position is the bubble.
  logic running_q, launch, adding_q, resuming_q;
  logic [2:0] sweep_q;
  logic [1:0] digit_q;
  index_t index_q;
  coeff_t range_q;

  assign launch = running_q && index_q != index_t'(P);

  always_ff @(posedge clk_i) begin
    if (wipe_i.active || running_q && !launch && sweep_q == 3'(DrawSweeps - 1)) begin
      {running_q, sweep_q, index_q} <= '0;
    end else if (start_i) begin
      {running_q, sweep_q} <= {1'b1, 3'(first_sweep(kind_i))};
    end else if (running_q) begin
      {sweep_q, index_q} <= launch ? {sweep_q, index_q + 1'b1} : {sweep_q + 1'b1, index_t'(0)};
    end

    {adding_q, digit_q} <= {launch && sweep_q < 3'(WordSweeps), sweep_q[1:0]};
    resuming_q <= launch && sweep_q != 3'(first_sweep(kind_i));
    range_q <= !launch ? '0 : kind_i == SampleShort ? coeff_t'(P) - coeff_t'(index_q) :
        coeff_t'(kind_i == SampleSmall ? 3 : modulus(P));
  end

  logic [Order:0][WordSweeps-1:0][DrawRows-1:0] word;
  logic [Order:0][DrawRows-1:0] digit, digit_gated, bits, leaving, aligned, draw_digit;
  logic [Order:0][2*CoeffBits-2:0] stored, stored_q, rest;

  msntrup_wiped_ram #(.Shares(Order + 1), .Width(EntropyBits), .Depth(P)) u_words (
      .clk_i,
      .wipe_i,
      .we_i   (write_i),
      .waddr_i(windex_i),
      .wdata_i(word_i),
      .re_i   (launch && sweep_q < 3'(WordSweeps) || read_i && kind_i == SampleShort),
      .raddr_i(read_i ? rindex_i : index_q),
      .rdata_o(word)
  );

  msntrup_gated_flop #(.Width($bits(digit))) u_digit (
      .clk_i,
      .pass_i(adding_q),
      .d_i   (digit),
      .q_o   (digit_gated)
  );

  msntrup_skew #(.Order(Order), .Width(DrawRows)) u_bits (.clk_i, .d_i(digit_gated), .q_o(bits));

  msntrup_gated_flop #(.Width($bits(stored))) u_entry (
      .clk_i,
      .pass_i(resuming_q),
      .d_i   (stored),
      .q_o   (stored_q)
  );

  // Each row adds n or nothing, and halves the sum. The carries run one cycle behind.
  coeff_t [DrawRows:0] ranges;
  coeff_t [DrawRows:0][Order:0] sums, carries;
  assign ranges[0] = range_q;

  for (genvar r = 0; r < DrawRows; r++) begin : gen_row
    coeff_t [Order:0] addend, sum;
    msntrup_delay #(.Width(CoeffBits)) u_range (.clk_i, .d_i(ranges[r]), .q_o(ranges[r+1]));

    for (genvar s = 0; s <= Order; s++) begin : gen_share
      assign addend[s] = bits[s][r] ? ranges[r+1] : '0;
      assign {sums[r+1][s], leaving[s][DrawRows-1-r]} = {1'b0, sum[s]};
    end

    msntrup_full_adder #(.Order(Order), .Width(CoeffBits)) u_adder (
        .clk_i,
        .x_i    (sums[r]),
        .y_i    (addend),
        .z_i    (carries[r]),
        .rnd_i  (rnd_i[r*RowBits+:RowBits]),
        .sum_o  (sum),
        .carry_o(carries[r+1])
    );
  end

  msntrup_skew #(.Order(Order), .Width(DrawRows)) u_align (.clk_i, .d_i(leaving), .q_o(aligned));

  logic [Order:0][1:0][DrawRows-1:0] draw;

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    logic [CoeffBits-2:0] sum_q;
    coeff_t carry_q;
    always_ff @(posedge clk_i) begin
      carry_q <= stored_q[s][2*CoeffBits-2-:CoeffBits];
      sum_q <= sums[DrawRows][s][CoeffBits-2:0];
      for (int r = 0; r < DrawRows; r++) draw_digit[s][r] <= aligned[s][DrawRows-1-r];
    end

    assign digit[s] = word[s][digit_q];
    assign {carries[0][s], sums[0][s]} = {carry_q, 1'b0, stored_q[s][CoeffBits-2:0]};
    assign rest[s] = {carries[DrawRows][s], sum_q};
    assign draw_o[s] = coeff_t'({draw[s]});
    assign sign_o[s] = word[s][0][0];
  end

  logic write, unused_bits;
  logic [2:0] written_sweep;
  index_t written_index;
  assign unused_bits = ^{draw, sums[DrawRows]};

  msntrup_delay #(.Width(4), .Cycles(DrawRows + 3)) u_write (
      .clk_i,
      .d_i({launch, sweep_q}),
      .q_o({write, written_sweep})
  );

  always_ff @(posedge clk_i) begin
    written_index <= write ? written_index + 1'b1 : '0;
    done_o <= !wipe_i.active && !write && written_index != '0 &&
        written_sweep == 3'(DrawSweeps - 1);
  end

  msntrup_wiped_ram #(.Shares(Order + 1), .Width(2 * CoeffBits - 1), .Depth(P)) u_sums (
      .clk_i,
      .wipe_i,
      .we_i   (write),
      .waddr_i(written_index),
      .wdata_i(rest),
      .re_i   (launch),
      .raddr_i(index_q),
      .rdata_o(stored)
  );

  for (genvar half = 0; half < 2; half++) begin : gen_draws
    logic [Order:0][DrawRows-1:0] rdata;

    msntrup_wiped_ram #(.Shares(Order + 1), .Width(DrawRows), .Depth(P)) u_ram (
        .clk_i,
        .wipe_i,
        .we_i   (write && written_sweep == 3'(WordSweeps + half)),
        .waddr_i(written_index),
        .wdata_i(draw_digit),
        .re_i   (read_i),
        .raddr_i(rindex_i),
        .rdata_o(rdata)
    );

    for (genvar s = 0; s <= Order; s++) begin : gen_share
      assign draw[s][half] = rdata[s];
    end
  end

endmodule
