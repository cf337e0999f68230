// SPDX-License-Identifier: Apache-2.0
// One division step of Bernstein and Yang, on a stream of pairs of coefficients modulo Q.
//
// first_i marks the word whose lane Lead holds (f0, g0). From there on, a pair (f, g) gives
// f0 g - g0 f, times a constant, as its new g. Its f, or its g if the step swaps, becomes the f of
// the next pair. That shift divides g by x, and later in the stream it multiplies v by x.
module msntrup_plain_divstep #(
    parameter  int Q         = 4591,
    parameter  int Width     = 1,     // pairs in a word
    parameter  int Lead      = 0,
    parameter  int DeltaBits = 12,
    localparam int Bits      = $clog2(Q)
) (
    input  logic                       clk_i,
    input  logic                       clear_i,
    input  logic                       first_i,
    input  logic [DeltaBits-1:0]       delta_i,  // delta - 1, with first_i
    input  logic [Width-1:0][Bits-1:0] f_i,
    input  logic [Width-1:0][Bits-1:0] g_i,
    output logic                       first_o,
    output logic [DeltaBits-1:0]       delta_o,
    output logic [Width-1:0][Bits-1:0] f_o,
    output logic [Width-1:0][Bits-1:0] g_o
);

  localparam int Latency = Q == 3 ? 2 : 5;
  typedef logic [Bits-1:0] residue_t;

  logic swap, swap_q;
  residue_t [Width-1:0] f_q, g_q, kept;
  residue_t carried_q;

  assign swap = !delta_i[DeltaBits-1] && g_i[Lead] != '0;

  always_ff @(posedge clk_i) begin
    if (clear_i) {swap_q, delta_o} <= '0;
    else if (first_i) {swap_q, delta_o} <= {swap, swap ? ~delta_i : delta_i + 1'b1};
    {f_q, g_q} <= {f_i, g_i};
    carried_q <= kept[Width-1];
  end

  assign f_o = (Width * Bits)'({kept, carried_q});

  msntrup_delay #(
      .Width (Width * Bits),
      .Cycles(Latency - 1)
  ) u_kept (
      .clk_i,
      .d_i(swap_q ? g_q : f_q),
      .q_o(kept)
  );

  msntrup_delay #(.Cycles(Latency + (Lead == Width - 1 ? 1 : 0))) u_first (
      .clk_i,
      .d_i(first_i),
      .q_o(first_o)
  );

  if (Q == 3) begin : gen_ternary
    // A residue's bit 0 means 1, and its bit 1 means -1.
    function automatic residue_t times(residue_t a, residue_t b);
      return {|(a & {b[0], b[1]}), |(a & b)};
    endfunction

    function automatic residue_t minus(residue_t a, residue_t b);
      return b[0] ? {a == '0, a[1]} : b[1] ? {a[0], a == '0} : a;
    endfunction

    // f0 is its own inverse.
    residue_t ratio_q;

    always_ff @(posedge clk_i) begin
      if (clear_i) ratio_q <= '0;
      else if (first_i) ratio_q <= times(f_i[Lead], g_i[Lead]);
      for (int i = 0; i < Width; i++) g_o[i] <= minus(g_q[i], times(ratio_q, f_q[i]));
    end
  end else begin : gen_large
    typedef logic [2*Bits-1:0] product_t;
    residue_t f0_q, minus_g0_q;

    always_ff @(posedge clk_i) begin
      if (clear_i) {f0_q, minus_g0_q} <= '0;
      else if (first_i) {f0_q, minus_g0_q} <= {f_i[Lead], residue_t'(Q) - g_i[Lead]};
    end

    for (genvar i = 0; i < Width; i++) begin : gen_lane
      product_t of_g_q, of_f_q;
      logic [2*Bits:0] sum_q;

      always_ff @(posedge clk_i) begin
        of_g_q <= product_t'(f0_q) * product_t'(g_q[i]);
        of_f_q <= product_t'(minus_g0_q) * product_t'(f_q[i]);
        sum_q  <= {1'b0, of_g_q} + {1'b0, of_f_q};
      end

      msntrup_plain_montgomery #(.Q(Q)) u_reduce (.clk_i, .value_i(sum_q), .value_o(g_o[i]));
    end
  end

endmodule
