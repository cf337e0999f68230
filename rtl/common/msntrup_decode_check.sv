// SPDX-License-Identifier: Apache-2.0
// Notices a fault in decoding, by a second pass over the same bytes.
//
// start_i says that the first pass has ended, and must start the decoder again. again_o is set
// during that second pass. Both are compared by a checksum of their words, and by their verdict.
module msntrup_decode_check #(
    parameter int Width = 23
) (
    input  logic             clk_i,
    input  logic             clear_i,
    input  logic             decoding_i,  // in a first pass
    input  logic             start_i,
    input  logic             valid_i,
    input  logic             last_i,
    input  logic [Width-1:0] word_i,
    input  logic             verdict_i,   // after the last word
    output logic             again_o,
    output logic             fault_o
);

  logic [Width-1:0] sum_q;
  logic [Width:0] first_q;
  logic ended_q;

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      {again_o, ended_q, sum_q, first_q, fault_o} <= '0;
    end else begin
      again_o <= start_i || again_o && !(valid_i && last_i);
      ended_q <= again_o && valid_i && last_i;
      sum_q   <= valid_i ? {sum_q[Width-2:0], sum_q[Width-1] ^ sum_q[4]} ^ word_i : '0;
      if (start_i) first_q <= {verdict_i, sum_q};
      fault_o <= ended_q && first_q != {verdict_i, sum_q} || valid_i && !decoding_i && !again_o;
    end
  end

endmodule
