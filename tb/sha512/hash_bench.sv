// SPDX-License-Identifier: Apache-2.0
// The masked SHA-512 with a source of random bits, which is off whenever the module is not busy.
module hash_bench #(
    parameter int Order       = 1,
    parameter int DigitWidth  = 32,
    parameter int DigestBytes = 64,
    parameter int LengthBits  = 32,
    parameter int RoundCycles = 0
) (
    input  logic                   clk_i,
    input  logic                   rst_ni,
    input  logic                   zeroize_i,
    output logic                   zeroize_done_o,
    output logic                   busy_o,
    input  logic                   msg_valid_i,
    output logic                   msg_ready_o,
    input  logic [8*(Order+1)-1:0] msg_data_i,
    input  logic                   msg_end_i,
    output logic                   digest_valid_o,
    input  logic                   digest_ready_i,
    output logic [8*(Order+1)-1:0] digest_data_o
);

  localparam int RandomBits =
      msntrup_sha512_engine_pkg::random_bits(Order, DigitWidth, RoundCycles);
  localparam int Words = (RandomBits + 31) / 32;

  logic [Words-1:0][31:0] random_q;
  logic [RandomBits-1:0] rnd_i;
  always_ff @(posedge clk_i) for (int i = 0; i < Words; i++) random_q[i] <= $urandom;
  assign rnd_i = busy_o ? RandomBits'(random_q) : '0;

  msntrup_sha512 #(
      .Order      (Order),
      .DigitWidth (DigitWidth),
      .DigestBytes(DigestBytes),
      .LengthBits (LengthBits),
      .RoundCycles(RoundCycles)
  ) u_dut (
      .*
  );

  logic was_reset = 1'b0;
  always @(posedge clk_i) begin
    if (!rst_ni) was_reset <= 1'b1;
    if (was_reset && !digest_valid_o && digest_data_o != '0) $fatal(1, "a digest byte shows early");
    if (was_reset && digest_valid_o && busy_o) $fatal(1, "busy while a digest byte is offered");
  end

endmodule
