`include "parts/widths.svh"

// Linear, at order 2, with split and wide sharings, public data, a control and a reset.
module mixed (
    input  logic                        clk,
    input  logic                        rst,
    input  logic [                 1:0] mode,
    input  logic [                 4:0] a0, a1, a2,
    input  logic [2:0][`MIXED_WIDE-1:0] wide,
    input  logic [                 4:0] offset,
    output logic [                 4:0] y0, y1, y2,
    output logic [2:0][`MIXED_WIDE-1:0] rotated,
    output logic [                 4:0] echo,
    output logic                        alive
);
  assign echo = ~offset;
  always_ff @(posedge clk) begin
    if (rst) alive <= 1'b1;
    {y0, y1, y2} <= alive && !rst && mode == 2 ? {a0 ^ offset, a1, a2} : '0;
    for (int s = 0; s < 3; s++) rotated[s] <= {wide[s][0], wide[s][`MIXED_WIDE-1:1]};
  end
endmodule
