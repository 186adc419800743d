package io.gluepublisher.format.iceberg;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.IcebergEngine;
import io.gluepublisher.fixtures.IcebergReader;
import io.gluepublisher.fixtures.PublisherFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Expression;

/** One Iceberg table, {@code port.ships}, in a lake of its own. */
final class IcebergFixture {
  static final String NAME = "port.ships";
  static final String METADATA = "s3://lake/meta/port/ships/metadata/";

  final PublisherFixture lake = new PublisherFixture();

  IcebergFixture() {
    lake.environment.put("GLUE_PUBLISHER_TABLE_FORMAT", "iceberg");
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
  }

  /** Publishes one file, {@code a}, that holds the query's rows. */
  JsonNode publish(String folder, String mode, String query) {
    return lake.publish(lake.export(folder, NAME).mode(mode).file("a", DuckParquet.of(query)));
  }

  Table table() {
    return IcebergReader.open(lake.s3, lake.table(NAME).parameters().get("metadata_location"));
  }

  void commitAsEngine(Consumer<Table> work) {
    work.accept(IcebergEngine.open(lake, NAME));
  }

  /** A one-row file in an unpartitioned table's own location, as an engine writes it. */
  DataFile engineFile(String name) {
    String uri = "s3://lake/meta/port/ships/data/" + name;
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(uri)
        .withFormat("parquet")
        .withRecordCount(1)
        .withFileSizeInBytes(lake.s3.put(uri, ExportWriter.ids(1)).size())
        .build();
  }

  List<Snapshot> snapshots() {
    List<Snapshot> all = new ArrayList<>();
    table().snapshots().forEach(all::add);
    return all;
  }

  List<String> files() {
    return files(table().newScan());
  }

  List<String> filesWhere(Expression filter) {
    return files(table().newScan().filter(filter));
  }

  List<String> filesAt(Snapshot snapshot) {
    return files(table().newScan().useSnapshot(snapshot.snapshotId()));
  }

  static List<DataFile> entries(TableScan scan) {
    try (var tasks = scan.includeColumnStats().planFiles()) {
      List<DataFile> files = new ArrayList<>();
      tasks.forEach(task -> files.add(task.file()));
      return files;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Each file as its export's folder and its path below the table's, such as {@code mon/d=1/a}. */
  private static List<String> files(TableScan scan) {
    return entries(scan).stream()
        .map(file -> file.location().replace("s3://lake/", "").replace("port/ships/", ""))
        .sorted()
        .toList();
  }
}
