import time


def wait_for(condition, seconds=30):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


def reaches(feed, condition):
    def reached():
        feed.latest()
        state = feed.state
        return state if state.condition == condition else None

    return wait_for(reached)
