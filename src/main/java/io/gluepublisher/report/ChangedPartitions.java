package io.gluepublisher.report;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The partitions that a change adds, updates and removes, each as a map of key to value. */
public record ChangedPartitions(
    List<Map<String, String>> added,
    List<Map<String, String>> updated,
    List<Map<String, String>> removed) {
  public static final ChangedPartitions NONE =
      new ChangedPartitions(List.of(), List.of(), List.of());

  public static Map<String, String> named(List<String> keys, List<String> values) {
    Map<String, String> named = new LinkedHashMap<>();
    for (int n = 0; n < Math.min(keys.size(), values.size()); n++) {
      named.put(keys.get(n), values.get(n));
    }
    return named;
  }

  public int total() {
    return added.size() + updated.size() + removed.size();
  }

  public Stream<Map<String, String>> all() {
    return Stream.of(added, updated, removed).flatMap(List::stream);
  }

  /** Those of several tables together. */
  public static ChangedPartitions total(List<ChangedPartitions> all) {
    return new ChangedPartitions(
        all.stream().flatMap(each -> each.added.stream()).toList(),
        all.stream().flatMap(each -> each.updated.stream()).toList(),
        all.stream().flatMap(each -> each.removed.stream()).toList());
  }
}
