"""The laboratory: turns reference images into a species bank, measures it and publishes it."""
