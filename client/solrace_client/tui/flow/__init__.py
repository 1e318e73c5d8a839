"""What leads to what: the menu, connecting, running a plan, and following a room's phases."""
