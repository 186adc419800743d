package io.gluepublisher.demo;

import static io.gluepublisher.demo.TpchDatabase.SCHEMA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.integration.EmulatorEndpoint;
import io.gluepublisher.integration.PackagedJar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import software.amazon.awssdk.services.glue.model.Table;

/**
 * {@code make demo}: two good TPC-H exports through the handler, then a bad one and its rollback,
 * and a stream.
 */
public final class Demo {
  // The export that the files in events/ point at.
  private static final String BUCKET = "example-lake";
  private static final LocalDate FIRST_DAY = LocalDate.of(2025, 12, 10);

  private static final int DONE = 0;
  private static final int REJECTED = 1;

  private static final String ROW = "   %-14s %7s %7s  %-10s  %s%n";

  private final EmulatorEndpoint aws;
  private final TpchDatabase source;
  private final Path scratch;

  private Demo(EmulatorEndpoint aws, TpchDatabase source, Path scratch) {
    this.aws = aws;
    this.source = source;
    this.scratch = scratch;
  }

  public static void main(String[] arguments) throws Exception {
    try (EmulatorEndpoint aws = EmulatorEndpoint.fromEnvironment();
        TpchDatabase source = new TpchDatabase()) {
      new Demo(aws, source, Files.createTempDirectory(Path.of("target"), "demo")).run();
    }
  }

  private void run() throws IOException, InterruptedException, SQLException {
    aws.s3().createBucket(create -> create.bucket(BUCKET));

    System.out.printf("1. A TPC-H export lands in s3://%s/%s%n", BUCKET, folder(FIRST_DAY));
    String event = export(FIRST_DAY);
    deliver(event);
    printCatalog();

    System.out.printf("%n2. S3 delivers the same event again%n");
    deliver(event);

    System.out.printf("%n3. The next day's export has a new column%n");
    source.execute("ALTER TABLE orders ADD COLUMN o_discount DECIMAL(15,2) DEFAULT 0");
    printChanges(deliver(export(FIRST_DAY.plusDays(1))));

    takeBackBadExport(FIRST_DAY.plusDays(2));
    stream();
  }

  private void stream() throws IOException, InterruptedException, SQLException {
    System.out.printf("%n7. A stream has no manifest: a file lands, and its partition is there%n");
    Path routes =
        Files.writeString(
            scratch.resolve("routes.yaml"),
            "{version: 1, routes: {live: {location: 's3://%s/live/', publish_on_files: true}}}"
                .formatted(BUCKET));
    for (int hour = 10; hour <= 11; hour++) {
      Path file = scratch.resolve(hour + ".parquet");
      source.execute("COPY (FROM orders WHERE o_orderkey % 24 = " + hour + ") TO '" + file + "'");
      String key = "live/orders/hour=" + hour + "/part-0.parquet";
      aws.store(BUCKET, key, Files.readAllBytes(file));
      new PackagedJar(aws, Map.of("GLUE_PUBLISHER_CONFIG", routes.toString()), scratch)
          .invoke(
              Files.readString(Path.of("events/s3.json"))
                  .replace(folder(FIRST_DAY) + "_manifest.json", key));
      System.out.printf(
          "   s3://%s/%s  ->  live.orders has the hours %s%n",
          BUCKET,
          key,
          aws.partitions("live", "orders").stream()
              .map(partition -> partition.values().get(0))
              .sorted()
              .toList());
    }
  }

  private void takeBackBadExport(LocalDate day)
      throws IOException, InterruptedException, SQLException {
    String manifest = "s3://" + BUCKET + "/" + folder(day) + "_manifest.json";
    String orders = SCHEMA + ".orders";

    System.out.printf("%n4. The third export has lost over half of the orders, and is refused%n");
    source.execute("DELETE FROM orders WHERE o_orderkey % 5 < 3");
    export(day);
    command(REJECTED, "publish", manifest);

    System.out.printf("%n5. Someone forces it in with max_row_loss=100%n");
    deliver("{\"manifest\": \"%s\", \"max_row_loss\": 100}".formatted(manifest));
    command(DONE, "history", orders);

    System.out.printf("%n6. The orders are rolled back%n");
    command(DONE, "rollback", orders);
  }

  /** Shows a command and its output, and stops the demo if it has another exit code. */
  private void command(int expectedExit, String... arguments)
      throws IOException, InterruptedException {
    System.out.println("   $ glue-publisher " + String.join(" ", arguments));
    PackagedJar.Exit exit = new PackagedJar(aws, Map.of(), scratch).commandLine(arguments);
    System.out.print((exit.err() + exit.out()).indent(3));
    if (exit.code() != expectedExit) {
      throw new IllegalStateException("The exit code is " + exit.code() + ", not " + expectedExit);
    }
  }

  private static String folder(LocalDate day) {
    return "exports/" + day + "/";
  }

  /** Stores the day's export, and returns the event that S3 sends for its manifest. */
  private String export(LocalDate day) throws IOException, SQLException {
    Path data = scratch.resolve(day.toString());
    String manifest = source.export(data, day);
    try (Stream<Path> paths = Files.walk(data)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        aws.store(BUCKET, folder(day) + data.relativize(file), Files.readAllBytes(file));
      }
    }
    aws.store(BUCKET, folder(day) + "_manifest.json", manifest.getBytes(UTF_8));
    return Files.readString(Path.of("events/s3.json")).replace(folder(FIRST_DAY), folder(day));
  }

  private JsonNode deliver(String event) throws IOException, InterruptedException {
    JsonNode result = new PackagedJar(aws, Map.of(), scratch).invoke(event).result();
    System.out.println(
        result
            .required("counts")
            .propertyStream()
            .filter(count -> count.getValue().asInt() > 0)
            .map(count -> count.getValue() + " tables " + count.getKey())
            .collect(joining(", ", "   ", "")));
    return result;
  }

  private void printCatalog() {
    System.out.println();
    System.out.printf(ROW, "IN GLUE", "COLUMNS", "ROWS", "PARTITIONS", "LOCATION");
    List<Table> tables = aws.tables(SCHEMA).stream().sorted(comparing(Table::name)).toList();
    for (Table table : tables) {
      System.out.printf(
          ROW,
          SCHEMA + "." + table.name(),
          table.storageDescriptor().columns().size(),
          String.format(Locale.ROOT, "%,d", Long.parseLong(table.parameters().get("numRows"))),
          partitions(table),
          table.storageDescriptor().location());
    }
  }

  private String partitions(Table table) {
    if (table.partitionKeys().isEmpty()) {
      return "-";
    }
    return aws.partitions(SCHEMA, table.name()).size()
        + " by "
        + table.partitionKeys().stream().map(key -> key.name()).collect(joining(", "));
  }

  private static void printChanges(JsonNode result) {
    for (JsonNode table : result.required("tables")) {
      for (JsonNode change : table.required("changes")) {
        System.out.printf("   %s.%s: %s%n", SCHEMA, table.get("table").asText(), change.asText());
      }
    }
  }
}
