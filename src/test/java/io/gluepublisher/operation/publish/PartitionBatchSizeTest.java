package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.aws.glue.PartitionReader;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.ParquetFooters;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import io.gluepublisher.table.CatalogPartition;
import io.gluepublisher.table.TableName;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.format.SchemaElement;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.glue.model.BatchCreatePartitionRequest;
import software.amazon.awssdk.services.glue.model.BatchGetPartitionRequest;
import software.amazon.awssdk.services.glue.model.GetPartitionsRequest;

class PartitionBatchSizeTest {
  private static final int PARTITIONS = 60;

  private final PublisherFixture lake = new PublisherFixture();

  @Test
  void batchesOfWidePartitionsStayUnderGluesLimit() {
    lake.publish(exportWithColumns(500));

    // A column takes at least 36 bytes: {"Name":"column_1","Type":"string"},
    assertThat(lake.calls.requests(BatchCreatePartitionRequest.class))
        .allSatisfy(
            batch -> assertThat(batch.partitionInputList().size() * 500 * 36).isLessThan(400_000))
        .hasSizeLessThan(6);
    assertThat(lake.partitions("sales.orders")).hasSize(PARTITIONS);
  }

  @Test
  void aBatchThatIsRefusedAsTooLargeIsSplit() {
    refuseBatchesOver(7);

    lake.publish(exportWithColumns(1));

    assertThat(lake.partitions("sales.orders")).hasSize(PARTITIONS);
  }

  @Test
  void onePartitionThatIsTooLargeIsALimit() {
    refuseBatchesOver(0);

    assertRejected(
        () -> lake.publish(exportWithColumns(1)), "LIMIT_EXCEEDED", "sales.orders", "fewer");
  }

  @Test
  void widePartitionsAreReadAFewAtATime() {
    lake.publish(exportWithColumns(2000));
    PartitionReader reader =
        lake.context("")
            .aws()
            .partitionsOf(
                new TableName("sales", "orders"), lake.published("sales.orders").definition());
    lake.calls.clear();

    List<CatalogPartition> all = reader.readAll(true);
    List<CatalogPartition> named =
        reader.readByValues(all.stream().map(CatalogPartition::values).toList());

    assertThat(named)
        .hasSize(PARTITIONS)
        .allMatch(each -> each.storage().columns() == named.get(0).storage().columns());
    assertThat(lake.calls.requests(GetPartitionsRequest.class))
        .isNotEmpty()
        .allMatch(page -> page.maxResults() < 30);
    assertThat(lake.calls.requests(BatchGetPartitionRequest.class))
        .isNotEmpty()
        .allMatch(batch -> batch.partitionsToGet().size() < 30);

    lake.calls.clear();
    assertThat(reader.readAll(false)).hasSize(PARTITIONS);
    assertThat(lake.calls.operations()).containsExactly("GetPartitions");
  }

  private void refuseBatchesOver(int entries) {
    lake.calls.before(
        call -> {
          if (call.request() instanceof BatchCreatePartitionRequest batch
              && batch.partitionInputList().size() > entries) {
            throw SdkExceptions.glue(
                "InvalidInputException", "Payload size of request exceeded limit");
          }
        });
  }

  private String exportWithColumns(int columns) {
    byte[] file =
        ParquetFooters.file(
            1,
            IntStream.range(0, columns)
                .mapToObj(n -> ParquetFooters.string("column_" + n))
                .toArray(SchemaElement[]::new));
    ExportWriter export = lake.export("run", "sales.orders");
    IntStream.range(0, PARTITIONS).forEach(n -> export.file("d=" + n + "/a", file));
    return export.store();
  }
}
