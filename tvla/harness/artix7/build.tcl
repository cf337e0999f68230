# Builds harness.bit: vivado -mode batch -source build.tcl
# An example for a Digilent Arty A7-100T. It has not been run through Vivado.

set part xc7a100tcsg324-1
# This must agree with the period in harness.xdc.
set clock_hz 100000000
set baud 1000000

cd [file dirname [file normalize [info script]]]
file delete harness.bit

set listing [open sources.txt]
fconfigure $listing -encoding utf-8
foreach path [split [string trim [read $listing]] "\n"] {
  read_verilog -sv [list $path]
}
close $listing
read_xdc harness.xdc

# LUT combining and shift registers could put two shares in one cell. Retiming stays off, and
# phys_opt_design is left out, because both move the registers that stop glitches.
synth_design -top msntrup_harness_top -part $part -no_lc -no_srlextract -resource_sharing off \
  -generic CyclesPerBit=[expr {round(double($clock_hz) / $baud)}]
opt_design
place_design
route_design

report_utilization -hierarchical -file utilization.txt
report_timing_summary -file timing.txt
write_checkpoint -force harness.dcp

foreach check {-setup -hold} {
  if {[get_property SLACK [get_timing_paths $check]] < 0} {
    error "timing is not met; see timing.txt"
  }
}
write_bitstream harness.bit
