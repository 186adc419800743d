package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ErrorAssertions.assertRetryLater;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.PublisherFixture;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Glue reports the failed entries of a batch inside a successful reply. */
class PartitionBatchFailuresTest {
  private static final String TABLE = "sales.orders";
  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void entriesThatFailOnceAreSentAgain() {
    lake.publish(lake.export("old", TABLE).files("d=0/a", "d=1/a", "d=2/a", "d=3/a"));
    Set<String> failed = ConcurrentHashMap.newKeySet();
    lake.glue.refuseEntries(
        (operation, values) ->
            failed.add(operation + values)
                ? Optional.of("InternalServiceException")
                : Optional.empty());

    lake.publish(lake.export("new", TABLE).files("d=2/a", "d=3/a", "d=4/a", "d=5/a"));

    assertThat(failed)
        .containsExactlyInAnyOrder(
            "BatchDeletePartition[0]",
            "BatchDeletePartition[1]",
            "BatchUpdatePartition[2]",
            "BatchUpdatePartition[3]",
            "BatchCreatePartition[4]",
            "BatchCreatePartition[5]");
    assertThat(lake.partitionValues(TABLE)).containsExactly("2", "3", "4", "5");
    assertThat(lake.visibleFiles(TABLE))
        .containsExactly(
            "s3://lake/new/sales/orders/d=2/a",
            "s3://lake/new/sales/orders/d=3/a",
            "s3://lake/new/sales/orders/d=4/a",
            "s3://lake/new/sales/orders/d=5/a");
  }

  @Test
  void aRefusedEntryIsNamedAndTheExportStaysUnpublished() {
    String manifest =
        lake.export("run", TABLE).mode("overwrite").files("d=good/a", "d=odd/a").store();
    refuseOdd("InvalidInputException");

    assertRejected(() -> lake.publish(manifest), "AWS_REFUSED", "odd", "InvalidInputException");
    assertThat(lake.table(TABLE).parameters()).doesNotContainKey("numRows");

    lake.glue.refuseEntries((operation, values) -> Optional.empty());
    lake.publish(manifest);
    assertThat(lake.partitionValues(TABLE)).containsExactly("good", "odd");
  }

  @Test
  void anEntryThatKeepsFailingAsksForARetryWhichFinishesTheTable() {
    String manifest =
        lake.export("run", TABLE).mode("overwrite").files("d=good/a", "d=odd/a").store();
    refuseOdd("InternalServiceException");

    assertRetryLater(() -> lake.publish(manifest), "AWS_UNAVAILABLE", TABLE, "odd");

    lake.glue.refuseEntries((operation, values) -> Optional.empty());
    lake.publish(manifest, "glue_skip_existing: true");

    assertThat(lake.partitionValues(TABLE)).containsExactly("good", "odd");
    assertThat(lake.table(TABLE).parameters()).containsEntry("numRows", "2");
  }

  @Test
  void aPartitionThatSomeoneCreatesMeanwhileIsCorrected() {
    AtomicBoolean raced = new AtomicBoolean();
    lake.calls.before(
        call -> {
          if (call.is("BatchCreatePartition") && !raced.getAndSet(true)) {
            lake.glue.batchCreatePartition(
                r ->
                    r.databaseName("sales")
                        .tableName("orders")
                        .partitionInputList(
                            p ->
                                p.values("1")
                                    .storageDescriptor(s -> s.location("s3://lake/other/"))));
          }
        });

    lake.publish(lake.export("run", TABLE).mode("overwrite").files("d=1/a"));

    assertThat(lake.visibleFiles(TABLE)).containsExactly("s3://lake/run/sales/orders/d=1/a");
  }

  private void refuseOdd(String code) {
    lake.glue.refuseEntries(
        (operation, values) -> values.contains("odd") ? Optional.of(code) : Optional.empty());
  }
}
