# SPDX-License-Identifier: Apache-2.0
"""How well `msntrup explore` estimates area, and the syntheses that its model is fitted to.

    python tests/benchmarks/explore_area.py [--again] [SETTING ...]

A SETTING is P,ORDER,TAPS,ROWS,LANES,WIDTH,SHARING,HARDENED,SPLIT,ROUND,OVERLAP. Each is
synthesized and added to the record; --again does so for all recorded ones.
Each error that it prints is that of a model fitted to the other syntheses.
"""

import argparse
import csv

from msntrup.design import MASKED_CORE, load_design
from msntrup.explore.area import SYNTHESES, UNITS, AreaModel, recorded_syntheses, unit_areas
from msntrup.explore.space import NAMES
from msntrup.netlists.report import make_report
from msntrup.params import PARAM_SETS

KEYS = ("P", "Order", *NAMES)


def measured(p, order, *setting):
    (params,) = (each for each in PARAM_SETS.values() if each.p == p)
    design = load_design(MASKED_CORE, order, params, None, dict(zip(NAMES, setting, strict=True)))
    return unit_areas(make_report(design, "asic"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*", type=lambda text: tuple(map(int, text.split(","))))
    parser.add_argument("--again", action="store_true")
    args = parser.parse_args()
    rows = [tuple(map(int, line.split(","))) for line in SYNTHESES.read_text().split()[1:]]
    record = {row[: len(KEYS)]: row[len(KEYS) :] for row in rows}
    for key in [*(record if args.again else ()), *args.settings]:
        record[key] = measured(*key)
        with SYNTHESES.open("w", newline="") as file:
            lines = [KEYS + UNITS, *(key + areas for key, areas in record.items())]
            csv.writer(file, lineterminator="\n").writerows(lines)
    syntheses = recorded_syntheses()
    for key, each in zip(record, syntheses, strict=True):
        model = AreaModel([other for other in syntheses if other is not each])
        error = model.ge(each.core, each.order) / sum(each.areas) - 1
        print(*key, f"{sum(each.areas):,} GE", f"{error:+.1%}", sep="\t")


if __name__ == "__main__":
    main()
