package io.gluepublisher.scan;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRetryLater;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.IcebergReader;
import io.gluepublisher.fixtures.PublisherFixture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;

class FooterStoreTest {
  private static final String TABLE = "sales.orders";
  private static final String FOLDER = "s3://lake/sales/orders/";
  private static final List<byte[]> CONTENTS =
      Stream.of(
              "1 AS id",
              "2 AS id, 'x' AS note",
              "3::BIGINT AS id",
              "4 AS id, 9 AS d",
              "5 AS id, DATE '1500-01-01' AS day",
              "6 AS id, 1.25 AS price, true AS paid",
              "'x' AS id WHERE false")
          .map(columns -> DuckParquet.of("SELECT " + columns))
          .toList();

  private static PublisherFixture lake(String format) {
    PublisherFixture lake = new PublisherFixture();
    lake.environment.putAll(
        Map.of(
            "GLUE_PUBLISHER_TABLE_FORMAT",
            format,
            "GLUE_PUBLISHER_METADATA_LOCATION",
            "s3://lake/meta/",
            "GLUE_PUBLISHER_MUTE_WARNINGS",
            "UNRELATED_COLUMNS"));
    return lake;
  }

  private static JsonNode publish(PublisherFixture lake, String settings) {
    lake.clock.sleep(Duration.ofMinutes(1));
    lake.calls.clear();
    return lake.invoke(fields(settings).put("location", FOLDER));
  }

  private static List<String> footersRead(PublisherFixture lake) {
    return lake.calls.requests(GetObjectRequest.class).stream()
        .map(GetObjectRequest::key)
        .filter(key -> key.contains("sales/orders/d="))
        .toList();
  }

  private static List<String> segments(PublisherFixture lake) {
    return lake.s3.uris("s3://lake/meta/_glue-publisher/sales/orders/footers/");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink", "iceberg"})
  void aFolderPublishedAgainGivesWhatAFullReadWould(String format) {
    for (int seed = 0; seed < 4; seed++) {
      Random random = new Random(seed);
      List<PublisherFixture> lakes = List.of(lake(format), lake(format));
      for (int round = 0; round < 16; round++) {
        int changes = round == 0 ? 90 : 1 + random.nextInt(3);
        for (int n = 0; n < changes; n++) {
          String uri = FOLDER + "d=" + random.nextInt(5) + "/" + random.nextInt(12);
          int content = random.nextInt(CONTENTS.size() + 1);
          lakes.forEach(
              lake -> {
                if (content < CONTENTS.size()) {
                  lake.s3.put(uri, CONTENTS.get(content));
                } else {
                  lake.s3.remove(uri);
                }
              });
        }
        JsonNode incremental = publish(lakes.get(0), "");
        JsonNode full = publish(lakes.get(1), "force: true");
        if (incremental.at("/counts/unchanged").asInt() == 0) {
          for (String field : List.of("files", "rows", "partitions", "changes", "warnings")) {
            assertThat(withoutIds(incremental.at("/tables/0/" + field)))
                .as("%s of seed %d, round %d", field, seed, round)
                .isEqualTo(withoutIds(full.at("/tables/0/" + field)));
          }
        }
        assertThat(view(lakes.get(0)))
            .as("seed %d, round %d", seed, round)
            .isEqualTo(view(lakes.get(1)));

        assertThat(footersRead(lakes.get(0)).size())
            .isLessThanOrEqualTo(round == 0 ? 100 : 3 * changes);
        assertThat(footersRead(lakes.get(1)))
            .hasSizeGreaterThanOrEqualTo(lakes.get(1).s3.uris(FOLDER).size());
      }
      assertThat(segments(lakes.get(0))).hasSizeBetween(1, 14);
    }
  }

  private static List<Object> view(PublisherFixture lake) {
    List<Object> view =
        new ArrayList<>(
            List.of(
                lake.visibleFiles(TABLE),
                lake.columns(TABLE),
                lake.keys(TABLE),
                lake.published(TABLE).rows()));
    String metadata = lake.table(TABLE).parameters().get("metadata_location");
    if (metadata != null) {
      Map<String, Object> metrics = new TreeMap<>();
      IcebergReader.open(lake.s3, metadata)
          .newScan()
          .includeColumnStats()
          .planFiles()
          .forEach(
              task ->
                  metrics.put(
                      task.file().location(),
                      Arrays.asList(
                          task.file().lowerBounds(),
                          task.file().upperBounds(),
                          task.file().nullValueCounts())));
      view.add(metrics);
    }
    return view;
  }

  @Test
  void aDamagedSegmentOrOtherSettingsOnlyCostTime() {
    PublisherFixture lake = lake("iceberg");
    IntStream.range(0, 20).forEach(n -> lake.s3.put(FOLDER + "d=1/" + n, CONTENTS.get(1)));
    publish(lake, "");
    byte[] segment = lake.s3.bytes(segments(lake).get(0)).orElseThrow();
    segment[segment.length - 6] ^= 1;
    lake.s3.put(segments(lake).get(0), segment);
    lake.s3.put(FOLDER + "d=1/new", CONTENTS.get(1));

    publish(lake, "");
    assertThat(Set.copyOf(footersRead(lake))).hasSize(21);
    publish(lake, "exclude_columns: '*.note'");
    assertThat(Set.copyOf(footersRead(lake))).hasSize(21);
    assertThat(segments(lake)).as("none has the excluded column's bounds").hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"hive, false", "iceberg, false", "hive, true"})
  void retriesGoOnFromWhatWasReadAndTheCommitRemovesIt(String format, boolean allOrNothing) {
    PublisherFixture lake = lake(format);
    String manifest =
        lake.export("run", TABLE)
            .files(
                IntStream.range(0, 1500)
                    .mapToObj(n -> "d=" + n % 3 + "/" + n)
                    .toArray(String[]::new))
            .store();
    String event = fields("all_or_nothing: " + allOrNothing).put("manifest", manifest).toString();
    lake.calls.before(call -> lake.clock.sleep(Duration.ofMillis(call.is("GetObject") ? 100 : 0)));

    for (int retry = 0; retry < 2; retry++) {
      assertRetryLater(() -> lake.invoke(event, Duration.ofSeconds(66)), "OUT_OF_TIME");
      assertThat(segments(lake)).isNotEmpty();
    }
    assertThat(outcomes(lake.invoke(event, Duration.ofSeconds(66))))
        .containsExactly(TABLE + " created");

    assertThat(footersRead(lake)).hasSize(1500);
    assertThat(lake.visibleFiles(TABLE)).hasSize(1500);
    assertThat(segments(lake)).isEmpty();
  }

