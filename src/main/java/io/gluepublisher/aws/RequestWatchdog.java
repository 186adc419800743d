package io.gluepublisher.aws;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.gluepublisher.common.BoundedExecutor;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Aborts one HTTP request when its attempt times out, or when its reply's body arrives too slowly.
 * A socket timeout would notice only complete silence.
 */
final class RequestWatchdog implements AutoCloseable {
  /** A body that delivers less than this between two checks has stalled. */
  private static final int MIN_BYTES = 4096;

  private static final ScheduledThreadPoolExecutor TIMER = timer();

  private final CallAttempt attempt;
  private final Duration interval;
  private final Runnable abort;

  /** Bytes of the body so far, and at the last check; -1 before the headers. */
  private long received = -1;

  private long checked = -1;
  private @Nullable Future<?> nextCheck;
  private @Nullable String reason;

  RequestWatchdog(CallAttempt attempt, Duration interval, Runnable abort) {
    this.attempt = attempt;
    this.interval = interval;
    this.abort = abort;
  }

  /** Its thread ends when no request is in flight, so a frozen function leaves no work behind. */
  private static ScheduledThreadPoolExecutor timer() {
    ScheduledThreadPoolExecutor timer =
        new ScheduledThreadPoolExecutor(
            1, BoundedExecutor.daemonThreads("glue-publisher-watchdog"));
    timer.setRemoveOnCancelPolicy(true);
    timer.setKeepAliveTime(1, SECONDS);
    timer.allowCoreThreadTimeOut(true);
    return timer;
  }

  synchronized void start() {
    nextCheck =
        TIMER.schedule(this::check, Math.min(attempt.nanosLeft(), interval.toNanos()), NANOSECONDS);
  }

  /** Called with 0 when the headers have come. */
  synchronized void onBytes(int count) {
    received = Math.max(received, 0) + count;
  }

  /** Why the request was aborted, if it was. */
  synchronized @Nullable String reason() {
    return reason;
  }

  private synchronized void check() {
    if (nextCheck == null) {
      return;
    }
    if (attempt.nanosLeft() <= 0) {
      reason = "its time ran out";
      abort.run();
    } else if (checked >= 0 && received - checked < MIN_BYTES) {
      reason = "it stalled";
      abort.run();
    } else {
      checked = received;
      start();
    }
  }

  @Override
  public synchronized void close() {
    if (nextCheck != null) {
      nextCheck.cancel(false);
      nextCheck = null;
    }
  }
}
