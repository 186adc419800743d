package io.gluepublisher.simulation;

import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.fixtures.FakeTimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/**
 * Runs all actors at once on real threads, each with a pool of its own, so a seed does not fix the
 * interleaving. The clock moves only while every actor has a thread that waits for it.
 */
final class ConcurrentActors implements Actors {
  /** One actor's place. Its pool outlives a history, and the pool's threads inherit it. */
  private record Slot(BoundedExecutor executor, AtomicReference<Instant> killAt) {}

  private static final List<Slot> SLOTS =
      Stream.generate(() -> new Slot(new BoundedExecutor(3), new AtomicReference<>()))
          .limit(8)
          .toList();
  private static final ThreadLocal<Slot> SLOT = new InheritableThreadLocal<>();

  private record Sleeper(Slot slot, Instant until) {}

  private final FakeTimeSource clock;
  private final List<Thread> threads = new ArrayList<>();
  private final List<Sleeper> sleepers = new ArrayList<>();
  private int running;
  private volatile Throwable failure;

  ConcurrentActors(FakeTimeSource clock) {
    this.clock = clock;
  }

  @Override
  public synchronized void start(Duration delay, Runnable actor) {
    Slot slot = SLOTS.get(running++);
    threads.add(
        new Thread(
            () -> {
              SLOT.set(slot);
              FaultInjector.KILL_AT.set(slot.killAt);
              try {
                actor.run();
              } catch (RuntimeException | Error e) {
                failure = e;
              } finally {
                ended();
              }
            }));
  }

  private synchronized void ended() {
    running--;
    notifyAll();
  }

  @Override
  public void run() {
    threads.forEach(Thread::start);
    try {
      for (Thread thread : threads) {
        thread.join();
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    if (failure != null) {
      throw new AssertionError("on real threads: " + failure, failure);
    }
  }

  @Override
  public boolean hasFailed() {
    return failure != null;
  }

  @Override
  public BoundedExecutor executor() {
    return SLOT.get().executor;
  }

  @Override
  public Instant now() {
    return clock.now();
  }

  @Override
  public synchronized void sleep(Duration pause) {
    Sleeper mine = new Sleeper(SLOT.get(), now().plus(pause));
    sleepers.add(mine);
    try {
      while (now().isBefore(mine.until)) {
        Instant next =
            sleepers.stream().map(Sleeper::until).min(Comparator.naturalOrder()).orElseThrow();
        if (next.isAfter(now())
            && sleepers.stream().map(Sleeper::slot).distinct().count() == running) {
          clock.sleep(Duration.between(now(), next));
          notifyAll();
        } else {
          wait();
        }
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    sleepers.remove(mine);
    notifyAll();
  }
}
