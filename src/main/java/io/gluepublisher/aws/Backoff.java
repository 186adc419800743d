package io.gluepublisher.aws;

import io.gluepublisher.common.Deadline;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Exponential backoff between the attempts at one call, or at one batch's entries. Each method that
 * waits returns false at once if there is to be no further attempt.
 */
final class Backoff {
  private static final int MAX_FAILURES = 8;

  /** Lambda's longest timeout. It bounds the command line, which has no deadline. */
  private static final Duration MAX_THROTTLED = Duration.ofMinutes(15);

  /** Short at first, so that an occasional throttled request costs about as much as one call. */
  private static final long FIRST_PAUSE_MILLIS = 25;

  private static final long MAX_PAUSE_MILLIS = 3000;

  private final ConcurrencyLimiter limiter;
  private final Deadline deadline;
  private final String operation;
  private @Nullable Instant throttledSince;
  private int throttledAttempts;
  private int failures;

  Backoff(ConcurrencyLimiter limiter, Deadline deadline, String operation) {
    this.limiter = limiter;
    this.deadline = deadline;
    this.operation = operation;
  }

  /** Throttling is retried up to a time limit, and does not count towards MAX_FAILURES. */
  public boolean afterThrottling() {
    Instant now = deadline.clock().now();
    Instant operationThrottledSince = limiter.onThrottled(operation, now);
    if (throttledSince == null) {
      throttledSince = operationThrottledSince;
    }
    return now.isBefore(throttledSince.plus(MAX_THROTTLED)) && pause(jittered(throttledAttempts++));
  }

  public boolean afterFailure() {
    return afterFailure(Duration.ZERO);
  }

  boolean afterFailure(Duration atLeast) {
    return ++failures < MAX_FAILURES && pause(atLeast.plus(jittered(failures)));
  }

  public void onSuccess() {
    limiter.onAccepted(operation);
  }

  private Duration jittered(int doublings) {
    long millis = FIRST_PAUSE_MILLIS << Math.min(doublings, 10);
    return deadline.clock().jittered(Math.min(MAX_PAUSE_MILLIS, millis));
  }

  private boolean pause(Duration pause) {
    // An attempt with almost no time left could only time out.
    if (!deadline.clock().now().plus(pause).plusMillis(100).isBefore(deadline.cutOff())) {
      return false;
    }
    deadline.clock().sleep(pause);
    return true;
  }
}
