// An AND with no register inside. Every settled value is independent of the secrets, but both
// products of a share arrive at its last XOR together, which then flickers with a_i[s] & b.
module glitchy_and (
    input  logic [1:0] a_i,
    input  logic [1:0] b_i,
    input  logic [1:0] rnd_i,
    output logic [1:0] z_o
);
  for (genvar s = 0; s < 2; s++) begin : gen_share
    assign z_o[s] = (rnd_i[0] ^ (a_i[s] & b_i[0])) ^ (rnd_i[1] ^ (a_i[s] & b_i[1]));
  end
endmodule

// The same product twice: from a sound gadget, and from the one above.
module glitchy (
    input  logic       clk_i,
    input  logic       rst_i,
    input  logic [1:0] a_i,
    input  logic [1:0] b_i,
    input  logic [2:0] rnd_i,
    output logic [1:0] sound_o,
    output logic [1:0] quick_o
);
  logic [1:0] a_q, quick;
  msntrup_hpc2 u_sound (.clk_i, .b_i, .a_i(a_q), .rnd_i(rnd_i[2]), .z_o(sound_o));
  glitchy_and u_quick (.a_i, .b_i, .rnd_i(rnd_i[1:0]), .z_o(quick));

  always_ff @(posedge clk_i) begin
    a_q     <= a_i;
    quick_o <= rst_i ? '0 : quick;
  end
endmodule
