package io.gluepublisher.source;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.PublisherFixture;
import java.net.URI;
import java.nio.charset.Charset;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Encodings, timestamp formats and JSON syntax errors in a manifest. */
class ManifestSyntaxTest {
  private final PublisherFixture lake = new PublisherFixture();
  private final SourceExportWriter sources = new SourceExportWriter(lake);
  private static final String URI = "s3://lake/run/_manifest.json";
  private static final String TEXT =
      """
      {
        "manifest_version": 1,
        "exported_at": "2025-12-10T14:30:22Z",
        "tables": [{"schema": "sales", "table": "orders", "description": "Café 船"}]
      }
      """;
  private static final String TABLE = "sales.orders_20251210_143022";

  @BeforeEach
  void storeData() {
    lake.environment.put("GLUE_PUBLISHER_PUBLISH_TABLE_PATTERN", "{table}_{timestamp}");
    sources.parquet("s3://lake/run/sales/orders/a");
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8,false",
    "UTF-8,true",
    "UTF-16LE,false",
    "UTF-16LE,true",
    "UTF-16BE,false",
    "UTF-16BE,true"
  })
  void encodingByteOrderMarkAndCrlfChangeNothing(Charset charset, boolean byteOrderMark) {
    lake.s3.put(
        URI, ((byteOrderMark ? "\ufeff" : "") + TEXT.replace("\n", "\r\n")).getBytes(charset));

    lake.publish(URI);

    assertThat(lake.table(TABLE).description()).isEqualTo("Café 船");
  }

  @Test
  void anotherExportersManifestMayHaveAByteOrderMark() {
    String uri =
        sources.text("s3://lake/run/manifest.json", "\ufeff{\"manifestName\": \"shop\"}\r\n");

    assertThat(outcomes(sources.sendObjectCreated(uri)))
        .containsExactly("sales.orders_20260304_050607 created");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2025-12-10 14:30:22+00",
        "2025-12-10T15:30:22+0100",
        "2025-12-10 09:30:22.1234567 -05:00",
        "2025-12-10T14:30:22,5+00:00",
        "20251210T143022Z",
        "2025-12-10 14:30:22 UTC",
        "2025-12-10t14:30:22z"
      })
  void otherSpellingsGiveTheSameTime(String time) {
    assertThat(outcomes(publish(TEXT.replace("2025-12-10T14:30:22Z", time))))
        .containsExactly(TABLE + " created");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"2025-12-10T14:30:22", "2025-12-10", "10/12/2025 14:30", "2025-02-30T14:30:22Z"})
  void anAmbiguousOrInvalidTimeIsQuoted(String time) {
    assertRejected(
        () -> publish(TEXT.replace("2025-12-10T14:30:22Z", time)),
        "MANIFEST_INVALID",
        "exported_at",
        time);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "}]|},]|line 4",
        "\"tables\"|// all\"tables\"|line 4",
        "\"sales\"|“sales”|line 4",
        "\"exported_at\"|\"manifest_version\"|Duplicate"
      })
  void aSyntaxErrorNamesItsLine(String clean, String typed, String named) {
    assertRejected(() -> publish(TEXT.replace(clean, typed)), "MANIFEST_INVALID", URI, named);
  }

  @Test
  void aManifestCutAnywhereIsInvalid() {
    for (int length = 0; length < TEXT.strip().length(); length++) {
      String cut = sources.text(URI, TEXT.substring(0, length));

      assertRejected(() -> sources.sendObjectCreated(cut), "MANIFEST_INVALID", URI);
    }
  }

  private JsonNode publish(String text) {
    return lake.publish(sources.text(URI, text));
  }
}
