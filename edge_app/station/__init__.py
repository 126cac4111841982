"""`Station` joins camera, recogniser and log. The console and the service are thin layers over it.

with LiveStation(home, camera="usb") as station:
    station.status()                               # at once, whatever else is going on
    station.preview()                              # at once: the newest frame, if any
    station.open_consignment(Consignment("BL 17", declaration=Declaration(("Cedrela odorata",))))
    inspection = station.capture()                 # blocks; .finding, .saved, .specimen
    station.capture(another_spot=True)
    station.decide(inspection.specimen, Decision("sample", seal="0042"))
    station.close_consignment()                    # its Summary
    station.log                                    # for reading history
"""

from edge_app.station.banks import LoadedBank
from edge_app.station.collection import Collected
from edge_app.station.inspector import CheckResult, Inspection
from edge_app.station.live import LiveStation
from edge_app.station.station import Station
from edge_app.station.status import Status

__all__ = ["CheckResult", "Collected", "Inspection", "LiveStation", "LoadedBank", "Station", "Status"]
