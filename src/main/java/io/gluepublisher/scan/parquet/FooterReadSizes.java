package io.gluepublisher.scan.parquet;

import java.util.concurrent.atomic.AtomicInteger;

/** Sizes the ranged reads of a footer from the table's earlier footers, which are similar. */
final class FooterReadSizes {
  /** Bounds memory use, as many threads read at once. */
  static final int MAX_READ = 4 << 20;

  private static final int MIN_READ = 8 * 1024;
  private static final int MAX_TAIL = 64 * 1024;

  private final AtomicInteger longestThatFits = new AtomicInteger();
  private final AtomicInteger maxDecoded = new AtomicInteger();

  /**
   * The read at the file's end. If no footer so far was short enough to fit in it, it stays small:
   * it only has to give the footer's length.
   */
  int first() {
    return maxDecoded.get() == 0 ? MAX_TAIL : withMargin(longestThatFits.get(), MAX_TAIL);
  }

  /** The read at the start of a longer footer. */
  int second() {
    return maxDecoded.get() == 0 ? MAX_TAIL : withMargin(maxDecoded.get(), MAX_READ);
  }

  void learn(int length, int decoded) {
    maxDecoded.accumulateAndGet(decoded, Math::max);
    longestThatFits.accumulateAndGet(length < MAX_TAIL ? length : 0, Math::max);
  }

  private static int withMargin(int bytes, int max) {
    return Math.min(max, Math.max(MIN_READ, bytes + bytes / 2));
  }
}
