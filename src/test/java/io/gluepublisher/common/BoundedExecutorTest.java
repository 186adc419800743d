package io.gluepublisher.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(
    value = 120,
    threadMode =
        Timeout.ThreadMode.SEPARATE_THREAD) // Guards against a hang; no test depends on it.
class BoundedExecutorTest {
  private static final List<Integer> MANY = IntStream.range(0, 200).boxed().toList();
  private final BoundedExecutor executor = new BoundedExecutor(3);

  @Test
  void nestedWorkGivesItsResultsInOrderWithinBothBounds() {
    AtomicInteger running = new AtomicInteger();
    Set<Thread> threads = ConcurrentHashMap.newKeySet();

    List<List<Integer>> results =
        executor.map(
            MANY,
            2,
            outer -> {
              assertThat(running.incrementAndGet()).isLessThanOrEqualTo(2);
              List<Integer> inner =
                  executor.map(
                      MANY,
                      n -> {
                        threads.add(Thread.currentThread());
                        return n;
                      });
              running.decrementAndGet();
              return inner;
            });

    assertThat(results).hasSize(200).containsOnly(MANY);
    assertThat(threads).hasSizeLessThanOrEqualTo(4);
  }

  @Test
  void nestedWorkGetsThreadsWhileOuterWorkIsWaiting() {
    CountDownLatch nestedHasBegun = new CountDownLatch(1);
    CountDownLatch twoThreadsInside = new CountDownLatch(2);
    AtomicInteger outerDone = new AtomicInteger();

    executor.forEach(
        MANY,
        outer -> {
          if (outer == 0) {
            executor.forEach(
                List.of(1, 2),
                inner -> {
                  nestedHasBegun.countDown();
                  twoThreadsInside.countDown();
                  await(twoThreadsInside);
                });
          } else {
            await(nestedHasBegun);
            // The first few items free a pool thread. The rest finish only once it has joined the
            // nested work.
            if (outerDone.incrementAndGet() > 3
                || !Thread.currentThread().getName().equals("glue-publisher")) {
              await(twoThreadsInside);
            }
          }
        });

    assertThat(outerDone).hasValue(199);
  }

  @Test
  void finishedNestedWorkIsNotKeptWhileEveryThreadIsBusy() {
    CountDownLatch allBusy = new CountDownLatch(4);
    CountDownLatch checked = new CountDownLatch(1);

    executor.forEach(
        List.of(0, 1, 2, 3),
        outer -> {
          allBusy.countDown();
          await(allBusy);
          if (outer == 0) {
            WeakReference<Object> result =
                new WeakReference<>(executor.map(MANY, n -> new Object()).get(0));
            System.gc();
            boolean isCollected = result.get() == null;
            checked.countDown();
            assertThat(isCollected).isTrue();
          }
          await(checked);
        });
  }

  @Test
  void theFirstFailureIsThrownAndStopsLaterItems() {
    AtomicInteger started = new AtomicInteger();

    assertThatThrownBy(() -> executor.map(MANY, 1, n -> 1 / (3 - started.incrementAndGet())))
        .isInstanceOf(ArithmeticException.class);
    assertThat(started).hasValue(3);
  }

  private static void await(CountDownLatch latch) {
    try {
      latch.await();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
