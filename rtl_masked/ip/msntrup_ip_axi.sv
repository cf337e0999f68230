// SPDX-License-Identifier: Apache-2.0
// Public: the AXI4-Lite handshakes and address checks. No data passes through here.
//
// One write and one read can be under way, independently. A write's data is on the bus in the cycle
// of write_o. A read's data is due ReadLatency cycles after read_o, in the cycle of answer_o.
module msntrup_ip_axi
  import msntrup_ip_pkg::*;
  import msntrup_ip_regs_pkg::*;
#(
    parameter int Evaluation = 0,
    parameter bit Kem        = 1'b0
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic       awvalid_i,
    input  address_t   awaddr_i,
    input  logic       wvalid_i,
    input  logic [3:0] wstrb_i,
    output logic       bvalid_o,
    input  logic       bready_i,
    output logic [1:0] bresp_o,
    input  logic       arvalid_i,
    input  address_t   araddr_i,
    output logic       rvalid_o,
    input  logic       rready_i,
    output logic [1:0] rresp_o,

    output request_t write_o,  // its `valid` is AWREADY and WREADY
    output request_t read_o,   // its `valid` is ARREADY; the rest holds until the next read
    output logic     answer_o
);

  localparam logic [1:0] Okay = 2'b00, SlaveError = 2'b10;
  // A secret word passes its RAM and its lane's gate.
  localparam int ReadLatency = 2;

  logic [ReadLatency-1:0] reading_q;
  logic take_write, take_read, writable, readable;

  assign take_write = awvalid_i && wvalid_i && !write_o.valid && !bvalid_o;
  assign take_read = arvalid_i && !read_o.valid && reading_q == '0 && !rvalid_o;
  assign writable = is_writable(awaddr_i) && (Kem || awaddr_i < FirstKemRegister) &&
      (Evaluation != 0 || awaddr_i != RegEvaluation);
  assign readable = is_readable(araddr_i) && (Kem || araddr_i < FirstKemRegister);

  assign answer_o = reading_q[ReadLatency-1];
  assign bresp_o = write_o.allowed ? Okay : SlaveError;
  assign rresp_o = read_o.allowed ? Okay : SlaveError;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {write_o, bvalid_o, read_o, reading_q, rvalid_o} <= '0;
    end else begin
      write_o.valid <= 1'b0;
      if (take_write) write_o <= '{valid: 1'b1, allowed: writable && &wstrb_i, address: awaddr_i};
      bvalid_o <= write_o.valid || bvalid_o && !bready_i;

      read_o.valid <= 1'b0;
      if (take_read) read_o <= '{valid: 1'b1, allowed: readable, address: araddr_i};
      reading_q <= {reading_q[ReadLatency-2:0], read_o.valid};
      rvalid_o <= answer_o || rvalid_o && !rready_i;
    end
  end

`ifdef MSNTRUP_ASSERT
  msntrup_assert_stream #(.Width(2)) u_assert_b (
      .clk_i,
      .clear_i(!rst_ni),
      .valid_i(bvalid_o),
      .ready_i(bready_i),
      .data_i (bresp_o)
  );

  msntrup_assert_stream #(.Width(2)) u_assert_r (
      .clk_i,
      .clear_i(!rst_ni),
      .valid_i(rvalid_o),
      .ready_i(rready_i),
      .data_i (rresp_o)
  );
`endif

endmodule
