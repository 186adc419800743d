package io.gluepublisher.simulation;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.fixtures.ParquetFooters;
import io.gluepublisher.fixtures.PublisherFixture;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/**
 * A random series of exports of one table, and the plain model: what is left when each is applied
 * once, in order. The model shares no code with the product.
 */
final class ExportSeries {
  private static final List<String> KEYS = List.of("d", "d", "d", "d", "e", "");
  private static final List<String> MODES = List.of("overwrite", "overwrite_partitions", "append");

  /**
   * A stored file. {@code note} is a column that has a real type in some files and only nulls in
   * the others.
   */
  record ModelFile(long rows, Set<String> columns, boolean noteIsTyped) {}

  final List<String> manifests = new ArrayList<>();
  final Map<String, ModelFile> files = new HashMap<>();

  /** One export: its files by partition, and all their columns. */
  private record ModelExport(
      String manifest, String mode, Map<String, Set<String>> partitions, Set<String> columns) {}

  private final List<ModelExport> exports = new ArrayList<>();

  /** No export needs an earlier one's folders or keys, so any can be left out. */
  private final boolean areIndependent;

  private final boolean hasOnlyOverwrites;

  boolean hasTies;
  boolean changesKeys;

  private final Map<String, Set<String>> partitions = new TreeMap<>();
  private final PublisherFixture lake;
  private final Random random;
  private final boolean readsFolders;

  /** Iceberg can give a column of nulls no type but an integer. */
  final boolean noteIsText;

  private String key;

  ExportSeries(PublisherFixture lake, Random random, String format, boolean areIndependent) {
    this.areIndependent = areIndependent;
    this.hasOnlyOverwrites = areIndependent && random.nextInt(5) == 0;
    this.lake = lake;
    this.random = random;
    this.readsFolders = format.equals("hive");
    this.noteIsText = !format.equals("iceberg");
    this.key = pick(KEYS);
    Instant exportedAt = PublisherFixture.START.minus(Duration.ofDays(1));
    for (int number = 0,
            count = 2 + random.nextInt(areIndependent && random.nextInt(8) == 0 ? 14 : 5);
        number < count;
        number++) {
      boolean ties = number > 0 && random.nextInt(8) == 0;
      hasTies |= ties;
      exportedAt = ties ? exportedAt : exportedAt.plusSeconds(60);
      add(number, exportedAt);
    }
  }

  /** The files that are left when all exports but these are applied in order. */
  List<String> rows(Set<String> leftOut) {
    Map<String, Set<String>> table = new HashMap<>();
    exports.stream()
        .filter(export -> !leftOut.contains(export.manifest))
        .forEach(export -> apply(export, table));
    return table.values().stream().flatMap(Set::stream).sorted().toList();
  }

  private static void apply(ModelExport export, Map<String, Set<String>> table) {
    if (export.mode.equals("overwrite")) {
      table.clear();
    }
    export.partitions.forEach(
        (partition, own) -> {
          if (!export.mode.equals("append")) {
            table.remove(partition);
          }
          table.computeIfAbsent(partition, unused -> new TreeSet<>()).addAll(own);
        });
  }

  /** Every column of the last overwrite and the exports since. */
  Set<String> columns(Set<String> leftOut) {
    Set<String> columns = new HashSet<>();
    for (ModelExport export : exports) {
      if (!leftOut.contains(export.manifest)) {
        if (export.mode.equals("overwrite")) {
          columns.clear();
        }
        columns.addAll(export.columns);
      }
    }
    return columns;
  }

  private void add(int number, Instant exportedAt) {
    String mode = hasOnlyOverwrites ? "overwrite" : pick(MODES);
    if (areIndependent && readsFolders && key.isEmpty() && mode.equals("append")) {
      mode = "overwrite_partitions";
    }
    if (areIndependent && !hasOnlyOverwrites && !readsFolders && random.nextBoolean()) {
      mode = "append";
    }
    if (mode.equals("overwrite") && (!areIndependent || hasOnlyOverwrites)) {
      String next = random.nextInt(hasOnlyOverwrites ? 2 : 5) == 0 ? pick(KEYS) : key;
      changesKeys |= number > 0 && !next.equals(key);
      key = next;
    }
    String root = "s3://lake/run" + number + "/";
    ObjectNode manifest =
        Json.object().put("manifest_version", 1).put("exported_at", exportedAt.toString());
    ArrayNode listed =
        manifest
            .putArray("tables")
            .addObject()
            .put("schema", "sales")
            .put("table", "orders")
            .put("mode", mode)
            .putArray("files");
    ModelFile shape =
        new ModelFile(
            1 + random.nextInt(9),
            new HashSet<>(List.of("id", "note", pick(List.of("id", "x", "y")))),
            random.nextBoolean());
    ModelExport export =
        new ModelExport(
            root + "_manifest.json", mode, new TreeMap<>(), new HashSet<>(shape.columns));
    boolean needsNewPartition = areIndependent && readsFolders && mode.equals("append");
    for (String partition :
        needsNewPartition ? List.of(key + "=" + (100 + number) + "/") : somePartitions()) {
      Set<String> own = export.partitions.computeIfAbsent(partition, unused -> new TreeSet<>());
      String folder = root + "sales/orders/" + partition;
      if (mode.equals("append") && partitions.containsKey(partition)) {
        String earlier = pick(List.copyOf(partitions.get(partition)));
        boolean listsAgain = random.nextInt(areIndependent ? 12 : 4) == 0;
        folder =
            readsFolders || listsAgain
                ? earlier.substring(0, earlier.lastIndexOf('/') + 1)
                : folder;
        if (listsAgain) {
          own.add(earlier);
          export.columns.addAll(files.get(earlier).columns);
        }
      }
      String uri = folder + number + ".parquet";
      lake.s3.put(uri, bytesOf(shape));
      files.put(uri, shape);
      own.add(uri);
      own.forEach(listed::add);
    }
    apply(export, partitions);
    exports.add(export);
    manifests.add(export.manifest);
    lake.s3.put(root + "_manifest.json", manifest.toString());
    lake.clock.sleep(Duration.ofMinutes(1));
  }

  /** Occasionally more partitions than fit in one BatchDeletePartition call. */
  private List<String> somePartitions() {
    if (key.isEmpty()) {
      return List.of("");
    }
    int range = random.nextInt(20) == 0 ? 60 : 4;
    int sure = random.nextInt(range);
    return IntStream.range(0, range)
        .filter(n -> n == sure || random.nextBoolean())
        .mapToObj(n -> key + "=" + n + "/")
        .toList();
  }

  private byte[] bytesOf(ModelFile file) {
    SchemaElement typed =
        noteIsText ? ParquetFooters.string("note") : ParquetFooters.column("note", Type.INT64);
    SchemaElement nulls =
        ParquetFooters.column("note", Type.INT32)
            .setLogicalType(LogicalType.UNKNOWN(new NullType()));
    return ParquetFooters.file(
        file.rows,
        file.columns.stream()
            .sorted()
            .map(
                name ->
                    !name.equals("note")
                        ? ParquetFooters.column(name, Type.INT64)
                        : file.noteIsTyped ? typed : nulls)
            .toArray(SchemaElement[]::new));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
