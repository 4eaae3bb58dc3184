from monitor.sources import Clock


class SkippingClock:
    """Time that passes only by sleeping, and at no cost."""

    def __init__(self):
        self.slept = []
        self.seconds = 0.0
        self.clock = Clock(lambda: self.seconds, self._sleep)

    def _sleep(self, seconds):
        self.slept.append(seconds)
        self.seconds += seconds
