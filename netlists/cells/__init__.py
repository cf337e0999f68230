"""What each kind of cell does, in terms of gates, flip-flops and RAMs."""
