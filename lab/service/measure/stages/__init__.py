"""All slow work, in the order in which a job meets it. A new stage is a file here, and a row of STAGES."""

from lab.service.measure.stages.building import Building
from lab.service.measure.stages.checking import Checking
from lab.service.measure.stages.counting import Counting
from lab.service.measure.stages.explaining import Explaining
from lab.service.measure.stages.listing import Listing
from lab.service.measure.stages.measuring import Measuring
from lab.service.measure.stages.naming import Naming
from lab.service.measure.stages.profiling import Profiling
from lab.service.measure.stages.repeating import Repeating
from lab.service.measure.stages.running import Running
from lab.service.measure.stages.shrinking import Shrinking
from lab.service.measure.stages.stage import Stage
from lab.service.measure.stages.timing import Timing

STAGES: dict[str, Stage] = {
    stage.name: stage
    for stage in (
        *(Building(), Listing(), Profiling(), Measuring()),
        *(Repeating(), Checking(), Naming(), Counting(), Timing(), Running()),
        *(Explaining(), Shrinking()),
    )
}
