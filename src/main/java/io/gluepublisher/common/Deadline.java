package io.gluepublisher.common;

import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import java.time.Duration;
import java.time.Instant;

/**
 * The end of an invocation, in three steps. At {@code stop} no new work starts, at {@code cutOff}
 * calls in flight are aborted, and the time until {@code end} is kept for releasing leases.
 */
public record Deadline(TimeSource clock, Instant stop, Instant cutOff, Instant end) {
  private static final Duration MIN_MARGIN = Duration.ofSeconds(3);
  private static final Duration MAX_MARGIN = Duration.ofSeconds(30);

  public static Deadline after(TimeSource clock, Duration remaining) {
    long left = remaining.toMillis();
    long margin =
        Math.min(
            left / 2, Math.max(MIN_MARGIN.toMillis(), Math.min(MAX_MARGIN.toMillis(), left / 10)));
    Instant end = clock.now().plus(remaining);
    return new Deadline(
        clock, end.minusMillis(margin), end.minusMillis(margin / 2), end.minusMillis(margin / 6));
  }

  public static Deadline none(TimeSource clock) {
    return after(clock, Duration.ofDays(3650));
  }

  public boolean isNear() {
    return !clock.now().isBefore(stop);
  }

  /** Called before each new piece of work. */
  public void check() {
    if (isNear()) {
      throw outOfTime();
    }
  }

  /** An earlier deadline, for a step that must leave time for those after it. */
  public Deadline share(int percent) {
    Duration left = isNear() ? Duration.ZERO : Duration.between(clock.now(), stop);
    return after(clock, left.multipliedBy(percent).dividedBy(100));
  }

  public Deadline forLeaseRelease() {
    return new Deadline(clock, end, end, end);
  }

  public static PublishException outOfTime() {
    return ErrorCode.OUT_OF_TIME.retry(
        "stopped before the function's timeout. Deliver the event again: tables that are done are"
            + " skipped, and a scan goes on from what it saved under metadata_location."
            + " If it never finishes, raise the timeout or use shards.");
  }
}
