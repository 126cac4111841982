"""Work on pictures that needs no bank: loading, preparing, augmenting, judging quality, and finding overlaps."""
