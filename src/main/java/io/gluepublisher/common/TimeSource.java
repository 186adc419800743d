package io.gluepublisher.common;

import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;

/** The clock, and waiting on it. */
public interface TimeSource {
  TimeSource SYSTEM =
      new TimeSource() {
        @Override
        public Instant now() {
          return Instant.now();
        }

        @Override
        public void sleep(Duration pause) {
          // Parking can end early, and the wait for a late write must not.
          long end = System.nanoTime() + pause.toNanos();
          for (long left = pause.toNanos(); left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
          }
        }
      };

  Instant now();

  void sleep(Duration pause);

  /** A random number in [0, 1). Copies of one SnapStart snapshot would share a Random's seed. */
  default double jitter() {
    return (UUID.randomUUID().getLeastSignificantBits() & 0xffff) / 65536.0;
  }

  /** A random pause of between half the given time and all of it. */
  default Duration jittered(long maxMillis) {
    return Duration.ofMillis((long) (maxMillis * (1 + jitter()) / 2));
  }

  /** Waits about twice as long as the attempt before, from 0.1 seconds up to 1. */
  default void backOff(int attempt) {
    sleep(jittered(Math.min(1000, 100L << Math.min(attempt, 4))));
  }
}