  @Test
  void aRetryListsWhatWasReadWithoutGoingFromPageToPage() {
    PublisherFixture lake = lake("hive");
    lake.s3.pageSize(999);
    String manifest =
        lake.export("run", TABLE)
            .files(IntStream.range(0, 4500).mapToObj(n -> "d=1/" + n).toArray(String[]::new))
            .store();
    String event = fields("").put("manifest", manifest).toString();
    lake.calls.before(call -> lake.clock.sleep(Duration.ofMillis(call.is("GetObject") ? 100 : 0)));
    assertRetryLater(() -> lake.invoke(event, Duration.ofSeconds(450)), "OUT_OF_TIME");
    lake.calls.clear();

    lake.invoke(event, Duration.ofSeconds(450));

    assertThat(lake.calls.requests(ListObjectsV2Request.class))
        .hasSizeGreaterThan(4)
        .allMatch(request -> request.continuationToken() == null);
    assertThat(lake.visibleFiles(TABLE)).hasSize(4500);
  }

  @Test
  void aTableOfOnePageGoesOnAfterItsFirstHundredFooters() {
    PublisherFixture lake = lake("hive");
    String manifest =
        lake.export("run", TABLE)
            .files(IntStream.range(0, 800).mapToObj(n -> "d=1/" + n).toArray(String[]::new))
            .store();
    String event = fields("").put("manifest", manifest).toString();
    lake.calls.before(call -> lake.clock.sleep(Duration.ofMillis(call.is("GetObject") ? 100 : 0)));
    assertRetryLater(() -> lake.invoke(event, Duration.ofSeconds(66)), "OUT_OF_TIME");

    assertThat(outcomes(lake.invoke(event, Duration.ofSeconds(66))))
        .containsExactly(TABLE + " created");
    assertThat(segments(lake)).isEmpty();
  }

  @Test
  void aLongKeyAgreesWithItsColumnInEveryFileOfAFolder() {
    PublisherFixture lake = lake("iceberg");
    String tenant = "0f8fad5b-d9cb-469f-a165-70867728950e";
    byte[] content = DuckParquet.of("SELECT 1 AS id, '" + tenant + "' AS d");
    IntStream.range(10, 30).forEach(n -> lake.s3.put(FOLDER + "d=" + tenant + "/" + n, content));

    assertThat(PublisherFixture.lines(publish(lake, ""), "warnings"))
        .noneMatch(warning -> warning.startsWith("KEY_HIDES_VALUES"));
  }

  @Test
  void aCommitRemovesTheProgressThoughItsEventIsNotSent() {
    PublisherFixture lake = lake("hive");
    lake.environment.put("GLUE_PUBLISHER_EVENT_BUS", "bus");
    String manifest =
        lake.export("run", TABLE)
            .files(IntStream.range(0, 1000).mapToObj(n -> "d=1/" + n).toArray(String[]::new))
            .store();
    lake.calls.before(call -> lake.clock.sleep(Duration.ofMillis(call.is("GetObject") ? 100 : 0)));
    assertRetryLater(
        () -> lake.invoke(fields("").put("manifest", manifest).toString(), Duration.ofSeconds(66)),
        "OUT_OF_TIME");
    assertThat(segments(lake)).isNotEmpty();
    lake.calls.before(
        call -> {
          if (call.is("PutEvents")) {
            throw new IllegalStateException("the bus is down");
          }
        });

    assertThatThrownBy(() -> lake.publish(manifest)).hasMessageContaining("the bus is down");

    assertThat(lake.visibleFiles(TABLE)).hasSize(1000);
    assertThat(segments(lake)).isEmpty();
  }

  private static String withoutIds(JsonNode field) {
    return field.toString().replaceAll("snapshot \\d+", "snapshot");
  }
}
