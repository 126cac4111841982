"""Joining the matchers' scores, by a fixed rule (`fusion`) or by their local `competence` (`dynamic`)."""
