package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gluepublisher.fixtures.PublisherFixture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnexpectedFailuresTest {
  private final PublisherFixture lake = new PublisherFixture();

  @ParameterizedTest
  @ValueSource(strings = {"ListObjectsV2", "GetObject", "CreateTable", "BatchCreatePartition"})
  void oneTableFailsWithItsCauseInTheLogAndTheRestGoOn(String operation) {
    lake.environment.put("GLUE_PUBLISHER_N_JOBS", "1");
    String manifest =
        lake.export("mon")
            .table("port", "buoys")
            .files("d=1/a")
            .table("port", "ships")
            .files("d=1/a")
            .store();
    breakCalls(operation, "buoys");

    assertRejected(() -> lake.publish(manifest), "INTERNAL_ERROR", "port.buoys", "a bug");

    assertThat(lake.partitionValues("port.ships")).containsExactly("1");
    assertThat(lake.logged("fault").get(0).get("cause").toString())
        .contains("IllegalStateException", "caused by java.lang.ArithmeticException", "  at ");
  }

  @Test
  void oneExportFailsAndTheOthersGoOn() {
    lake.export("mon", "port.buoys").files("a").store();
    lake.export("tue", "port.ships").files("a").store();
    breakCalls("GetObject", "mon/_manifest.json");
    String record =
        "{eventName: 'ObjectCreated:Put', s3: {bucket: {name: 'lake'}, object: {key:"
            + " '%s/_manifest.json'}}}";

    assertRejected(
        () ->
            lake.invoke(
                fields(
                    "Records: [" + record.formatted("mon") + ", " + record.formatted("tue") + "]")),
        "INTERNAL_ERROR",
        "s3://lake/mon/_manifest.json");

    assertThat(lake.glue.tableNames()).containsExactly("port.ships");
  }

  @Test
  void whatLambdaPrintsHasNoControlCharacter() {
    String manifest =
        lake.export("mon")
            .table("port", "buoys")
            .files("x\033[2J\n\177.parquet")
            .table("port", "ships")
            .store();

    assertThatThrownBy(() -> lake.publish(manifest))
        .hasNoCause()
        .message()
        .contains("port.buoys", "port.ships", "\\u001b")
        .doesNotContainPattern("\\p{Cc}");
  }

  private void breakCalls(String operation, String subject) {
    lake.calls.before(
        call -> {
          if (call.is(operation) && call.request().toString().contains(subject)) {
            throw new IllegalStateException("odd", new ArithmeticException());
          }
        });
  }
}
