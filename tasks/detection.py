"""One question of the awareness study, about one code type."""

from .reading import ReadingTask


class DetectionTask(ReadingTask):
    """The task folders that users have generated name this class."""
