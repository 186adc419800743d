package io.gluepublisher.integration;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gluepublisher.fixtures.DuckParquet;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.Partition;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * One test's bucket and database, for exports of the source table {@code sales.orders}. The names
 * are unique and both are removed at the end, because the server may be shared and long-lived.
 */
final class EmulatorFixture implements AutoCloseable {
  private final EmulatorEndpoint aws = EmulatorEndpoint.fromEnvironment();
  final String bucket = "it-" + UUID.randomUUID();
  final String database = bucket.replace('-', '_');

  EmulatorFixture() {
    aws.s3().createBucket(create -> create.bucket(bucket));
  }

  /** The jar, set to publish into this database. */
  PackagedJar jar(Path scratch) {
    return new PackagedJar(aws, Map.of("GLUE_PUBLISHER_PUBLISH_SCHEMA_PATTERN", database), scratch);
  }

  /** Stores the query's rows once for each year, then the manifest, whose URI it returns. */
  String export(String day, String query, int... years) {
    for (int year : years) {
      store(partitionFolder(day, year) + "part-0.parquet", DuckParquet.of(query));
    }
    String manifest =
        """
        {"manifest_version": 1, "exported_at": "%s",
         "tables": [{"schema": "sales", "table": "orders",
                     "partition_keys": [{"name": "year", "type": "int"}]}]}
        """
            .formatted(day + "T14:30:22Z");
    return store("exports/" + day + "/_manifest.json", manifest.getBytes(UTF_8));
  }

  static String partitionFolder(String day, int year) {
    return "exports/" + day + "/sales/orders/year=" + year + "/";
  }

  String store(String key, byte[] content) {
    aws.store(bucket, key, content);
    return uri(key);
  }

  String uri(String key) {
    return "s3://" + bucket + "/" + key;
  }

  List<Table> tables() {
    return databaseExists() ? aws.tables(database) : List.of();
  }

  Table orders() {
    return aws.glue().getTable(get -> get.databaseName(database).name("orders")).table();
  }

  List<Partition> partitions() {
    return aws.partitions(database, "orders");
  }

  static List<String> namesAndTypes(List<Column> columns) {
    return columns.stream().map(column -> column.name() + " " + column.type()).toList();
  }

  private boolean databaseExists() {
    return aws.glue().getDatabasesPaginator(all -> {}).stream()
        .flatMap(page -> page.databaseList().stream())
        .anyMatch(found -> found.name().equals(database));
  }

  @Override
  public void close() {
    try (aws) {
      if (databaseExists()) {
        aws.glue().deleteDatabase(delete -> delete.name(database));
      }
      for (S3Object file : aws.s3().listObjectsV2Paginator(all -> all.bucket(bucket)).contents()) {
        aws.s3().deleteObject(delete -> delete.bucket(bucket).key(file.key()));
      }
      aws.s3().deleteBucket(delete -> delete.bucket(bucket));
    }
  }
}
