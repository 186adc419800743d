package io.gluepublisher.aws;

import io.gluepublisher.common.Deadline;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;

/**
 * Makes one service's calls for one invocation. Each ends before the deadline, with a result or a
 * {@link PublishException}. The retries are here and not in the SDK, which knows neither the
 * deadline nor the lease.
 */
public record ServiceCaller(ConcurrencyLimiter limiter, Deadline deadline) {
  /** One attempt at a call, which sends its request with the given time limit. */
  public interface Call<T> {
    T send(AwsRequestOverrideConfiguration timeLimit);
  }

  /**
   * Permission for a write that must not take effect after a lease expires. It is checked before
   * each attempt, after any wait for the limiter, so that waiting does not use up the write's time.
   */
  public interface Permit {
    Permit UNLIMITED = () -> Instant.MAX;

    /** How long after its sender gave up a request may still take effect. */
    Duration LATE_ARRIVAL = Duration.ofSeconds(10);

    /** Gives the time by which an attempt must end, renewing the lease if needed. */
    Instant renewIfNeeded();

    /** An attempt was given up with no answer, and may still take effect. */
    default void onNoReply() {}

    /** An attempt ended in a server error, so it may or may not have taken effect. */
    default void onServerError() {}
  }

  private static final Duration MAX_ATTEMPT = Duration.ofMinutes(2);

  /** A write with less time than this would too often time out with an unknown result. */
  private static final Duration MIN_PERMIT = Duration.ofSeconds(5);

  public <T> T call(String action, Object resource, Call<T> call) {
    return call(action, resource, Permit.UNLIMITED, call);
  }

  /** A call keeps its slot in the limiter while it backs off, which is what lowers the rate. */
  public <T> T call(String action, Object resource, Permit permit, Call<T> call) {
    Backoff backoff = new Backoff(limiter, deadline, action);
    boolean succeeded = false;
    limiter.acquire();
    try {
      while (true) {
        Duration limit = timeLimit(permit, backoff);
        try {
          T result =
              call.send(AwsRequestOverrideConfiguration.builder().apiCallTimeout(limit).build());
          backoff.onSuccess();
          succeeded = true;
          return result;
        } catch (RuntimeException e) {
          PublishException failure = AwsErrors.explain(action, resource, e).orElseThrow(() -> e);
          if (!awaitRetry(e, failure, permit, backoff)) {
            throw RetryableErrors.isTransport(e) && deadline.isNear()
                ? Deadline.outOfTime()
                : failure;
          }
        }
      }
    } finally {
      limiter.release(succeeded);
    }
  }

  /**
   * A batch succeeds even when its entries fail, so this sends those again. It gives the ones that
   * are refused, or keep failing.
   */
  public <T> List<EntryError<T>> untilApplied(
      String operation, List<T> entries, Function<List<T>, List<EntryError<T>>> send) {
    Backoff backoff = new Backoff(limiter, deadline, operation);
    List<EntryError<T>> failed = new ArrayList<>();
    for (List<T> left = entries; !left.isEmpty(); ) {
      List<EntryError<T>> again = new ArrayList<>();
      send.apply(left).forEach(error -> (error.isRetryable() ? again : failed).add(error));
      if (again.isEmpty()) {
        backoff.onSuccess();
      } else if (!(again.stream().anyMatch(EntryError::isThrottled)
          ? backoff.afterThrottling()
          : backoff.afterFailure())) {
        failed.addAll(again);
        break;
      }
      left = again.stream().map(EntryError::entry).toList();
    }
    return failed;
  }

  private static boolean awaitRetry(
      RuntimeException error, PublishException failure, Permit permit, Backoff backoff) {
    if (RetryableErrors.isThrottling(error)) {
      return backoff.afterThrottling();
    }
    if (failure.isRetryable()) {
      permit.onServerError();
    }
    if (permit != Permit.UNLIMITED && RetryableErrors.mayStillArrive(error)) {
      permit.onNoReply();
      return backoff.afterFailure(Permit.LATE_ARRIVAL);
    }
    return (failure.isRetryable() || RetryableErrors.isClockSkew(error)) && backoff.afterFailure();
  }

  private Duration timeLimit(Permit permit, Backoff backoff) {
    while (true) {
      Instant expiry = permit.renewIfNeeded();
      Instant now = deadline.clock().now();
      if (!deadline.cutOff().isAfter(now.plusMillis(1))) {
        throw Deadline.outOfTime();
      }
      if (expiry.isAfter(now.plus(MIN_PERMIT))) {
        Instant maxEnd = now.plus(MAX_ATTEMPT);
        return Duration.between(now, Collections.min(List.of(expiry, deadline.cutOff(), maxEnd)));
      }
      // The lease's renewal was itself throttled, and has used up most of the new lease.
      if (!backoff.afterFailure()) {
        throw ErrorCode.AWS_UNAVAILABLE.retry(
            "AWS was so slow that the table's lease almost expired. Deliver the event again.");
      }
    }
  }
}
