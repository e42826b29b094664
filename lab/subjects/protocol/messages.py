"""The messages of docs/protocol.md, as far as the lab reads them."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import AfterValidator, BaseModel, Field, NonNegativeInt
from typing_extensions import TypedDict

from lab.analysis.metrics import JudgedBy, Metric

VERSION = 1

# Bounded, so that no sum overflows. It refuses NaN too.
Number = Annotated[float, Field(ge=-1e100, le=1e100)]


Samples = Annotated[list[Number], Field(min_length=1, max_length=1000)]
Metrics = Annotated[dict[str, Number | Samples], Field(max_length=100)]
Tolerance = Annotated[float, Field(ge=0, le=1e100)]
Count = Annotated[int, Field(ge=0, le=2**62)]
# A Java name may hold a lone surrogate, which no page or database takes.
Name = Annotated[str, AfterValidator(lambda text: text.encode(errors="backslashreplace").decode())]


class Declared(BaseModel):
    """A subject's own metric."""

    name: str = Field(pattern=r"^[\w.-]{1,64}$")
    title: str = Field("", max_length=100)
    unit: str = Field(max_length=32)
    better: Literal["higher", "lower"] = "lower"
    kind: Literal["exact", "noisy", "timed"] = "exact"
    aggregate: Literal["sum", "mean"] = "sum"
    run_tolerance: Tolerance = Metric.run_tolerance
    case_tolerance: Tolerance = Metric.case_tolerance
    case_minimum: Tolerance = Metric.case_minimum
    judged_by: JudgedBy = "nothing"
    shortest: Tolerance = Metric.shortest

    def metric(self) -> Metric:
        return Metric(title=self.title or self.name.replace("_", " "), **self.model_dump(exclude={"title"}))


class Hello(BaseModel):
    type: Literal["hello"]
    protocol: int
    source_hash: str | None = None
    capabilities: list[str] = []
    metrics: Annotated[list[Declared], Field(max_length=100)] | None = None
    files: list[str] = Field([], max_length=1000)  # What it runs, besides what its command names.


class Ready(BaseModel):
    type: Literal["ready"]


class Case(BaseModel):
    case: str
    kind: str = "method"
    size: NonNegativeInt = 0
    fingerprint: str | None = None
    has_parts: bool = False


class Skipped(BaseModel):
    file: str
    reason: str


class Cases(BaseModel):
    type: Literal["cases"]
    cases: list[Case]
    skipped: list[Skipped] = []


class Profiled(BaseModel):
    type: Literal["profiled"]
    status: Literal["ok", "crash"]
    reason: str | None = None


class Flow(TypedDict):
    edges: list[tuple[int, int, Number]]
    estimates: list[float]
    code: NotRequired[list[str]]  # Each block's, in hex.
    unrolled: NotRequired[list[tuple[int, int]]]  # A loop's first block, and the trips that one turn makes.


class Observed(TypedDict):
    method: NotRequired[str]
    estimates: list[float]
    counts: list[Number]
    code: NotRequired[list[str]]


class Part(BaseModel):
    case: str
    status: Literal["ok", "bailout", "crash", "failed"]
    reason: str | None = None
    code_hash: str | None = None
    metrics: Metrics | None = None


class Result(Part):
    type: Literal["result"]
    parts: list[Part] = []
    flow: Flow | None = None
    output: str = ""
    exit_code: int = 0
    observed: list[Observed] | None = None


class Counted(BaseModel):
    type: Literal["counted"]
    instructions: Count | None = None
    work: dict[str, dict[str, Count]] = {}  # By phase and function.


class Invented(BaseModel):
    type: Literal["invented"]
    calls: list[list[Any]]
    outcomes: list[dict[str, Any]]


class Called(BaseModel):
    type: Literal["called"]
    outcomes: list[dict[str, Any]]
    entered: bool


class Phase(BaseModel):
    name: str
    text: str


class Call(BaseModel):
    """A row of an inlining tree. It belongs to the last row before it that is less deep."""

    depth: int = Field(ge=0, le=1000)
    bci: Count
    line: Count | None = None
    method: Name
    size: Count | None = None
    inlined: bool
    reason: Name


class Explanation(BaseModel):
    phases: list[Phase] = []
    disassembly: str
    decisions: list[str] = []
    flow: Flow | None = None
    inlining: list[Call] | None = None


class ExplanationInProgram(Explanation):
    metrics: dict[str, Number] = {}  # The program's, in this run of it.
    compilation: Count | None = None  # Which one this is. None if the program never compiled the method.


class CompiledMethod(BaseModel):
    method: Name
    compilations: list[Count]  # The instructions that each executed.


class Place(BaseModel):
    method: Name
    bci: Count
    line: Count | None = None
    within: Name | None = None  # The compiled method that held the bytecode.


class Allocation(Place):
    type: Name
    objects: Count
    bytes: Count


class Deoptimization(Place):
    reason: Name
    count: Count = 1
    compilation: Count | None = None  # Of `within`, from 1.


class Breakdown(BaseModel):
    """The explanation of a program."""

    metrics: dict[str, Number] = {}
    methods: list[CompiledMethod] = []
    allocations: list[Allocation] = []
    deoptimizations: list[Deoptimization] = []
