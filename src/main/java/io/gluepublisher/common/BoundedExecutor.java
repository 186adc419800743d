package io.gluepublisher.common;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The shared thread pool. A caller also works through its own items, so nested use cannot deadlock,
 * and no work is left running once {@link #map} returns. After each item, a pool thread joins the
 * job that has the fewest threads, so neither many tables nor one large one can starve the rest.
 */
public final class BoundedExecutor implements AutoCloseable {
  /** Everything on the caller's thread, in order. */
  public static final BoundedExecutor SAME_THREAD = new BoundedExecutor(0);

  private final ExecutorService pool;

  /** The jobs that have items left to start, newest first. */
  private final Deque<Job<?, ?>> open = new ArrayDeque<>();

  private int idleThreads;

  public BoundedExecutor(int threads) {
    this.idleThreads = threads;
    this.pool = Executors.newFixedThreadPool(Math.max(1, threads), daemonThreads("glue-publisher"));
  }

  public static ThreadFactory daemonThreads(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  public <T> void forEach(List<T> items, Consumer<T> work) {
    map(
        items,
        item -> {
          work.accept(item);
          return item;
        });
  }

  public <T, R> List<R> flatMap(List<T> items, Function<T, List<R>> work) {
    return map(items, work).stream().flatMap(List::stream).toList();
  }

  public <T> List<T> filter(List<T> items, Predicate<T> test) {
    return flatMap(items, item -> test.test(item) ? List.of(item) : List.of());
  }

  public <T, R> List<R> map(List<T> items, Function<T, R> work) {
    return map(items, Integer.MAX_VALUE, work);
  }

  /**
   * Gives the results in order. After a failure no new item starts, and the failure is thrown once
   * the running items have ended.
   */
  public <T, R> List<R> map(List<T> items, int maxParallel, Function<T, R> work) {
    Job<T, R> job = new Job<>(items, work, Math.min(maxParallel, items.size()) - 1);
    for (int threads = job.maxHelpers > 0 ? offer(job) : 0; threads > 0; threads--) {
      pool.execute(this::help);
    }
    while (job.hasItemsLeft()) {
      job.runNext();
    }
    if (job.maxHelpers > 0) {
      withdraw(job);
    }
    return job.results();
  }

  /** Opens a job to the pool's threads, and gives the number of idle ones to start. */
  private synchronized int offer(Job<?, ?> job) {
    open.addFirst(job);
    int threads = Math.min(idleThreads, job.maxHelpers);
    idleThreads -= threads;
    return threads;
  }

  private synchronized void withdraw(Job<?, ?> job) {
    open.remove(job);
  }

  private void help() {
    for (Job<?, ?> job = nextJob(null); job != null; job = nextJob(job)) {
      job.runNext();
    }
  }

  private synchronized @Nullable Job<?, ?> nextJob(@Nullable Job<?, ?> last) {
    if (last != null) {
      last.helpers--;
    }
    Job<?, ?> next = null;
    for (Job<?, ?> job : open) {
      if (job.hasItemsLeft()
          && job.helpers < job.maxHelpers
          && (next == null || job.helpers < next.helpers)) {
        next = job;
      }
    }
    if (next == null) {
      idleThreads++;
    } else {
      next.helpers++;
    }
    return next;
  }

  /** One call of {@link #map}. */
  private static final class Job<T, R> {
    final int maxHelpers;
    int helpers;

    private final List<T> items;
    private final Function<T, R> work;
    private final AtomicReferenceArray<R> results;
    private final AtomicInteger next = new AtomicInteger();
    private final Semaphore finished = new Semaphore(0);
    private final ConcurrentNavigableMap<Integer, Throwable> failures =
        new ConcurrentSkipListMap<>();

    Job(List<T> items, Function<T, R> work, int maxHelpers) {
      this.items = items;
      this.work = work;
      this.maxHelpers = maxHelpers;
      this.results = new AtomicReferenceArray<>(items.size());
    }

    boolean hasItemsLeft() {
      return next.get() < items.size();
    }

    void runNext() {
      int at = next.getAndIncrement();
      if (at >= items.size()) {
        return;
      }
      try {
        if (failures.isEmpty()) {
          results.set(at, work.apply(items.get(at)));
        }
      } catch (RuntimeException | Error e) {
        failures.put(at, e);
      } finally {
        finished.release();
      }
    }

    List<R> results() {
      finished.acquireUninterruptibly(items.size());
      if (failures.isEmpty()) {
        return IntStream.range(0, items.size()).mapToObj(results::get).toList();
      }
      Throwable first = failures.firstEntry().getValue();
      if (first instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) first;
    }
  }

  /** Ends the threads of a pool that is not the process's own. */
  @Override
  public void close() {
    pool.shutdown();
  }
}
