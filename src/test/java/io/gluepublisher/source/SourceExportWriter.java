package io.gluepublisher.source;

import static io.gluepublisher.fixtures.ExportWriter.ids;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.fixtures.PublisherFixture;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Writes exports as the other sources do. A method that stores a manifest or a marker returns its
 * URI.
 */
record SourceExportWriter(PublisherFixture lake) {
  /** Stores a one-row file at each URI. */
  List<String> parquet(String... uris) {
    Stream.of(uris).forEach(uri -> lake.s3.put(uri, ids(1)));
    return List.of(uris);
  }

  String text(String uri, String text) {
    lake.s3.put(uri, text);
    return uri;
  }

  /** A minute passes, so the next export is a newer one. */
  String json(String uri, String looseFields) {
    return last(uri, fields(looseFields).toString());
  }

  String lakeXpress(String folder) {
    return json(folder + "manifest.json", "manifestName: 'shop', entities: []");
  }

  String success(String folder) {
    return last(folder + "_SUCCESS", "");
  }

  /** The folder's name is the task's id. */
  String rdsInfo(String folder, String status) {
    String id = S3Uri.parse(folder).orElseThrow().name();
    return json(
        folder + "export_info_" + id + ".json",
        "exportTaskIdentifier: '%s', status: '%s', taskEndTime: 'Mar 4, 2026, 5:06:07 AM'"
            .formatted(id, status));
  }

  void rdsTables(String folder, int from, String... entries) {
    String id = S3Uri.parse(folder).orElseThrow().name();
    text(
        "%sexport_tables_info_%s_from_%d_to_%d.json"
            .formatted(folder, id, from, from + entries.length - 1),
        fields("perTableStatus: [" + String.join(",", entries) + "]").toString());
  }

  static String rdsTable(String target) {
    return """
    {target: '%s', status: 'COMPLETE', schemaMetadata: {originalTypeMappings: [
      {columnName: 'id', originalType: 'int8', expectedExportedType: 'int64'}]}}\
    """
        .formatted(target);
  }

  String unload(String uri, List<String> files) {
    return json(uri, "entries: " + each("{url: '%s'}", files));
  }

  String dataExport(String uri, List<String> files) {
    return json(uri, "executionId: 'run-1', columns: [], dataFiles: " + each("'%s'", files));
  }

  /** The files lie in one bucket. Gives the checksum's URI. */
  String inventory(String day, String format, List<String> files) {
    List<S3Uri> uris = files.stream().map(file -> S3Uri.parse(file).orElseThrow()).toList();
    json(
        day + "manifest.json",
        "sourceBucket: 'photos', destinationBucket: 'arn:aws:s3:::%s', creationTimestamp: '%d', fileFormat: '%s', files: %s"
            .formatted(
                uris.get(0).bucket(),
                lake.clock.now().toEpochMilli(),
                format,
                each("{key: '%s'}", uris.stream().map(S3Uri::key).toList())));
    return last(day + "manifest.checksum", "0".repeat(32) + "\n");
  }

  /** Delivers EventBridge's notification of an object. */
  JsonNode sendObjectCreated(String uri) {
    S3Uri object = S3Uri.parse(uri).orElseThrow();
    return lake.invoke(
        fields(
            "source: 'aws.s3', 'detail-type': 'Object Created', detail: {bucket: {name: '%s'}, object: {key: '%s'}}"
                .formatted(object.bucket(), object.key())));
  }

  JsonNode publishFolder(String uri, String settings) {
    return lake.invoke(fields(settings).put("location", uri));
  }

  /** Each ignored entry of a result as {@code uri: reason}. */
  static List<String> ignored(JsonNode result) {
    return result
        .get("ignored")
        .valueStream()
        .map(entry -> entry.get("uri").asText() + ": " + entry.get("reason").asText())
        .toList();
  }

  private String last(String uri, String text) {
    text(uri, text);
    lake.clock.sleep(Duration.ofMinutes(1));
    return uri;
  }

  private static String each(String form, List<String> values) {
    return values.stream().map(value -> form.replace("%s", value)).collect(joining(",", "[", "]"));
  }
}
