"""The station: captures a frame, runs a species bank on it, shows the finding and logs it."""
