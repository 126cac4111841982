"""From descriptor vectors to a finding."""
