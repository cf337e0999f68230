// SPDX-License-Identifier: Apache-2.0
// Leaf gadget: the share-crossing part of Width HPC2 ANDs.
//
// Function:  z = a & b, or with Toffoli set (a & b) ^ c.
// Latency:   b and rnd in cycle 0; a, c and b_q in cycle 1; z in cycle 2. It never stalls.
//            b_q must be b after one register, which the caller may share with other users of b.
// Random:    Width * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches; not O-PINI, so feedback needs a bubble between executions.
// Source:    HPC2 (Cassiers, Gregoire, Levi, Standaert), in the optimised form of COMPRESS.
(* keep_hierarchy = "yes", dont_touch = "true" *)
module msntrup_hpc2_leaf
  import msntrup_gadget_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Width      = 1,
    parameter  bit Toffoli    = 1'b0,
    localparam int RandomBits = Width * pairs(Order)
) (
    input  logic                      clk_i,
    input  logic [Order:0][Width-1:0] b_i,
    input  logic [Order:0][Width-1:0] b_q_i,
    input  logic [Order:0][Width-1:0] a_i,
    input  logic [Order:0][Width-1:0] c_i,
    input  logic [RandomBits-1:0]     rnd_i,
    (* keep *)
    output logic [Order:0][Width-1:0] z_o
);

  // synopsys dc_tcl_script_begin
  // set_ungroup [current_design] false
  // set_boundary_optimization [current_design] false
  // set_dont_retime [current_design] true
  // synopsys dc_tcl_script_end

  if (Order < 1 || Width < 1) begin : gen_illegal
    $fatal(1, "msntrup: a gadget's Order and Width must be 1 or more");
  end

  logic [RandomBits-1:0] rnd_q;
  msntrup_flop #(.Width(RandomBits)) u_rnd (.clk_i, .d_i(rnd_i), .q_o(rnd_q));

  // Entry [i][k] belongs to share i and to the k-th of the other shares.
  logic [Order:0][Order-1:0][Width-1:0] v_d, v_q, u_d, u_q, w_d, w_q;

  for (genvar i = 0; i <= Order; i++) begin : gen_share
    for (genvar k = 0; k < Order; k++) begin : gen_other
      localparam int J = k < i ? k : k + 1;
      localparam int Pair = pair_index(i, J) * Width;

      // The share's own product and addend ride in its first u, which saves a register.
      logic [Width-1:0] own;
      assign own = k == 0 ? (a_i[i] & b_q_i[i]) ^ (Toffoli ? c_i[i] : '0) : '0;

      assign v_d[i][k] = b_i[J] ^ rnd_i[Pair+:Width];
      assign u_d[i][k] = (~a_i[i] & rnd_q[Pair+:Width]) ^ own;
      assign w_d[i][k] = a_i[i] & v_q[i][k];
    end

    always_comb begin
      z_o[i] = u_q[i][0] ^ w_q[i][0];
      // The other u and w are never both set, so an OR sums them.
      for (int k = 1; k < Order; k++) z_o[i] ^= u_q[i][k] | w_q[i][k];
    end
  end

  msntrup_flop #(.Width($bits(v_d))) u_v (.clk_i, .d_i(v_d), .q_o(v_q));
  msntrup_flop #(.Width($bits(u_d))) u_u (.clk_i, .d_i(u_d), .q_o(u_q));
  msntrup_flop #(.Width($bits(w_d))) u_w (.clk_i, .d_i(w_d), .q_o(w_q));

`ifdef MSNTRUP_ASSERT
  logic [Order:0][Width-1:0] past_b;
  logic [Width-1:0] a, b, c, z, expected;

  always_comb begin
    {a, b, c, z} = '0;
    for (int i = 0; i <= Order; i++) {a, b, c, z} ^= {a_i[i], past_b[i], c_i[i], z_o[i]};
  end

  always_ff @(posedge clk_i) {past_b, expected} <= {b_i, (a & b) ^ (Toffoli ? c : '0)};

  msntrup_assert #(.Rule("b_q_i is b_i one cycle later")) u_assert_b_q (
      .clk_i,
      .broken_i(b_q_i != past_b)
  );

  msntrup_assert #(.Rule("the shares of an AND sum to the product"), .Warmup(2)) u_assert_z (
      .clk_i,
      .broken_i(z != expected)
  );
`endif

endmodule
