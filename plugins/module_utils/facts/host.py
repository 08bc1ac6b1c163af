"""All facts of a host, in one pass."""

from typing import Iterable, Sequence

from .. import journal
from ..machine import Data, Machine
from ..recording import Recorder
from ..threads import Job
from . import adapters, driver, log, others, pci, rdma, system
from .survey import Survey
from .usage import summary as usage

# What is gathered only on request, because it is slow or few runs need it.
TOPICS = ("security", "nvconfig", "part_number", "sriov", "usage")


def gather(
    machine: Machine, topics: Iterable[str] = (), exclude: Sequence[Data] = (), signatures: Sequence[str] = ()
) -> Data:
    return _facts(Survey(machine, topics), exclude, signatures)


def record(machine: Machine, exclude: Sequence[Data] = ()) -> Data:
    """Return a snapshot with every source, so that it can be audited under any policy."""
    recorder = Recorder(machine)
    _facts(Survey(recorder, exhaustive=True), exclude, ())
    return recorder.snapshot


def _facts(survey: Survey, exclude: Sequence[Data], signatures: Sequence[str]) -> Data:
    machine = survey.machine
    functions = pci.scan(survey)
    owners = rdma.owners(machine)
    modules = driver.loaded_modules(machine)
    kernel_log = Job(lambda: log.gather(survey, signatures))
    stack = Job(lambda: driver.gather(survey, modules))
    cards, excluded = adapters.gather(survey, functions, owners, exclude)
    facts = {
        "adapters": cards,
        "excluded": excluded,
        "other_devices": others.rdma_devices(survey, functions, owners, exclude),
        "other_nics": others.sriov_nics(survey, functions, owners, exclude) if survey.wants("sriov") else None,
        "driver": stack.result(),
        "modules": modules,
        "system": system.gather(survey, functions),
        "kernel_log": kernel_log.result(),
        "usage": usage.gather(survey, cards) if survey.wants("usage") else None,
        "journal": survey.attempt("journal", None, lambda: journal.read(machine)),
    }
    return {**facts, "gaps": survey.gaps()}
