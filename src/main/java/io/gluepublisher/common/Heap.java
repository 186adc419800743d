package io.gluepublisher.common;

import io.gluepublisher.error.UnexpectedErrors;
import java.util.concurrent.Semaphore;

/** Keeps the process within its heap, whatever the size of that. */
public final class Heap {
  private static final long MAX = Runtime.getRuntime().maxMemory();

  /** The share for footers and replies that are being read. */
  public static final long IN_FLIGHT_BYTES = MAX / 4;

  /** The share for what is kept of each file until the commit. The rest is for planning. */
  private static final long KEPT_BYTES = MAX / 3 * 2;

  private static final int UNIT = 1 << 12;
  private static final Semaphore IN_FLIGHT = new Semaphore(unitsOf(IN_FLIGHT_BYTES), true);

  /** In {@link System#nanoTime}. */
  private static long nextCollection = System.nanoTime();

  /** Part of the budget for reads in flight, until it is closed. */
  public static final class Reservation implements AutoCloseable {
    private final int units;

    private Reservation(int units) {
      this.units = units;
    }

    @Override
    public void close() {
      IN_FLIGHT.release(units);
    }
  }

  private Heap() {}

  /** Waits for room. A read that needs more than the whole budget runs alone. */
  public static Reservation reserve(long bytes) {
    int units = unitsOf(Math.min(bytes, IN_FLIGHT_BYTES));
    if (units > 0) {
      IN_FLIGHT.acquireUninterruptibly(units);
    }
    return new Reservation(units);
  }

  private static int unitsOf(long bytes) {
    return (int) Math.min(Integer.MAX_VALUE, bytes / UNIT);
  }

  /** Refuses to go on collecting files once too little is left to commit them. */
  public static void requireRoom() {
    if (used() > KEPT_BYTES && isFullAfterCollection()) {
      throw UnexpectedErrors.outOfMemory();
    }
  }

  /**
   * Only a collection tells garbage from what is kept. At most a tenth of the time goes to those.
   */
  private static synchronized boolean isFullAfterCollection() {
    long start = System.nanoTime();
    if (start - nextCollection < 0) {
      return false;
    }
    System.gc();
    boolean isFull = used() > KEPT_BYTES;
    nextCollection = isFull ? start : start + 10 * (System.nanoTime() - start);
    return isFull;
  }

  private static long used() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
