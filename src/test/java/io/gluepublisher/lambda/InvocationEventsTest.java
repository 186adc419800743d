package io.gluepublisher.lambda;

import static io.gluepublisher.fixtures.ErrorAssertions.assertRejected;
import static io.gluepublisher.fixtures.LooseJson.fields;
import static io.gluepublisher.fixtures.PublisherFixture.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.fixtures.PublisherFixture;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class InvocationEventsTest {
  private static final String KEY = "mon/_manifest.json";

  private final PublisherFixture lake = new PublisherFixture();

  static Stream<Named<JsonNode>> shapes() {
    return Stream.of(Named.of("S3", s3(KEY)), Named.of("EventBridge", eventBridge(KEY)))
        .flatMap(
            bare ->
                Stream.of(
                    Named.<JsonNode>of(bare.getName(), bare.getPayload()),
                    Named.of(bare.getName() + " in SNS", sns(bare.getPayload())),
                    Named.of(bare.getName() + " in SQS", sqs(bare.getPayload().toString())),
                    Named.of(
                        bare.getName() + " in SNS in SQS",
                        sqs(snsMessage(bare.getPayload()).toString()))));
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void everyShapePublishes(JsonNode event) {
    store("mon", "ships");

    assertThat(outcomes(lake.invoke(event))).containsExactly("port.ships created");
    assertThat(lake.visibleFiles("port.ships")).containsExactly("s3://lake/mon/port/ships/a");
  }

  @Test
  void everyRecordIsHandledWithItsKeyFormDecoded() {
    store("week 1", "ships");
    store("été+1", "cranes");

    assertThat(
            outcomes(lake.invoke(s3("week+1/_manifest.json", "%C3%A9t%C3%A9%2B1/_manifest.json"))))
        .containsExactly("port.ships created", "port.cranes created");
  }

  @Test
  void anEventBridgeKeyIsTriedAsItIsAndThenDecoded() {
    store("a+b", "literal");
    store("a b", "decoded");
    store("100%", "percent");

    assertThat(outcomes(lake.invoke(eventBridge("a+b/_manifest.json"))))
        .containsExactly("port.literal created");
    assertThat(outcomes(lake.invoke(eventBridge("a%20b/_manifest.json"))))
        .containsExactly("port.decoded created");
    assertThat(outcomes(lake.invoke(eventBridge("100%/_manifest.json"))))
        .containsExactly("port.percent created");
  }

  @Test
  void theNamedVersionIsReadThoughANewerOneExists() {
    lake.s3.enableVersioning("lake");
    String text = lake.export("mon", "port.ships").files("a").manifestText();
    String version = lake.s3.put("s3://lake/" + KEY, text).versionId();
    store("mon", "cranes");
    ObjectNode notification = s3(KEY);
    notification.withObject("/Records/0/s3/object").put("versionId", version);
    ObjectNode event = eventBridge(KEY);
    event.withObject("/detail/object").put("version-id", version);

    assertThat(outcomes(lake.invoke(notification))).containsExactly("port.ships created");
    assertThat(outcomes(lake.invoke(event))).containsExactly("port.ships unchanged");
    assertThat(outcomes(lake.invoke(s3(KEY)))).containsExactly("port.cranes created");
  }

  @Test
  void dataFilesDeletionsAndTestEventsCostNoCall() {
    store("mon", "ships");
    ObjectNode removed = s3(KEY);
    removed.withObject("/Records/0").put("eventName", "ObjectRemoved:Delete");

    assertThat(ignoredBy(s3("mon/port/ships/a"))).containsExactly("s3://lake/mon/port/ships/a");
    assertThat(ignoredBy(removed)).containsExactly("s3://lake/" + KEY);
    assertThat(ignoredBy(eventBridge(KEY).put("detail-type", "Object Deleted")))
        .containsExactly("s3://lake/" + KEY);
    JsonNode reply =
        lake.invoke(sqs(fields("Service: 'Amazon S3', Event: 's3:TestEvent'").toString()));
    assertThat(reply.required("batchItemFailures")).isEmpty();
    assertThat(lake.calls.all()).isEmpty();
  }

  @Test
  void anObjectInTheMetadataLocationStartsNoPublish() {
    lake.environment.put("GLUE_PUBLISHER_ALLOWED_LOCATIONS", "s3://lake/");
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/use=meta/");
    lake.s3.put("s3://lake/use=meta/port/ships/_manifest.json", "{");
    store("use=meta2", "ships");

    assertThat(ignoredBy(eventBridge("use%3Dmeta/port/ships/_manifest.json"))).hasSize(1);
    assertThat(lake.calls.all()).isEmpty();
    JsonNode result =
        lake.invoke(s3("use=meta/port/ships/_manifest.json", "use=meta2/_manifest.json"));
    assertThat(outcomes(result)).containsExactly("port.ships created");
    assertThat(result.at("/ignored/0/reason").asText()).contains("metadata_location");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "s3://lake/", "s3://lake/mon/"})
  void aMetadataLocationAroundTheExportsHidesNone(String allowed) {
    lake.environment.put("GLUE_PUBLISHER_ALLOWED_LOCATIONS", allowed);
    lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/");
    store("mon", "ships");

    assertThat(outcomes(lake.invoke(s3(KEY)))).containsExactly("port.ships created");
  }

  @Test
  void sqsGetsBackOnlyTheMessagesThatFailed() {
    store("mon", "ships");

    JsonNode reply =
        lake.invoke(sqs("hello", s3(KEY).toString(), s3("gone/_manifest.json").toString()));

    assertThat(reply.get("batchItemFailures").findValuesAsText("itemIdentifier"))
        .containsExactly("m0", "m2");
    assertThat(lake.glue.tableNames()).containsExactly("port.ships");
  }

  @Test
  void oneBadRecordFailsTheInvocationAfterTheOthersArePublished() {
    lake.s3.put("s3://lake/bad/_manifest.json", "{");
    store("mon", "ships");

    assertRejected(
        () -> lake.invoke(s3("bad/_manifest.json", KEY)),
        "MANIFEST_INVALID",
        "s3://lake/bad/_manifest.json");
    assertThat(lake.glue.tableNames()).containsExactly("port.ships");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "[]",
        "7",
        "{}",
        "{\"manifest\": ",
        "{\"manifesto\": \"s3://lake/m\"}",
        "{\"Records\": [{\"eventSource\": \"aws:dynamodb\"}]}",
        "{\"Records\": [{\"s3\": {}}]}"
      })
  void anythingElseIsUnknown(String payload) {
    assertRejected(() -> lake.invoke(payload, Duration.ofMinutes(1)), "EVENT_UNKNOWN");
    assertThat(lake.calls.all()).isEmpty();
  }

  private void store(String folder, String table) {
    lake.export(folder).table("port", table).files("a").store();
  }

  private List<String> ignoredBy(JsonNode event) {
    return lake.invoke(event).get("ignored").findValuesAsText("uri");
  }

  private static ObjectNode s3(String... keys) {
    ObjectNode event = fields("");
    for (String key : keys) {
      ObjectNode record = fields("eventSource: 'aws:s3', eventName: 'ObjectCreated:Put'");
      event.withArrayProperty("Records").add(record.set("s3", object(key)));
    }
    return event;
  }

  private static ObjectNode eventBridge(String key) {
    return fields("source: 'aws.s3', 'detail-type': 'Object Created'").set("detail", object(key));
  }

  private static ObjectNode object(String key) {
    return fields("bucket: {name: 'lake'}, object: {key: '" + key + "'}");
  }

  private static ObjectNode snsMessage(JsonNode inner) {
    return fields("Type: 'Notification'").put("Message", inner.toString());
  }

  private static JsonNode sns(JsonNode inner) {
    ObjectNode event = fields("Records: [{EventSource: 'aws:sns'}]");
    event.withObject("/Records/0").set("Sns", snsMessage(inner));
    return event;
  }

  private static JsonNode sqs(String... bodies) {
    ObjectNode event = fields("");
    for (int i = 0; i < bodies.length; i++) {
      event
          .withArrayProperty("Records")
          .addObject()
          .put("eventSource", "aws:sqs")
          .put("messageId", "m" + i)
          .put("body", bodies[i]);
    }
    return event;
  }
}
