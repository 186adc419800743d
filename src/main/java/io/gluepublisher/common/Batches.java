package io.gluepublisher.common;

import java.util.List;
import java.util.stream.IntStream;

/** Splits a list into batches of at most a given size. */
public final class Batches {
  private Batches() {}

  public static <T> List<List<T>> of(List<T> all, int size) {
    return IntStream.range(0, (all.size() + size - 1) / size)
        .mapToObj(n -> all.subList(n * size, Math.min(all.size(), (n + 1) * size)))
        .toList();
  }
}
