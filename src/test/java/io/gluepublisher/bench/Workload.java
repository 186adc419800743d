package io.gluepublisher.bench;

import java.util.List;

/**
 * What is published.
 *
 * @param files of each table, which is partitioned by giving each a folder
 */
record Workload(
    String name,
    Kind kind,
    int tables,
    int files,
    boolean isPartitioned,
    int columns,
    int rowGroups) {

  enum Kind {
    /** Hive tables in a new database. */
    CREATE,
    ICEBERG,
    /** The next night's export, into the tables of the last. */
    NIGHTLY,
    /** A batch of 100 files' events, for ten new partitions. */
    STREAM
  }

  static final List<Workload> USUAL =
      List.of(
          new Workload("small", Kind.CREATE, 8, 4, false, 20, 1),
          new Workload("tables", Kind.CREATE, 300, 4, false, 20, 1),
          new Workload("partitions", Kind.CREATE, 1, 5000, true, 20, 1),
          new Workload("wide", Kind.CREATE, 1, 300, false, 200, 20),
          new Workload("iceberg", Kind.ICEBERG, 1, 500, false, 20, 1),
          new Workload("nightly", Kind.NIGHTLY, 100, 10, true, 20, 1),
          new Workload("stream", Kind.STREAM, 1, 500, true, 20, 1));

  /**
   * A usual name, or one such as {@code tables_10x}: ten times the tables or, if there is one, its
   * files.
   */
  static Workload named(String name) {
    String[] parts = name.replaceFirst("x$", "").split("_", 2);
    int times = parts.length == 1 ? 1 : Integer.parseInt(parts[1]);
    Workload usual =
        USUAL.stream()
            .filter(each -> each.name.equals(parts[0]))
            .findAny()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        name + " is none of " + USUAL.stream().map(Workload::name).toList()));
    boolean isOne = usual.tables == 1;
    return new Workload(
        name,
        usual.kind,
        usual.tables * (isOne ? 1 : times),
        usual.files * (isOne ? times : 1),
        usual.isPartitioned,
        usual.columns,
        usual.rowGroups);
  }

  boolean updates() {
    return kind == Kind.NIGHTLY || kind == Kind.STREAM;
  }
}
