"""Sources of frames, behind one interface."""
