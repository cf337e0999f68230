// SPDX-License-Identifier: Apache-2.0
// The terms of a split product's last chain: each is the sum of m terms that lie Lanes apart.
//
// Function:  the first chain stores the running sums S[n] = term[n] + S[n - Lanes], the first m
//            blocks in one RAM and the rest in another. The last chain gives their differences.
// Latency:   term_i follows position_i by FoldCycles, and sum_o by AdderCycles more.
// Random:    4 * d(d+1)/2 fresh bits a cycle.
// Security:  PINI with glitches and transitions: the blocks take turns on two adders.
module msntrup_r3_term_sums
  import msntrup_pkg::*;
  import msntrup_gadget_pkg::*;
  import msntrup_r3_pkg::*;
#(
    parameter  int Order      = 1,
    parameter  int P          = 761,
    parameter  int Lanes      = 96,
    localparam int RandomBits = 2 * AdderAnds * pairs(Order)
) (
    input  logic                  clk_i,
    input  wipe_t                 wipe_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input  position_t             position_i,
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic [Order:0][1:0]   term_i,
    input  logic [RandomBits-1:0] rnd_i,
    output logic                  valid_o,
    output logic [Order:0][1:0]   sum_o
);

  localparam int Half = Lanes * ceil_div(P, Lanes);

  typedef struct packed {
    logic summing;
    logic giving;
    logic side;
    logic first_block;
    logic upper_read;
    logic upper_write;
  } control_t;

  /* verilator lint_off UNUSEDSIGNAL */
  control_t early, reading, adding, writing;
  /* verilator lint_on UNUSEDSIGNAL */

  assign early = '{
      summing: position_i.summing,
      giving: position_i.last,
      side: position_i.side,
      first_block: position_i.active && position_i.term < place_t'(Lanes),
      upper_read: position_i.term >= place_t'(Half + Lanes),
      upper_write: position_i.term >= place_t'(Half)
  };

  msntrup_delay #(.Width($bits(early)), .Cycles(FoldCycles - 1)) u_reading (
      .clk_i,
      .d_i(early),
      .q_o(reading)
  );

  always_ff @(posedge clk_i) adding <= reading;

  msntrup_delay #(.Width($bits(early)), .Cycles(AdderCycles)) u_writing (
      .clk_i,
      .d_i(adding),
      .q_o(writing)
  );

  // Both chains read one block behind their position.
  logic reads;
  logic [index_bits(Half)-1:0] raddr, waddr;
  logic [1:0][Order:0][1:0] stored;
  logic [Order:0][1:0] negated;
  assign reads = reading.summing || reading.giving;

  msntrup_index_down #(.Count(Half), .Start(Lanes % Half)) u_raddr (
      .clk_i,
      .restart_i(!reads),
      .step_i   (1'b1),
      .index_o  (raddr)
  );

  msntrup_index_down #(.Count(Half)) u_waddr (
      .clk_i,
      .restart_i(!writing.summing),
      .step_i   (1'b1),
      .index_o  (waddr)
  );

  for (genvar upper = 0; upper < 2; upper++) begin : gen_half
    msntrup_wiped_ram #(.Shares(Order + 1), .Width(2), .Depth(Half)) u_ram (
        .clk_i,
        .wipe_i,
        .we_i   (writing.summing && writing.upper_write == 1'(upper)),
        .waddr_i(waddr),
        .wdata_i(sum_o),
        .re_i   (reads),
        .raddr_i(raddr),
        .rdata_o(stored[upper])
    );
  end

  for (genvar s = 0; s <= Order; s++) begin : gen_share
    assign negated[s] = {stored[0][s][0], stored[0][s][1]};
  end

  msntrup_r3_adders #(.Order(Order)) u_adders (
      .clk_i,
      .side_i (adding.side),
      .use_a_i(adding.summing || adding.giving),
      .use_b_i((adding.summing || adding.giving) && !adding.first_block),
      .a_i    (adding.summing ? term_i : stored[!adding.first_block]),
      .b_i    (adding.summing ? stored[adding.upper_read] : negated),
      .rnd_i,
      .z_o    (sum_o)
  );

  assign valid_o = writing.giving;

endmodule
