`define MIXED_WIDE 70
