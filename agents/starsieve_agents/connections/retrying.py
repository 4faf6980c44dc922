"""The one way in which failed work is tried again."""

import logging

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_delay,
    stop_never,
    wait_exponential_jitter,
)

log = logging.getLogger(__name__)


def retrying(
    what: str | None,
    errors: type[Exception] | tuple[type[Exception], ...],
    *,
    first: float = 0.1,
    longest: float = 5,
    within: float | None = None,
) -> AsyncRetrying:
    """Use it as `async for attempt in retrying(...): with attempt: ...`, or `await retrying(...)(coroutine_function)`.

    The pause doubles from `first` to `longest` seconds. After `within` seconds the last error is raised.
    If `what` names the work, each new cause is logged once.
    """
    last_cause = ""

    def report(state: RetryCallState) -> None:
        nonlocal last_cause
        error = state.outcome and state.outcome.exception()
        if what and (cause := str(error) or repr(error)) != last_cause:
            log.warning("%s failed, and will be tried again: %s", what, cause)
            last_cause = cause

    return AsyncRetrying(
        retry=retry_if_exception_type(errors),
        wait=wait_exponential_jitter(multiplier=first, max=longest, jitter=first / 2),
        stop=stop_never if within is None else stop_after_delay(within),
        before_sleep=report,
        reraise=True,
    )
