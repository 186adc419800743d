package io.gluepublisher.stack;

import static io.gluepublisher.fixtures.LooseJson.fields;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.error.RetryLaterException;
import io.gluepublisher.fixtures.ManualPage;
import io.gluepublisher.fixtures.PublisherFixture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every state that invokes the function, the manual's included. */
@NullMarked
class RetryPolicyTest {
  static List<Named<JsonNode>> machines() {
    String state =
        ManualPage.read("docs/deploying.md").section("From Step Functions").blocks("json").get(0);
    ObjectNode example = fields("StartAt: 'Publish'");
    example.putObject("States").set("Publish", StateMachineInterpreter.parse(state));
    return List.of(
        Named.of("delivery", StateMachineInterpreter.definition("DeliveryMachine")),
        Named.of("sharded", StateMachineInterpreter.definition("ShardedPublish")),
        Named.of("manual", example));
  }

  @ParameterizedTest
  @MethodSource("machines")
  void aRetryComesWithinAMinuteAndGoesOnForOverHalfAnHour(JsonNode machine) {
    List<Duration> waits =
        waitsUntilPublished(machine, RetryLaterException.class.getName(), Duration.ofMinutes(35));

    assertThat(waits.get(0)).isLessThanOrEqualTo(Duration.ofMinutes(1));
  }

  @ParameterizedTest
  @MethodSource("machines")
  void tenMinutesOfThrottlingOrOfAMissingSnapshotAreWaitedOut(JsonNode machine) {
    for (String error :
        List.of(
            "TooManyRequestsException",
            "SnapStartException",
            "SnapStartNotReadyException",
            "SnapStartTimeoutException",
            "SnapStartRegenerationFailureException")) {
      waitsUntilPublished(machine, "Lambda." + error, Duration.ofMinutes(10));
    }
  }

  private static List<Duration> waitsUntilPublished(
      JsonNode machine, String error, Duration outage) {
    PublisherFixture lake = new PublisherFixture();
    String manifest = lake.export("mon", "port.ships").files("a").store();
    List<Duration> waits = new ArrayList<>();
    StateMachineInterpreter.Services lambda =
        StateMachineInterpreter.lambda(
            payload -> {
              if (lake.clock.now().isBefore(PublisherFixture.START.plus(outage))) {
                throw new StateMachineInterpreter.Failed(error, "");
              }
              return lake.invoke(payload);
            });

    new StateMachineInterpreter(
            machine,
            lambda,
            wait -> {
              waits.add(wait);
              lake.clock.sleep(wait);
            },
            PublisherFixture.START)
        .run(fields("").put("manifest", manifest));

    assertThat(lake.glue.tableNames()).as(error).containsExactly("port.ships");
    return waits;
  }
}
