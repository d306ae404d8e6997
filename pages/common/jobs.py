"""Long jobs: they run in a worker, outlive reruns, show progress and can be cancelled."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

import streamlit as st

from engine.share.recipe import Call

from .cache import calls, keep, value_or_stop
from .text import text

T = TypeVar("T")
QUIET_SECONDS = 0.4


class _CancelledError(Exception):
    pass


class _Job:
    def __init__(self, call: Call, key: str) -> None:
        self.key, self.share, self.step, self.cancelled = key, 0.0, "", False
        worker = ThreadPoolExecutor(1)
        self.future = worker.submit(call.made, progress=self._report)
        worker.shutdown(wait=False)

    def _report(self, share: float, step: str) -> None:
        if self.cancelled:
            raise _CancelledError
        self.share, self.step = min(max(float(share), 0.0), 1.0), step

    def cancel(self) -> None:
        self.cancelled = True


def run_job(function: Callable[..., T], /, *args: Any, label: str, **kwargs: Any) -> T:
    """As `remember`, for a function that takes `progress`. New arguments abandon the job of that label."""
    call = Call(function, args, kwargs)
    key = call.key
    if key not in calls():
        jobs: dict[str, _Job] = st.session_state.setdefault("jobs", {})
        if label in jobs and jobs[label].key != key:
            jobs.pop(label).cancel()
        if label not in jobs:
            jobs[label] = _Job(call, key)
        if jobs[label].cancelled:
            st.info(text(f"{label}: cancelled."))
            st.button("Start again", key=f"restart {label}", on_click=jobs.__delitem__, args=(label,))
            st.stop()
        _watch(jobs[label], label)
        return value_or_stop(keep(key, jobs.pop(label).future.result()))
    return value_or_stop(calls()[key])


def _watch(job: _Job, label: str) -> None:
    """Wait for the job. Any click interrupts this at the next drawing, and leaves the worker running."""
    if wait([job.future], QUIET_SECONDS).done:
        return
    place = st.empty()
    with place.container():
        bar = st.progress(0.0, text(label))
        st.button("Cancel", key=f"cancel {label}", on_click=job.cancel)
    while not wait([job.future], 0.1).done:
        bar.progress(job.share, text(f"{label}. {job.step}"))
    place.empty()
