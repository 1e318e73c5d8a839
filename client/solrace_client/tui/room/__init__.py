"""The screens of a room, one for each phase, and the state that they share."""
