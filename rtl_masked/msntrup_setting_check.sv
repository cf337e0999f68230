// SPDX-License-Identifier: Apache-2.0
// Stops elaboration, with a message, if a parameter of a masked top is not legal.
module msntrup_setting_check
  import msntrup_pkg::*;
#(
    parameter int                         Order   = 1,
    parameter msntrup_core_pkg::setting_t Setting = '1
);

  if (Order < 1) begin : gen_illegal_order
    $fatal(1, "msntrup_core: Order must be 1 or more");
  end
  if (ParamSets[set_index(Setting.p)].p != Setting.p) begin : gen_illegal_set
    $fatal(1, "msntrup_core: P must be 653, 761, 857, 953, 1013, 1277, or 29 for the toy set");
  end
  if (Setting.taps < 2 || Setting.taps > 4) begin : gen_illegal_taps
    $fatal(1, "msntrup_core: RqTaps must be 2, 3 or 4");
  end
  if (Setting.most_rows < 1 || Setting.most_lanes < 2) begin : gen_illegal_widths
    $fatal(1, "msntrup_core: RqRows must be 1 or more, and R3Lanes 2 or more");
  end
  if (!(Setting.sharing inside {1, 2, 4, 8})) begin : gen_illegal_sharing
    $fatal(1, "msntrup_core: ReducerSharing must be 1, 2, 4 or 8");
  end
  if (Setting.group < 1) begin : gen_illegal_group
    $fatal(1, "msntrup_core: R3Group must be 1 or more");
  end
  if (!(Setting.hardened inside {0, 1})) begin : gen_illegal_hardened
    $fatal(1, "msntrup_core: Hardened must be 0 or 1");
  end
  if (!(Setting.split inside {0, 1})) begin : gen_illegal_split
    $fatal(1, "msntrup_core: R3Split must be 0 or 1");
  end
  if (Setting.hash_round != 0 &&
      !msntrup_sha512_engine_pkg::is_short_round(Setting.hash_width, Setting.hash_round))
  begin : gen_illegal_round
    $fatal(1, "msntrup_core: HashRound must be 0, or 10 or 11 at HashWidth 32, or 9 or 10 at 64");
  end
  if (!(Setting.overlap inside {0, 1})) begin : gen_illegal_overlap
    $fatal(1, "msntrup_core: Overlap must be 0 or 1");
  end
  if (Setting.overlap == 1 && Setting.sharing != 1) begin : gen_illegal_shared_overlap
    $fatal(1, "msntrup_core: with Overlap, ReducerSharing must be 1");
  end
  if (!(Setting.blinded inside {0, 1})) begin : gen_illegal_blinded
    $fatal(1, "msntrup_core: Blinded must be 0 or 1");
  end

endmodule
