// SPDX-License-Identifier: Apache-2.0
// Makes a secret polynomial from P words of entropy, in shares and in fixed time.
//
// Function:  write_i stores the words. A start_i with op_i then gives the coefficients 0, P-1, ...,
//            1, from one word after the other: value_o if uniform, else trit_o as {minus, plus}.
//            Both are zero while they are not valid.
// Latency:   busy_o lasts for sample_cycles after start_i. It never stalls.
// Random:    sampler_bits * d(d+1)/2 fresh bits a cycle, while busy.
// Security:  PINI with glitches and transitions, by composition.
module msntrup_sampler_unit
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_sampler_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int P          = 761,
    localparam int IndexBits  = index_bits(P),
    localparam int RandomBits = sampler_bits(P) * pairs(Order)
) (
    input logic                  clk_i,
    input wipe_t                 wipe_i,
    input logic [RandomBits-1:0] rnd_i,

    input logic                            write_i,
    input logic [IndexBits-1:0]            windex_i,
    input logic [Order:0][EntropyBits-1:0] word_i,

    input  sample_e op_i,
    input  logic    start_i,
    output logic    busy_o,

    output logic [IndexBits-1:0]          index_o,
    output logic                          trit_valid_o,
    output logic [Order:0][1:0]           trit_o,
    output logic                          value_valid_o,
    output logic [Order:0][CoeffBits-1:0] value_o
);

  localparam int DrawBits = DrawAnds * pairs(Order);
  localparam int Period = choice_period(P);

  sample_e kind_q;
  logic begins, begun_q, drawn, giving_q, due, read, read_q, is_short;
  logic [IndexBits:0] given_q;
  logic [index_bits(Period)-1:0] slot_q;

  assign begins = start_i && op_i != SampleNothing;
  assign busy_o = begins || kind_q != SampleNothing;
  assign is_short = kind_q == SampleShort;
  assign due = !is_short || slot_q == $bits(slot_q)'(Period - 1);
  assign read = giving_q && slot_q == '0 && given_q < (IndexBits + 1)'(P);

  // Two more turns let the last coefficient through.
  always_ff @(posedge clk_i) begin
    if (wipe_i.active || due && given_q == (IndexBits + 1)'(P + 1)) begin
      kind_q <= SampleNothing;
      {giving_q, given_q, slot_q} <= '0;
    end else begin
      if (begins) kind_q <= op_i;
      if (drawn) giving_q <= 1'b1;
      if (giving_q) slot_q <= due ? '0 : slot_q + 1'b1;
      if (giving_q && due) given_q <= given_q + 1'b1;
    end
    {begun_q, read_q} <= {begins, read};
  end

  logic [Order:0][CoeffBits-1:0] draw, draw_q;
  logic [Order:0][IndexBits-1:0] place;
  logic [Order:0] sign;
  logic [Order:0][1:0] chosen;
  logic is_chosen, is_drawn_q;

  msntrup_sampler_draws #(.Order(Order), .P(P)) u_draws (
      .clk_i,
      .wipe_i,
      .rnd_i   (rnd_i[DrawBits-1:0]),
      .write_i,
      .windex_i,
      .word_i,
      .start_i (begun_q),
      .kind_i  (kind_q),
      .done_o  (drawn),
      .read_i  (read),
      .rindex_i(given_q[IndexBits-1:0]),
      .draw_o  (draw),
      .sign_o  (sign)
  );

  msntrup_sampler_chooser #(.Order(Order), .P(P)) u_chooser (
      .clk_i,
      .active_i(giving_q && is_short),
      .launch_i(read_q && is_short),
      .draw_i  (place),
      .sign_i  (sign),
      .rnd_i   (rnd_i[RandomBits-1:DrawBits]),
      .valid_o (is_chosen),
      .trit_o  (chosen)
  );

  msntrup_gated_flop #(.Width($bits(draw))) u_exit (
      .clk_i,
      .pass_i(read_q && !is_short),
      .d_i   (draw),
      .q_o   (draw_q)
  );

  always_ff @(posedge clk_i) is_drawn_q <= read_q && !is_short;
  assign trit_valid_o = is_chosen && is_short || is_drawn_q && kind_q == SampleSmall;
  assign value_valid_o = is_drawn_q && kind_q == SampleUniform;
  assign value_o = value_valid_o ? draw_q : '0;

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    assign place[s] = draw[s][IndexBits-1:0];
    assign trit_o[s] = !trit_valid_o ? '0 :
        is_short ? chosen[s] : {(s == 0) ^ draw_q[s][1] ^ draw_q[s][0], draw_q[s][1]};
  end

  msntrup_index_down #(.Count(P)) u_index (
      .clk_i,
      .restart_i(!giving_q),
      .step_i   (trit_valid_o || value_valid_o),
      .index_o
  );

endmodule
