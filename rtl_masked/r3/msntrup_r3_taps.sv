// SPDX-License-Identifier: Apache-2.0
// Stores 1/g, and streams the taps of each block of the product in R/3.
//
// Function:  takes P trits in index order. A tap is the coefficient at the position's column, less
//            that at its row in all but the last chain of a split product. It is zero outside the
//            useful blocks. Trits are two-bit numbers, in which 3 is another zero.
// Latency:   a tap follows position_i by TermCycles.
// Random:    tap_bits * d(d+1)/2 fresh bits a cycle, while streaming.
// Security:  PINI with glitches and transitions, by composition. It holds bubbles when idle.
module msntrup_r3_taps
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_r3_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int P          = 761,
    parameter  bit Split      = 1'b1,
    localparam int RandomBits = AdderAnds * pairs(Order)
) (
    input  logic                  clk_i,
    input  wipe_t                 wipe_i,
    input  logic                  write_i,
    input  logic [Order:0][1:0]   trit_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input  position_t             position_i,
    input  logic [RandomBits-1:0] rnd_i,       // only with Split
    /* verilator lint_on UNUSEDSIGNAL */
    output logic [Order:0][1:0]   tap_o
);

  typedef logic [index_bits(P)-1:0] index_t;
  localparam int Copies = Split ? 2 : 1;

  index_t windex_q;
  always_ff @(posedge clk_i) begin
    if (wipe_i.active) windex_q <= '0;
    else if (write_i) windex_q <= windex_q == index_t'(P - 1) ? '0 : windex_q + 1'b1;
  end

  logic [Copies-1:0] read_q;
  logic [Copies-1:0][Order:0][1:0] stored;
  logic [Order:0][1:0] tap;

  for (genvar copy = 0; copy < Copies; copy++) begin : gen_copy
    place_t place;
    logic reading;
    assign place = copy == 0 ? position_i.column : position_i.row;
    assign reading = position_i.useful && place < place_t'(P) && (copy == 0 || !position_i.last);
    always_ff @(posedge clk_i) read_q[copy] <= reading;

    msntrup_wiped_ram #(.Shares(Order + 1), .Width(2), .Depth(P)) u_ram (
        .clk_i,
        .wipe_i,
        .we_i   (write_i),
        .waddr_i(windex_q),
        .wdata_i(trit_i),
        .re_i   (reading),
        .raddr_i(index_t'(place)),
        .rdata_o(stored[copy])
    );
  end

  if (Split) begin : gen_difference
    logic [Order:0][1:0] negated;
    for (genvar s = 0; s <= Order; s++) begin : gen_share
      assign negated[s] = {stored[1][s][0], stored[1][s][1]};
    end

    msntrup_r3_adders #(.Order(Order), .Sides(1)) u_adder (
        .clk_i,
        .side_i (1'b0),
        .use_a_i(read_q[0]),
        .use_b_i(read_q[1]),
        .a_i    (stored[0]),
        .b_i    (negated),
        .rnd_i,
        .z_o    (tap)
    );
  end else begin : gen_coefficient
    msntrup_gated_flop #(.Width($bits(tap))) u_entry (
        .clk_i,
        .pass_i(read_q[0]),
        .d_i   (stored[0]),
        .q_o   (tap)
    );
  end

  msntrup_delay #(.Width($bits(tap)), .Cycles(TermCycles - (Split ? ReadCycles : 2))) u_late (
      .clk_i,
      .d_i(tap),
      .q_o(tap_o)
  );

endmodule
