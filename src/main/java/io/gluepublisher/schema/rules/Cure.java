package io.gluepublisher.schema.rules;

import static java.util.stream.Collectors.toSet;

import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A SerDe parameter or an Iceberg property that makes an engine read some files rightly. A publish
 * sets it unless the table has a value, and never removes it: older partitions and snapshots may
 * need it too.
 */
public enum Cure {
  ROW_BY_ROW("read.parquet.vectorization.enabled", "false"),
  GREGORIAN_DATES("datetimeRebaseMode", "CORRECTED"),
  GREGORIAN_INT96("int96RebaseMode", "CORRECTED"),
  RECURSIVE_LISTING("recursiveFileLookup", "true");

  private final String property;
  private final String value;

  Cure(String property, String value) {
    this.property = property;
    this.value = value;
  }

  public String property() {
    return property;
  }

  public String value() {
    return value;
  }

  public static Set<Cure> in(Map<String, String> properties) {
    return Stream.of(values())
        .filter(cure -> cure.value.equalsIgnoreCase(properties.get(cure.property)))
        .collect(toSet());
  }

  @Override
  public String toString() {
    return property + "=" + value;
  }
}
