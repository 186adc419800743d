package io.gluepublisher.simulation;

import io.gluepublisher.fixtures.CallLog;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import software.amazon.awssdk.awscore.AwsRequest;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.glue.model.BatchCreatePartitionRequest;
import software.amazon.awssdk.services.glue.model.BatchDeletePartitionRequest;
import software.amazon.awssdk.services.glue.model.BatchUpdatePartitionRequest;
import software.amazon.awssdk.services.glue.model.CreateTableRequest;
import software.amazon.awssdk.services.glue.model.UpdateTableRequest;

/**
 * Injects crashes, throttling, delays and lost replies. Their number is limited, so every history
 * ends.
 */
final class FaultInjector {
  /** Lambda has ended the process: nothing more that it tries reaches AWS. */
  static final class ProcessKilled extends Error {
    private static final long serialVersionUID = 1L;

    ProcessKilled() {
      super(null, null, false, false);
    }
  }

  private enum Fault {
    CRASH,
    THROTTLING,
    SLOW_CALL,
    REPEATED_WRITE,
    LOST_REPLY,
    FREEZE,
    REFUSED_ENTRY
  }

  /** When the calling thread's process dies. */
  static final ThreadLocal<AtomicReference<Instant>> KILL_AT = new InheritableThreadLocal<>();

  private final PublisherFixture lake;
  private final Actors time;
  private final Random random;
  private final double rate;
  private final Map<String, Integer> faultCounts;
  private int left;
  private boolean disabled;
  private boolean hasInjected;

  FaultInjector(
      PublisherFixture lake, Actors time, Random random, Map<String, Integer> faultCounts) {
    this.lake = lake;
    this.time = time;
    this.random = random;
    this.faultCounts = faultCounts;
    this.rate = random.nextDouble() * 0.04;
    this.left = random.nextInt(12);
    lake.calls.before(this::before);
    lake.calls.after(this::after);
    lake.glue.refuseEntries(
        (operation, values) ->
            !disabled && shouldInject(Fault.REFUSED_ENTRY)
                ? Optional.of("InternalServiceException")
                : Optional.empty());
  }

  void invocationStarts(Duration timeout) {
    if (time instanceof Scheduler) {
      KILL_AT.set(new AtomicReference<>());
    }
    KILL_AT.get().set(time.now().plus(timeout));
  }

  void clear() {
    disabled = true;
    lake.calls.removeHooks();
  }

  private synchronized boolean shouldInject(Fault fault) {
    boolean injects = left > 0 && random.nextDouble() < rate;
    if (injects) {
      left--;
      hasInjected = true;
      faultCounts.merge(fault.name(), 1, Integer::sum);
    }
    return injects;
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private void before(CallLog.LoggedCall call) {
    if (disabled) {
      return;
    }
    requireAlive();
    if (shouldInject(Fault.THROTTLING)) {
      throw SdkExceptions.glue("ThrottlingException", "Rate exceeded");
    }
    if (time instanceof ConcurrentActors) {
      // Their calls take no time, so that they really overlap.
      Thread.yield();
      return;
    }
    Duration limit = call.timeout().orElseThrow();
    Duration latency =
        Duration.ofMillis(
            shouldInject(Fault.SLOW_CALL) ? random.nextInt(40_000) : 1 + random.nextInt(120));
    if (latency.compareTo(limit) >= 0) {
      // A request that its sender has given up can still arrive, a little later.
      time.start(limit.plusMillis(random.nextInt(8000)), () -> applyWithoutReply(call.request()));
      time.sleep(limit);
      throw ApiCallTimeoutException.create(limit.toMillis());
    }
    if (call.write() && shouldInject(Fault.REPEATED_WRITE)) {
      applyWithoutReply(call.request());
    }
    time.sleep(latency);
  }

  private void after(CallLog.LoggedCall call) {
    if (disabled) {
      return;
    }
    if (shouldInject(Fault.CRASH)) {
      KILL_AT.get().set(Instant.MIN);
    }
    if (time instanceof Scheduler && shouldInject(Fault.FREEZE)) {
      time.sleep(Duration.ofSeconds(20 + random.nextInt(100)));
    }
    requireAlive();
    if (call.write() && shouldInject(Fault.LOST_REPLY)) {
      throw SdkClientException.create("the connection was reset", new IOException());
    }
  }

  private void requireAlive() {
    if (!time.now().isBefore(KILL_AT.get().get())) {
      throw new ProcessKilled();
    }
  }

  /** Applies a write whose reply nobody reads. */
  private void applyWithoutReply(AwsRequest request) {
    disabled = true;
    try {
      if (request instanceof UpdateTableRequest update) {
        lake.glue.updateTable(update);
      } else if (request instanceof CreateTableRequest create) {
        lake.glue.createTable(create);
      } else if (request instanceof BatchCreatePartitionRequest create) {
        lake.glue.batchCreatePartition(create);
      } else if (request instanceof BatchUpdatePartitionRequest update) {
        lake.glue.batchUpdatePartition(update);
      } else if (request instanceof BatchDeletePartitionRequest delete) {
        lake.glue.batchDeletePartition(delete);
      }
    } catch (SdkException e) {
      // Glue refused it, and the sender no longer waits for the reply.
    } finally {
      disabled = false;
    }
  }

  /** Runs another party's calls, which meet no fault and take no time. */
  void without(Runnable work) {
    disabled = true;
    try {
      work.run();
    } finally {
      disabled = false;
    }
  }

  /** Lets faults come again, for a further phase. */
  void resume() {
    disabled = false;
    left = random.nextInt(6);
    lake.calls.before(this::before);
    lake.calls.after(this::after);
  }

  synchronized boolean hasInjected() {
    return hasInjected;
  }
}
