// SPDX-License-Identifier: Apache-2.0
// The KEM block with a source of secret entropy that stalls, and a fault to order.
module kem_ip_bench #(
    parameter int Order      = 1,
    parameter int P          = 29,
    parameter int Evaluation = 0,
    parameter int Stages     = 4,
    parameter int RqTaps     = 2,
    parameter int RqRows     = 6,
    parameter int R3Lanes    = 8
);

  /*verilator public_flat_rw_on*/
  logic clk_i, rst_ni, zeroize_i, irq_o, alert_o;
  logic [1:0] lock_i;
  logic [4:0] phase_o;
  logic [3:0] s_axi_wstrb;
  logic s_axi_awvalid, s_axi_wvalid, s_axi_bvalid, s_axi_arvalid, s_axi_rvalid;
  logic s_axi_awready, s_axi_wready, s_axi_bready, s_axi_arready, s_axi_rready;
  logic [11:0] s_axi_awaddr, s_axi_araddr;
  logic [31:0] s_axi_wdata, s_axi_rdata, entropy_data_i;
  logic [1:0] s_axi_bresp, s_axi_rresp;
  logic entropy_valid_i, sideload_key_valid_i, sideload_secret_valid_o;
  logic entropy_ready_o, sideload_key_ready_o, sideload_secret_ready_i;
  logic [8*Order+7:0] sideload_key_data_i, sideload_secret_data_o;
  bit upset_i, steady_i;
  int words_drawn;
  /*verilator public_off*/

  logic secret_entropy_valid_i, secret_entropy_ready_o;
  logic [Order:0][31:0] secret_entropy_data_i;

  msntrup_kem_ip #(
      .Order     (Order),
      .P         (P),
      .Evaluation(Evaluation),
      .Stages    (Stages),
      .RqTaps    (RqTaps),
      .RqRows    (RqRows),
      .R3Lanes   (R3Lanes)
  ) u_dut (.*);

  always_ff @(posedge clk_i) begin
    if (secret_entropy_valid_i && secret_entropy_ready_o) words_drawn <= words_drawn + 1;
    if (!secret_entropy_valid_i || secret_entropy_ready_o) begin
      secret_entropy_valid_i <= steady_i || $urandom % 3 != 0;
      for (int s = 0; s <= Order; s++) secret_entropy_data_i[s] <= $urandom;
    end
  end

  // With upset_i, the generator's bits stop.
  always @(negedge clk_i) begin
    if (upset_i) force u_dut.rnd = '0;
    else release u_dut.rnd;
  end

endmodule
