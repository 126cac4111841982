"""The console's screens. `aim` is the home screen, from which all others are reached."""
