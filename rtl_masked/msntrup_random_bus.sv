// SPDX-License-Identifier: Apache-2.0
// Lends the core's random bits to the units that a step names, and makes the sharing of zero.
//
// Function:  an owner's port shows its slice of rnd_i, and every other port zeros. Without Overlap
//            the slices lie on top of each other, but for those of the tally and the factor, which
//            take the top bits. With it, only the two products share bits, and the bytes with the
//            factor. The sharing of zero takes the lowest bits, and pauses at rest, and for a unit
//            that leaves no room for it.
// Latency:   none, or with LateHash a cycle for hash_o; zero_o follows its controls by three.
// Random:    all of rnd_i.
// Security:  each bit passes one AND with a public enable, and has at most one user in a cycle.
module msntrup_random_bus
  import msntrup_schedule_pkg::*;
#(
    parameter  int                       Order     = 1,
    parameter  msntrup_core_pkg::sizes_t Sizes     = '1,
    parameter  bit                       Overlap   = 1'b0,
    parameter  int                       ZeroWidth = 14,
    parameter  bit                       LateHash  = 1'b0,
    localparam int                       Pairs     = msntrup_gadget_pkg::pairs(Order),
    localparam int                       ByteBits  = msntrup_byte_pkg::ByteUnitBits
) (
    input logic                       clk_i,
    input owners_t                    owners_i,
    input logic                       at_rest_i,
    input logic [Sizes.bus*Pairs-1:0] rnd_i,

    output logic [ByteBits*Pairs-1:0]           bytes_o,
    output logic [Sizes.factor_bits*Pairs-1:0]  factor_o,
    output logic [Sizes.product_bits*Pairs-1:0] product_o,
    output logic [Sizes.reducer_bits*Pairs-1:0] reducer_o,
    output logic [Sizes.r3_bits*Pairs-1:0]      r3_o,
    output logic [Sizes.hash_bits*Pairs-1:0]    hash_o,
    output logic [Sizes.tally_bits*Pairs-1:0]   tally_o,
    output logic [Order:0][ZeroWidth-1:0]       zero_o
);

  localparam int Zeros = Sizes.zero_bits;

  function automatic int above_zeros(int taken);
    return Zeros + taken <= Sizes.bus ? Zeros : 0;
  endfunction

  localparam int TallyLow = Sizes.bus - Sizes.tally_bits;
  localparam int FactorLow = (Overlap ? TallyLow : Sizes.bus) - Sizes.factor_bits;
  localparam int ByteLow =
      Overlap ? TallyLow - ByteBits : above_zeros(ByteBits + Sizes.tally_bits);
  localparam int HashLow = Overlap ? msntrup_pkg::min(ByteLow, FactorLow) - Sizes.hash_bits :
      above_zeros(Sizes.hash_bits);
  localparam int ReducerLow =
      Overlap ? Zeros + Sizes.product_bits : above_zeros(Sizes.reducer_bits + Sizes.tally_bits);
  localparam int R3Low = above_zeros(Sizes.r3_bits + Sizes.tally_bits);

  function automatic logic owns(owners_t owner);
    return (owners_i & owner) != '0;
  endfunction

  assign bytes_o = owns(ToBytes) ? rnd_i[ByteLow*Pairs+:$bits(bytes_o)] : '0;
  assign factor_o = owns(ToFactor) ? rnd_i[FactorLow*Pairs+:$bits(factor_o)] : '0;
  assign product_o = owns(ToProduct) ? rnd_i[Zeros*Pairs+:$bits(product_o)] : '0;
  assign reducer_o = owns(ToReducer) ? rnd_i[ReducerLow*Pairs+:$bits(reducer_o)] : '0;
  assign r3_o = owns(ToR3) ? rnd_i[R3Low*Pairs+:$bits(r3_o)] : '0;
  assign tally_o = owns(ToTally) ? rnd_i[TallyLow*Pairs+:$bits(tally_o)] : '0;

  // One probe in an idle HPC3 gadget sees two random inputs, so no glitch may bring it the bits
  // that another unit is using.
  if (LateHash) begin : gen_late_hash
    msntrup_gated_flop #(.Width($bits(hash_o))) u_hash (
        .clk_i,
        .pass_i(owns(ToHash)),
        .d_i   (rnd_i[HashLow*Pairs+:$bits(hash_o)]),
        .q_o   (hash_o)
    );
  end else begin : gen_hash
    assign hash_o = owns(ToHash) ? rnd_i[HashLow*Pairs+:$bits(hash_o)] : '0;
  end

  if (Zeros > 0) begin : gen_zero
    localparam owners_t Crowding = (ByteLow == 0 ? ToBytes : '0) |
        (ReducerLow == 0 ? ToReducer : '0) | (R3Low == 0 ? ToR3 : '0) |
        (HashLow == 0 ? ToHash : '0);

    msntrup_zero_sharing #(.Order(Order), .Width(ZeroWidth), .Sources(Zeros)) u_zero (
        .clk_i,
        .active_i(!at_rest_i && !owns(Crowding)),
        .rnd_i   (rnd_i[Zeros*Pairs-1:0]),
        .zero_o
    );
  end else begin : gen_no_zero
    logic unused_control;
    assign unused_control = clk_i ^ at_rest_i;
    assign zero_o = '0;
  end

  // Rows and lanes come in steps, so some bits may find no user.
  logic unused_rnd;
  assign unused_rnd = ^rnd_i;

endmodule
