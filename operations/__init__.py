"""Setting up and looking after a wall: starting its nodes, finding faults, and calibrating."""
