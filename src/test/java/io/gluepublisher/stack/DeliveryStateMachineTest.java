package io.gluepublisher.stack;

import static io.gluepublisher.stack.StackFixture.stored;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.RetryLaterException;
import io.gluepublisher.fixtures.ExportWriter;
import io.gluepublisher.fixtures.PublisherFixture;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** From a rule to the function, or to the failure queue. */
@NullMarked
class DeliveryStateMachineTest {
  private final StackFixture stack = new StackFixture();
  private final PublisherFixture lake = stack.lake;

  @Test
  void theRulesMayStartADeliveryAndMayQueueWhatTheyCannotStart() {
    Template template = new Template(Map.of());

    assertThat(template.all("AWS::Events::Rule"))
        .flatMap(rule -> rule.get("Targets").valueStream().toList())
        .hasSize(2)
        .allSatisfy(
            target -> {
              assertThat(target.get("Arn").asText()).isEqualTo("deliverymachine");
              assertThat(target.get("RoleArn").asText()).isEqualTo("rulesrole.arn");
              assertThat(target.at("/DeadLetterConfig/Arn").asText()).isEqualTo("failedevents.arn");
            });
    assertThat(template.properties("RulesRole").findValuesAsText("Resource"))
        .containsExactly("deliverymachine");
    assertThat(template.properties("FailedEventsPolicy").findValue("aws:SourceArn")).hasSize(2);
  }

  @Test
  void aFileThatIsFourteenMinutesLateIsPublished() {
    ExportWriter export = lake.export("mon", "port.ships").with("files: ['a']");
    JsonNode event = stored(export.store());
    stack.function =
        payload -> {
          if (stack.waited().toMinutes() >= 14) {
            lake.s3.put(
                "s3://lake/mon/port/ships/a",
                ExportWriter.ids(1),
                PublisherFixture.START.plus(Duration.ofMinutes(14)));
          }
          return lake.invoke(payload);
        };

    assertThat(stack.deliver(event).at("/counts/created").asInt()).isEqualTo(1);
    assertThat(stack.invocations).hasSizeGreaterThan(3).containsOnly(event);
    assertThat(stack.queued()).isEmpty();
  }

  @Test
  void aRejectedEventIsQueuedAtOnceWithItsError() {
    lake.s3.put("s3://lake/mon/_manifest.json", "{");
    JsonNode event = stored("s3://lake/mon/_manifest.json");

    assertThat(stack.deliver(event).get("queued").asBoolean()).isTrue();

    assertThat(stack.waits).isEmpty();
    assertThat(onlyMessage().get("requestPayload")).isEqualTo(event);
    assertThat(onlyMessage().get("error").asText())
        .isEqualTo(ExportRejectedException.class.getName());
    assertThat(onlyMessage().get("cause").asText()).contains("MANIFEST_INVALID");
  }

  @Test
  void anEventIsQueuedWhenItsRetriesEnd() {
    failWith(RetryLaterException.class.getName());

    stack.deliver(stored("s3://lake/mon/_manifest.json"));

    assertThat(stack.waited()).isEqualTo(Duration.ofMinutes(45));
    assertThat(onlyMessage().get("error").asText()).isEqualTo(RetryLaterException.class.getName());
  }

  @Test
  void aCrashIsTriedThreeTimesAndThenQueued() {
    failWith("Runtime.OutOfMemory");

    stack.deliver(stored("s3://lake/mon/_manifest.json"));

    assertThat(stack.invocations).hasSize(3);
    assertThat(onlyMessage().get("error").asText()).isEqualTo("Runtime.OutOfMemory");
  }

  @Test
  void anEventThatCannotBeQueuedFailsTheExecutionThatAnAlarmWatches() {
    stack.beforeTask =
        action -> {
          if (action.equals("sqs:SendMessage")) {
            throw new StateMachineInterpreter.Failed("SQS.SdkClientException", "");
          }
        };

    assertThatThrownBy(() -> stack.deliver(stored("s3://lake/gone/_manifest.json")))
        .hasMessageStartingWith("SQS.SdkClientException");
    assertThat(stack.waits).isNotEmpty();
    assertThat(new Template(Map.of()).all("AWS::CloudWatch::Alarm"))
        .filteredOn(alarm -> alarm.get("MetricName").asText().equals("ExecutionsFailed"))
        .anyMatch(alarm -> alarm.at("/Dimensions/0/Value").asText().equals("deliverymachine"));
  }

  private void failWith(String error) {
    stack.function =
        payload -> {
          throw new StateMachineInterpreter.Failed(error, "");
        };
  }

  private JsonNode onlyMessage() {
    assertThat(stack.queued()).hasSize(1);
    return StateMachineInterpreter.parse(stack.queued().get(0));
  }
}
