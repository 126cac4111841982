"""`endgrain cameras`: list what can be chosen as the camera."""

import typer

from edge_app.text import say

app = typer.Typer()


@app.command()
def cameras() -> None:
    """List the cameras that are plugged in, without opening any."""
    from importlib.util import find_spec

    from edge_app.cameras.driver import Device
    from edge_app.cameras.pi import pi_devices
    from edge_app.cameras.state import CameraFault
    from edge_app.cameras.usb import usb_devices

    devices, notes = usb_devices(), []
    try:
        devices += pi_devices()
    except CameraFault as fault:
        notes.append(str(fault) if find_spec("picamera2") else "Pi cameras need picamera2, which is not installed.")
    if not devices:
        notes.insert(0, "No camera is plugged in.")
    devices += [Device("simulated", "drawn wood, for practice"), Device("PATH", "replays a folder, picture or video")]
    width = max(len(device.choice) for device in devices)
    for device in devices:
        say(f"{device.choice:<{width}}  {device.description}")
    say("\n".join(["", *notes, "Give a name from the first column to --camera, or to camera.source in the settings."]))
