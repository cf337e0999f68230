// Counts secret bits, and tells whether there were exactly target_i of them.
//
// Function:  the counter starts at ~target_i while clear_i is set. finish_i adds one more, which
//            carries out of the top only if the count was right. equal_o keeps that until forget_i.
// Latency:   a bit every cycle. equal_o is ready after done_o, Bits + 1 cycles after finish_i.
// Random:    Bits * d(d+1)/2 fresh bits a cycle, until two cycles into clear_i.
// Security:  PINI with glitches and transitions. Each counter bit feeds back through a share-wise
//            XOR only, never through its own gadget, so it needs no bubbles.
module msntrup_tally
  import msntrup_gadget_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int Bits       = 10,
    localparam int RandomBits = Bits * pairs(Order)
) (
    input  logic                  clk_i,
    input  logic                  clear_i,
    input  logic [Bits-1:0]       target_i,
    input  logic                  valid_i,
    input  logic [Order:0]        bit_i,
    input  logic                  finish_i,
    input  logic                  forget_i,
    input  logic [RandomBits-1:0] rnd_i,
    output logic                  done_o,
    output logic [Order:0]        equal_o
);

  logic finish_q;
  logic [Order:0] bit_q;
  logic [Order:0][Bits-1:0] count_d, count_q, carry_in, carry;

  msntrup_gated_flop #(.Width(Order + 1)) u_entry (
      .clk_i,
      .pass_i(valid_i),
      .d_i   (bit_i),
      .q_o   (bit_q)
  );

  always_ff @(posedge clk_i) finish_q <= finish_i;
  msntrup_delay #(.Cycles(Bits)) u_done (.clk_i, .d_i(finish_q), .q_o(done_o));

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    assign carry_in[s] = {carry[s][Bits-2:0], bit_q[s] ^ (s == 0 && finish_q)};
    assign count_d[s]  = !clear_i ? count_q[s] ^ carry_in[s] : s == 0 ? ~target_i : '0;

    always_ff @(posedge clk_i) begin
      if (forget_i) equal_o[s] <= 1'b0;
      else if (done_o) equal_o[s] <= carry[s][Bits-1];
    end
  end

  // The counter is also the delayed copy of the gadgets' early operand.
  msntrup_flop #(.Width($bits(count_d))) u_count (.clk_i, .d_i(count_d), .q_o(count_q));

  msntrup_hpc2_leaf #(.Order(Order), .Width(Bits)) u_carry (
      .clk_i,
      .b_i  (count_d),
      .b_q_i(count_q),
      .a_i  (carry_in),
      .c_i  ('0),
      .rnd_i,
      .z_o  (carry)
  );

endmodule
