package io.gluepublisher.aws;

import io.gluepublisher.common.Deadline;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * Limits one service's calls in flight. The limit halves when many calls are throttled, and grows
 * by one with each round of successes (additive increase, multiplicative decrease).
 */
public final class ConcurrencyLimiter {
  /**
   * While S3 scales a prefix, it throttles a share of requests whatever their rate. Each call's
   * backoff handles that; only a higher share means that there are too many calls.
   */
  private static final double MAX_THROTTLED_SHARE = 0.4;

  /** The share is a moving average over about this many replies. */
  private static final int WINDOW = 32;

  private final int maxLimit;
  private final Map<String, Instant> throttledSince = new HashMap<>();
  private double limit;
  private double throttledShare;
  private int inFlight;

  public ConcurrencyLimiter(int maxLimit) {
    this.maxLimit = maxLimit;
    this.limit = maxLimit;
  }

  synchronized void acquire() {
    while (inFlight >= (int) limit) {
      try {
        wait();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw Deadline.outOfTime();
      }
    }
    inFlight++;
  }

  synchronized void release(boolean succeeded) {
    inFlight--;
    if (succeeded) {
      limit = Math.min(maxLimit, limit + 1 / limit);
    }
    for (int free = Math.min(2, (int) limit - inFlight); free > 0; free--) {
      notify();
    }
  }

  /** Gives the time since which every attempt at the operation has been throttled. */
  synchronized Instant onThrottled(String operation, Instant now) {
    throttledShare += (1 - throttledShare) / WINDOW;
    if (throttledShare > MAX_THROTTLED_SHARE) {
      halveLimit();
    }
    return throttledSince.computeIfAbsent(operation, unused -> now);
  }

  synchronized void onAccepted(String operation) {
    throttledShare -= throttledShare / WINDOW;
    throttledSince.remove(operation);
  }

  synchronized void halveLimit() {
    // More calls in flight than the limit means that it was already halved for this burst.
    if (inFlight <= limit) {
      limit = Math.max(1, Math.min(limit, Math.max(inFlight, 4)) / 2);
    }
  }

  /** Forgets earlier throttling, since the last invocation may have been hours ago. */
  public synchronized void reset() {
    limit = maxLimit;
    throttledShare = 0;
    throttledSince.clear();
  }
}
