"""Cameras: USB microscopes, Pi camera modules, replayed files and the simulated microscope.

`choice.choose_camera` turns a setting into a `driver.Driver`. A `feed.Feed` runs that on its own thread, holding the
`lease` and locking the `exposure`. Callers read the feed's `state`, preview its `latest` frame and `capture` new ones.
"""
