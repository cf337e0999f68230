"""What each gadget computes, on arrays of unshared values. The descriptions name these."""

from msntrup.design import Values


def hpc2(a_i: Values, b_i: Values) -> Values:
    return a_i & b_i


def toffoli(a_i: Values, b_i: Values, c_i: Values) -> Values:
    return (a_i & b_i) ^ c_i


def refresh(a_i: Values) -> Values:
    return a_i


def full_adder(x_i: Values, y_i: Values, z_i: Values) -> tuple[Values, Values]:
    return x_i ^ y_i ^ z_i, (x_i & y_i) | (x_i & z_i) | (y_i & z_i)
