package io.gluepublisher.operation.publish;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRetryLater;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.aws.ConcurrencyLimiter;
import io.gluepublisher.aws.ServiceCaller;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.fixtures.PublisherFixture;
import io.gluepublisher.fixtures.SdkExceptions;
import io.gluepublisher.table.state.StateCodec;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** All times are the fake clock's. */
class ThrottlingTest {
  private static final String TABLE = "sales.orders";

  private final PublisherFixture lake = new PublisherFixture();
  private final String manifest = lake.export("run", TABLE).files("d=1/a").store();
  private final Instant throttlingEnd = lake.clock.now().plus(Duration.ofMinutes(10));

  @ParameterizedTest
  @ValueSource(
      strings = {"GetObject", "GetTable", "CreateTable", "BatchCreatePartition", "UpdateTable"})
  void tenMinutesOfThrottlingAreWaitedOut(String operation) {
    lake.calls.before(
        call -> {
          if (call.is(operation) && isThrottled()) {
            throw operation.equals("GetObject")
                ? SdkExceptions.s3(503, "SlowDown", "")
                : rateExceeded();
          }
          if (call.is("BatchCreatePartition")) {
            assertThat(lake.clock.now().plus(call.timeout().orElseThrow())).isBefore(leaseEnd());
          }
        });

    lake.publish(manifest);

    assertThat(lake.clock.now()).isAfterOrEqualTo(throttlingEnd);
    assertThat(lake.partitionValues(TABLE)).containsExactly("1");
  }

  @Test
  void aRenewalThatIsThrottledPastItsOwnLeaseIsMadeAgain() {
    lake.calls.before(
        call -> {
          if ((call.is("BatchCreatePartition") || call.is("UpdateTable")) && isThrottled()) {
            throw rateExceeded();
          }
        });

    lake.publish(manifest);

    assertThat(lake.partitionValues(TABLE)).containsExactly("1");
  }

  @Test
  void throttledEntriesAreWaitedOutUnderTheLease() {
    lake.glue.refuseEntries((operation, values) -> throttledEntry());
    lake.calls.before(
        call -> {
          if (call.is("BatchCreatePartition")) {
            assertThat(lake.clock.now().plus(call.timeout().orElseThrow())).isBefore(leaseEnd());
          }
        });

    lake.publish(manifest);

    assertThat(lake.partitionValues(TABLE)).containsExactly("1");
  }

  @Test
  void throttledEventsAreWaitedOut() {
    lake.environment.put("GLUE_PUBLISHER_EVENT_BUS", "bus");
    lake.events.refuseEntries(entry -> throttledEntry());

    lake.publish(manifest);

    assertThat(lake.sent("Table Published")).hasSize(1);
  }

  @Test
  void throttlingThatNeverEndsAsksForARetryBeforeTheTimeout() {
    Instant timeout = lake.clock.now().plus(Duration.ofMinutes(15));
    lake.glue.refuseEntries((operation, values) -> Optional.of("ThrottlingException"));

    assertRetryLater(() -> lake.publish(manifest), "AWS_UNAVAILABLE", "ThrottlingException");

    assertThat(lake.clock.now()).isBetween(timeout.minusSeconds(30), timeout);
  }

  @Test
  void withNoDeadlineAnOperationIsWaitedForOnceAndNotForEachTable() {
    ServiceCaller calls = new ServiceCaller(new ConcurrencyLimiter(1), Deadline.none(lake.clock));
    Instant start = lake.clock.now();

    for (int table = 0; table < 10; table++) {
      assertRetryLater(
          () ->
              calls.call(
                  "glue:CreateTable",
                  TABLE,
                  limit -> {
                    throw rateExceeded();
                  }),
          "AWS_UNAVAILABLE");
    }

    assertThat(Duration.between(start, lake.clock.now()).toMinutes()).isEqualTo(15);
  }

  private boolean isThrottled() {
    return lake.clock.now().isBefore(throttlingEnd);
  }

  private Optional<String> throttledEntry() {
    return isThrottled() ? Optional.of("ThrottlingException") : Optional.empty();
  }

  private static RuntimeException rateExceeded() {
    return SdkExceptions.glue("ThrottlingException", "Rate exceeded");
  }

  private Instant leaseEnd() {
    return StateCodec.tableState(lake.table(TABLE).parameters()).orElseThrow().lease().until();
  }
}
