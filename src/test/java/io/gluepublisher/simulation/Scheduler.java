package io.gluepublisher.simulation;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.fixtures.FakeTimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/**
 * Runs actors one at a time on a fake clock. An actor runs until it waits; then whoever is due
 * first goes on. So one seed gives one interleaving, and nobody really sleeps.
 */
final class Scheduler implements Actors {
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "simulated");
            thread.setDaemon(true);
            return thread;
          });

  private record Turn(Instant at, long order, Semaphore go) {}

  private final PriorityQueue<Turn> turns =
      new PriorityQueue<>(comparing(Turn::at).thenComparing(Turn::order));
  private final Semaphore idle = new Semaphore(0);
  private final FakeTimeSource clock;
  private final Random random;
  private long order;
  private Throwable failure;

  Scheduler(FakeTimeSource clock, Random random) {
    this.clock = clock;
    this.random = random;
  }

  @Override
  public void start(Duration delay, Runnable actor) {
    Turn first = turnIn(delay);
    THREADS.execute(
        () -> {
          first.go.acquireUninterruptibly();
          try {
            actor.run();
          } catch (RuntimeException | Error e) {
            failure = requireNonNullElse(failure, e);
          }
          handOver();
        });
  }

  @Override
  public void run() {
    handOver();
    idle.acquireUninterruptibly();
    if (failure != null) {
      throw new AssertionError(failure.toString(), failure);
    }
  }

  @Override
  public BoundedExecutor executor() {
    return BoundedExecutor.SAME_THREAD;
  }

  @Override
  public boolean hasFailed() {
    return failure != null;
  }

  @Override
  public Instant now() {
    return clock.now();
  }

  @Override
  public double jitter() {
    return random.nextDouble();
  }

  @Override
  public void sleep(Duration pause) {
    Turn mine = turnIn(pause);
    handOver();
    mine.go.acquireUninterruptibly();
  }

  private Turn turnIn(Duration delay) {
    Turn turn = new Turn(now().plus(delay), order++, new Semaphore(0));
    turns.add(turn);
    return turn;
  }

  private void handOver() {
    Turn next = turns.poll();
    if (next == null) {
      idle.release();
    } else {
      clock.sleep(Duration.between(now(), next.at));
      next.go.release();
    }
  }
}
