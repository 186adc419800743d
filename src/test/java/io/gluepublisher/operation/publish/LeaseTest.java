package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.ErrorAssertions.assertRetryLater;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import io.gluepublisher.table.state.Lease;
import io.gluepublisher.table.state.StateCodec;
import io.gluepublisher.table.state.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;

/** The lease and the deadline. All times are the fake clock's. */
class LeaseTest {
  private static final String TABLE = "sales.orders";
  private final PublisherFixture lake = new PublisherFixture();

  private static final class SimulatedCrash extends Error {
    private static final long serialVersionUID = 1L;
  }

  @Test
  void aDeadRunIsWaitedOutWithinAMinuteAndItsWorkFinished() {
    String manifest = lake.export("run", TABLE).mode("overwrite").files("d=1/a", "d=2/a").store();
    dieBeforeThePartitions(manifest);
    Instant died = lake.clock.now();
    Instant leaseEnd = lease().orElseThrow();
    List<Instant> writes = new ArrayList<>();
    lake.calls.before(
        call -> {
          if (call.write()) {
            writes.add(lake.clock.now());
          }
        });

    JsonNode result = lake.publish(manifest, "glue_skip_existing: true");

    assertThat(outcomes(result)).containsExactly(TABLE + " created");
    assertThat(writes)
        .isNotEmpty()
        .allSatisfy(at -> assertThat(at).isBetween(leaseEnd, died.plusSeconds(60)));
    assertThat(lake.partitionValues(TABLE)).containsExactly("1", "2");
    assertThat(lease()).isEmpty();
  }

  @Test
  void aRunWithNoTimeToWaitAsksForARetry() {
    String manifest = lake.export("run", TABLE).mode("overwrite").files("d=1/a").store();
    dieBeforeThePartitions(manifest);
    lake.calls.clear();

    assertRetryLater(() -> publishWithin(15, manifest), "TABLE_BUSY", TABLE);
    assertThat(lake.calls.writes()).isEmpty();
  }

  @Test
  void aLongRunRenewsItsLeaseSoThatEveryWriteEndsInsideIt() {
    String manifest = lake.export("run", TABLE).mode("overwrite").files("d=1/a").store();
    List<Instant> leases = new ArrayList<>();
    lake.glue.refuseEntries(
        (operation, values) ->
            leases.size() < 5 ? Optional.of("InternalServiceException") : Optional.empty());
    lake.calls.before(
        call -> {
          if (call.is("BatchCreatePartition")) {
            Instant until = lease().orElseThrow();
            leases.add(until);
            assertThat(lake.clock.now().plus(call.timeout().orElseThrow())).isBefore(until);
            lake.clock.sleep(Duration.ofSeconds(18));
          }
        });

    lake.publish(manifest);

    assertThat(leases).hasSize(5).doesNotHaveDuplicates();
    assertThat(lake.partitionValues(TABLE)).containsExactly("1");
  }

  @Test
  void aRunThatFailsReleasesTheLease() {
    String manifest = lake.export("run", TABLE).mode("overwrite").files("d=1/a").store();
    failPartitionWrites(SdkExceptions.glue("AccessDeniedException", "Not authorized"));

    assertRejected(() -> lake.publish(manifest), "ACCESS_DENIED", "glue:BatchCreatePartition");
    assertThat(lease()).isEmpty();
  }

  @Test
  void aWriteThatMayYetArriveKeepsTheLease() {
    String manifest = lake.export("run", TABLE).mode("overwrite").files("d=1/a").store();
    failPartitionWrites(ApiCallTimeoutException.create(20_000));

    assertRetryLater(() -> lake.publish(manifest), "AWS_UNAVAILABLE");
    assertThat(lease()).isPresent();
  }

  @Test
  void aRunStopsBeforeItsDeadlineAndTheRetrySkipsFinishedTables() {
    lake.environment.put("GLUE_PUBLISHER_N_JOBS", "1");
    ExportWriter export = lake.export("run");
    IntStream.range(0, 8).forEach(n -> export.table("sales", "t" + n).files("a"));
    String manifest = export.store();
    Instant deadline = lake.clock.now().plusSeconds(15);
    lake.calls.after(call -> lake.clock.sleep(Duration.ofSeconds(1)));

    assertRetryLater(() -> publishWithin(15, manifest), "OUT_OF_TIME");

    assertThat(lake.clock.now()).isBefore(deadline);
    int done = lake.glue.tableNames().size();
    assertThat(done).isBetween(1, 7);
    JsonNode counts = lake.publish(manifest).get("counts");
    assertThat(counts.get("unchanged").asInt()).isEqualTo(done);
    assertThat(counts.get("created").asInt()).isEqualTo(8 - done);
  }

  @Test
  void aRunOutOfTimeReleasesTheLease() {
    String manifest = lake.export("run", TABLE).mode("overwrite").files("d=1/a").store();
    lake.calls.after(
        call -> {
          if (call.is("CreateTable")) {
            lake.clock.sleep(Duration.ofSeconds(13));
          }
        });

    assertRetryLater(() -> publishWithin(15, manifest), "OUT_OF_TIME");
    assertThat(lease()).isEmpty();
  }

  private void publishWithin(int seconds, String manifest) {
    lake.invoke(fields("").put("manifest", manifest).toString(), Duration.ofSeconds(seconds));
  }

  private void failPartitionWrites(RuntimeException fault) {
    lake.calls.before(
        call -> {
          if (call.is("BatchCreatePartition")) {
            throw fault;
          }
        });
  }

  private void dieBeforeThePartitions(String manifest) {
    AtomicBoolean dead = new AtomicBoolean();
    lake.calls.before(
        call -> {
          if (dead.get() || call.is("BatchCreatePartition")) {
            dead.set(true);
            throw new SimulatedCrash();
          }
        });
    assertThatThrownBy(() -> lake.publish(manifest)).isInstanceOf(SimulatedCrash.class);
    lake.calls.removeHooks();
  }

  private Optional<Instant> lease() {
    return StateCodec.tableState(lake.table(TABLE).parameters())
        .map(TableState::lease)
        .map(Lease::until);
  }
}
