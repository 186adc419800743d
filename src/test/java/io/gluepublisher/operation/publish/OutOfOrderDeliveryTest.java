package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ParquetFooters.column;
import static io.gluepublisher.fixtures.ParquetFooters.file;
import static io.gluepublisher.fixtures.ParquetFooters.string;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.PublisherFixture;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Late and duplicate deliveries that the simulation does not generate. */
class OutOfOrderDeliveryTest {
  private static final String TABLE = "port.ships";

  private final PublisherFixture lake = new PublisherFixture();

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink"})
  void aResetRollsBackATableWhoseStateWasRemoved(String format) {
    lake.environment.putAll(
        Map.of(
            "GLUE_PUBLISHER_TABLE_FORMAT",
            format,
            "GLUE_PUBLISHER_METADATA_LOCATION",
            "s3://lake/meta/"));
    String good = lake.export("mon", TABLE).mode("overwrite").files("d=1/a").store();
    lake.publish(lake.export("tue", TABLE).mode("overwrite").files("d=1/a"));
    lake.publish(good, "reset: true");
    lake.publish(lake.export("wed", TABLE).mode("overwrite_partitions").files("d=1/a", "d=2/a"));
    var table = lake.table(TABLE);
    Map<String, String> parameters = new HashMap<>(table.parameters());
    parameters.remove("glue_publisher.state");
    lake.edit(TABLE, input -> input.parameters(parameters));

    lake.publish(good, "reset: true");
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/mon/port/ships/d=1/a");
  }

  @Test
  void theNewestExportIsUnchangedEvenAfterItLeavesTheHistory() {
    List<String> uris =
        IntStream.range(0, 55)
            .mapToObj(
                n -> lake.export("run" + n, TABLE).mode("append").files("d=" + n + "/a").store())
            .toList();
    IntStream.range(0, 55).forEach(n -> lake.publish(uris.get(54 - n)));
    lake.calls.clear();
    assertThat(outcomes(lake.publish(uris.get(54)))).containsExactly("port.ships unchanged");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void aNewerColumnOfNullsDoesNotHoldBackALateChangeOfType() {
    String first =
        lake.export("mon", TABLE).mode("overwrite").file("d=1/a", file(1, string("x"))).store();
    String second =
        lake.export("tue", TABLE)
            .mode("overwrite")
            .file("d=1/a", file(1, column("x", Type.INT64)))
            .store();
    String third =
        lake.export("wed", TABLE)
            .mode("append")
            .file(
                "d=2/a",
                file(
                    1, column("x", Type.INT32).setLogicalType(LogicalType.UNKNOWN(new NullType()))))
            .store();
    Stream.of(first, third, second).forEach(lake::publish);
    assertThat(lake.columns(TABLE)).containsExactly("x bigint");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "d=1/a"})
  void anEmptyAppendThatComesFirstLeavesRoomForTheOverwriteBeforeIt(String path) {
    String whole = lake.export("mon", TABLE).mode("overwrite").files(path).store();
    lake.publish(
        lake.export("tue", TABLE)
            .mode("append")
            .with("files: [], columns: [{name: 'id', source_type: 'bigint'}]"));
    lake.publish(whole);
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/mon/port/ships/" + path);
  }

  @Test
  void aDuplicateOfAnOlderOverwriteDoesNotTryToConvertTheTable() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
    String whole = lake.export("mon", TABLE).mode("overwrite").files("d=1/a").store();
    lake.publish(whole);
    lake.publish(lake.export("tue", TABLE).mode("append").files("d=2/a"));
    assertThat(outcomes(lake.publish(whole, "table_format: 'symlink'")))
        .containsExactly("port.ships unchanged");
  }
}
