package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ExportWriter.ids;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.PublisherFixture;
import java.net.URI;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NativeManifestTest {
  private static final String URI = "s3://lake/mon/_manifest.json";

  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void freeFieldsAreAllowedAtEveryLevel() {
    String manifest =
        lake.export("mon")
            .with("x_job: {id: 7}")
            .table("port", "ships")
            .with("x_rows: 1, columns: [{name: 'id', x_origin: []}]")
            .files("a")
            .store();

    assertThat(outcomes(lake.publish(manifest))).containsExactly("port.ships created");
  }

  @Test
  void locationsAndFilesAreRelativeOrWhole() {
    Stream.of("mon/near/a", "far/a", "far/b")
        .forEach(key -> lake.s3.put("s3://lake/" + key, ids(1)));

    lake.publish(
        lake.export("mon")
            .table("port", "near")
            .with("location: 'near'")
            .table("port", "far")
            .with("location: 's3://lake/far/', files: ['a', 's3://lake/far/b']"));

    assertThat(lake.visibleFiles("port.near")).containsExactly("s3://lake/mon/near/a");
    assertThat(lake.visibleFiles("port.far")).containsExactly("s3://lake/far/a", "s3://lake/far/b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          manifest_version: 2                 | manifest_version
          manifest_version: null              | manifest_version
          exportedAt: '2026-03-01T00:00:00Z'  | exportedAt
          exported_at: '2026-03-01T00:00:00'  | exported_at
          exported_at: '2026-02-30T00:00:00Z' | exported_at
          exported_at: '2026-03-04T06:06:08Z' | exported_at
          source_type: 'db2'                  | source_type
          schemas: {port: {descripton: 'x'}}  | descripton
          """)
  void aBadFieldOfTheExportIsNamed(String field, String named) {
    lake.export("mon").with(field).table("port", "ships").files("a").store();

    assertInvalid(named);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          table: ''                                   | tables[1].table
          schema: null                                | tables[1].schema
          mode: 'merge'                               | tables[1].mode
          files: 'a'                                  | tables[1].files
          files: ['a', 3]                             | tables[1].files[1]
          location: 'gs://lake/x/'                    | tables[1].location
          primary_keys: ['id']                        | primary_keys
          columns: [{comment: 'x'}]                   | columns[0].name
          partition_keys: [{name: 'k', type: 'blob'}] | partition_keys[0].type
          parameters: {table_type: 'ICEBERG'}         | table_type
          parameters: {'projection.enabled': 'true'}  | projection.enabled
          parameters: {'glue_publisher.manifest': ''} | glue_publisher.manifest
          """)
  void aBadFieldOfOneTableStopsTheWholeExport(String field, String named) {
    lake.export("mon")
        .table("port", "ships")
        .files("a")
        .table("port", "cranes")
        .files("a")
        .with(field)
        .store();

    assertInvalid(named);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{\"manifest_version\": 1, \"tables\": [",
        "{\"manifest_version\": 1, \"tables\": [],}",
        "{\"manifest_version\": 1, \"tables\": [], \"tables\": []}",
        "{\"manifest_version\": 1, \"tables\": []} {}"
      })
  void textThatIsNotJsonIsSaidToBe(String text) {
    lake.s3.put(URI, text);

    assertInvalid("not valid JSON");
  }

  @Test
  void aManifestThatIsAbsentOrTooLargeIsNamed() {
    assertRejected(() -> lake.publish(URI), "FILE_MISSING", URI);

    lake.s3.put(URI, new byte[(64 << 20) + 1]);
    assertRejected(() -> lake.publish(URI), "LIMIT_EXCEEDED", URI);
  }

  private void assertInvalid(String named) {
    assertRejected(() -> lake.publish(URI), "MANIFEST_INVALID", URI, named);
    assertThat(lake.calls.writes()).isEmpty();
  }
}
