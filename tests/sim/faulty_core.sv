// Takes a toy key and ciphertexts, and answers with zeros. The first ciphertext byte picks a rule
// of the streams to break.
module faulty_core (
    input logic clk_i, rst_ni, zeroize_i, sk_valid_i, pk_valid_i, ct_valid_i, ss_ready_i,
    input logic [7:0] sk_data_i, pk_data_i, ct_data_i,
    output logic zeroize_done_o, sk_ready_o, pk_ready_o, ct_ready_o, ss_valid_o,
    output logic [7:0] ss_data_o,
    output logic [3:0] phase_o
);
  import msntrup_pkg::*;

  localparam int PkAt = sk_bytes(29);
  localparam int CtAt = PkAt + pk_bytes(29);
  localparam int SsAt = CtAt + ct_bytes(29);

  typedef enum {None, Hang, ShowData, Withdraw, Change, TooFew, TooMany, Assertion} fault_e;

  int step, fault;
  logic odd;

  assign zeroize_done_o = step == 0;
  assign sk_ready_o = step < PkAt;
  assign pk_ready_o = step >= PkAt && step < CtAt;
  assign ct_ready_o = step >= CtAt && step < SsAt;
  assign ss_valid_o = step >= SsAt && fault != Hang && !(fault == Withdraw && odd);
  assign ss_data_o = 8'(fault == ShowData || (fault == Change && ss_valid_o && odd));
  assign phase_o = PhaseOutput;

  always_ff @(posedge clk_i) begin
    odd <= !odd;
    if (sk_valid_i && sk_ready_o || pk_valid_i && pk_ready_o || ct_valid_i && ct_ready_o ||
        ss_valid_o && ss_ready_i) begin
      step <= step == SsAt + 31 + int'(fault == TooMany) - int'(fault == TooFew) ? CtAt : step + 1;
      if (step == CtAt) fault <= int'(ct_data_i);
    end
    if (!rst_ni || zeroize_i) {step, fault} <= '0;
    else assert (fault != Assertion) else $fatal(1, "as asked");
  end
endmodule
