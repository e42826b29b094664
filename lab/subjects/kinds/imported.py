"""Something that another tool measured. The lab has its results, and nothing to start."""

from collections.abc import Callable

from lab.errors import LabError
from lab.subjects.contents import identify
from lab.subjects.kinds.kind import Draft, Kind, Version
from lab.subjects.protocol.conversation import Launch
from lab.subjects.sandbox.process import Pulse
from lab.subjects.source.tree import Source


class Imported(Kind):
    name = "imported"
    capabilities = frozenset()

    def draft(self, revision: str, file_name: str) -> Draft:
        version = f"{self.subject}/{revision}"
        return Draft(revision, version, file_name, identify(version))

    def resolve(self, revision: str) -> Draft:
        raise self._not_measurable()

    def launch(self, version: Version, read_source: Callable[[], Source], pulse: Pulse) -> Launch:
        raise self._not_measurable()

    def _not_measurable(self) -> LabError:
        return LabError(f"The results of {self.subject} were imported, so the lab cannot measure it.")
