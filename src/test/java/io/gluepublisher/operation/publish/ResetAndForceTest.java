package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.PublisherFixture;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResetAndForceTest {
  private static final String TABLE = "sales.orders";
  private final PublisherFixture lake = new PublisherFixture();

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink"})
  void resetRollsBackEveryNewerExport(String format) {
    use(format);
    String good = lake.export("good", TABLE).mode("overwrite").files("d=1/a", "d=2/a").store();
    lake.publish(lake.export("bad", TABLE).mode("overwrite").files("d=1/a"));
    lake.publish(lake.export("worse", TABLE).mode("overwrite_partitions").files("d=2/a", "d=3/a"));
    assertThat(outcomes(lake.publish(good, "force: true"))).containsExactly(TABLE + " stale");

    assertThat(outcomes(lake.publish(good, "reset: true"))).containsExactly(TABLE + " updated");

    assertThat(lake.visibleFiles(TABLE))
        .containsExactly("s3://lake/good/sales/orders/d=1/a", "s3://lake/good/sales/orders/d=2/a");
    assertThat(lake.table(TABLE).parameters()).containsEntry("numRows", "2");
  }

  @Test
  void orderStartsAgainFromAReset() {
    String first = lake.export("first", TABLE).mode("overwrite").files("d=1/a").store();
    String second = lake.export("second", TABLE).mode("overwrite").files("d=1/a").store();
    String third = lake.export("third", TABLE).mode("overwrite_partitions").files("d=1/a").store();
    lake.publish(lake.export("fourth", TABLE).mode("overwrite_partitions").files("d=1/a"));

    lake.publish(second, "reset: true");

    assertThat(outcomes(lake.publish(first))).containsExactly(TABLE + " stale");
    lake.publish(third);
    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/third/sales/orders/d=1/a");
  }

  @Test
  void aRepeatedResetWritesNothing() {
    String old = lake.export("old", TABLE).mode("overwrite").files("d=1/a").store();
    lake.publish(lake.export("new", TABLE).mode("overwrite").files("d=2/a"));
    lake.publish(old, "reset: true");
    lake.calls.clear();

    assertThat(outcomes(lake.publish(old, "reset: true"))).containsExactly(TABLE + " unchanged");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void resetHandsTheNameToAnotherSource() {
    String own = lake.export("own", TABLE).mode("overwrite").files("a").store();
    lake.publish(own);
    String other = lake.export("other", "sales.sold").files("a").store();
    assertRejected(() -> lake.publish(other, "publish_table_pattern: 'orders'"), "NAME_COLLISION");

    lake.publish(other, "publish_table_pattern: 'orders', reset: true");

    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/other/sales/sold/a");
    assertRejected(() -> lake.publish(own), "NAME_COLLISION");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hive", "symlink"})
  void forceRestoresALostPartitionAndOtherwiseWritesNothing(String format) {
    use(format);
    String manifest = lake.export("run", TABLE).mode("overwrite").files("d=1/a", "d=2/a").store();
    lake.publish(manifest);
    lake.glue.batchDeletePartition(
        r -> r.databaseName("sales").tableName("orders").partitionsToDelete(p -> p.values("2")));
    assertThat(outcomes(lake.publish(manifest))).containsExactly(TABLE + " unchanged");

    assertThat(outcomes(lake.publish(manifest, "force: true"))).containsExactly(TABLE + " updated");
    assertThat(lake.visibleFiles(TABLE))
        .containsExactly("s3://lake/run/sales/orders/d=1/a", "s3://lake/run/sales/orders/d=2/a");

    lake.calls.clear();
    assertThat(outcomes(lake.publish(manifest, "force: true")))
        .containsExactly(TABLE + " unchanged");
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void forceLeavesNewerPartitions() {
    String whole = lake.export("whole", TABLE).mode("overwrite").files("d=1/a", "d=2/a").store();
    lake.publish(whole);
    lake.publish(lake.export("part", TABLE).mode("overwrite_partitions").files("d=2/a"));

    lake.publish(whole, "force: true");

    assertThat(lake.visibleFiles(TABLE))
        .containsExactly("s3://lake/part/sales/orders/d=2/a", "s3://lake/whole/sales/orders/d=1/a");
  }

  private void use(String format) {
    lake.s3.addBucket("meta");
    lake.environment.putAll(
        Map.of(
            "GLUE_PUBLISHER_TABLE_FORMAT",
            format,
            "GLUE_PUBLISHER_METADATA_LOCATION",
            "s3://meta/"));
  }

  @Test
  void resetReclaimsAnIcebergEntryThatHasLostItsStateAndItsMetadataPointer() {
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
    lake.publish(lake.export("mon", "fleet.vans").files("a"), "table_format: 'iceberg'");
    lake.edit("fleet.vans", table -> table.parameters(Map.of("table_type", "ICEBERG")));

    lake.publish(lake.export("tue", "fleet.vans").files("b"), "reset: true");

    assertThat(lake.visibleFiles("fleet.vans")).containsExactly("s3://lake/tue/fleet/vans/b");
  }
}
