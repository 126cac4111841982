"""Small widgets. None of them knows the station."""
