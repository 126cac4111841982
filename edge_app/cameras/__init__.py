"""Cameras. `choice.choose_camera` turns a setting into a `driver.Driver`, and a `feed.Feed` keeps that running.

with Feed(choose_camera("usb"), station_home()) as feed:
    feed.state      # at once: is it working and, if not, what to do
    feed.latest()   # at once: the newest preview frame, if any
    feed.capture()  # a frame exposed after this call, with the camera's settings
"""
