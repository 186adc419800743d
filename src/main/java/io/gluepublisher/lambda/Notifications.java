package io.gluepublisher.lambda;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.amazonaws.services.lambda.runtime.events.SNSEvent;
import com.amazonaws.services.lambda.runtime.events.models.s3.S3EventNotification.S3ObjectEntity;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.Settings;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.SafeText;
import io.gluepublisher.operation.publish.Trigger;
import io.gluepublisher.report.Report;
import io.gluepublisher.source.export.IgnoredObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stored and deleted objects in S3's and EventBridge's notifications, inside any SNS
 * envelopes.
 */
final class Notifications {
  private static final int MAX_ENVELOPES = 4;

  private static final JsonMapper EVENTS =
      JsonMapper.builder()
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .withConfigOverride(
              SNSEvent.SNS.class,
              sns ->
                  sns.setIgnorals(
                      JsonIgnoreProperties.Value.forIgnoredProperties("timestamp", "Timestamp")
                          .withIgnoreUnknown()))
          .build();

  /**
   * One object's event.
   *
   * @param whyNoManifest set if it must start no export, whatever its name
   */
  record ObjectEvent(Trigger.Notification object, @Nullable String whyNoManifest) {}

  private final List<ObjectEvent> events = new ArrayList<>();
  private final List<Report> ignored = new ArrayList<>();

  private Notifications() {}

  static Notifications in(JsonNode event) {
    Notifications found = new Notifications();
    found.add(event, 0);
    return found;
  }

  /**
   * Ignores the objects outside the exports' folders, or in a metadata location inside one. An
   * EventBridge rule cannot test a key's prefix beside its suffix.
   */
  void keepToExports(Settings settings) {
    S3Uri metadata = settings.metadataLocation();
    List<S3Uri> allowed = settings.allowedLocations();
    for (ObjectEvent event : allowed.isEmpty() ? List.<ObjectEvent>of() : List.copyOf(events)) {
      Trigger.Notification object = event.object;
      boolean isOutside =
          allowed.stream()
              .noneMatch(folder -> object.candidates().stream().anyMatch(folder::contains));
      // A metadata location that is, or contains, the exports' folder must not hide every export.
      if (isOutside
          || (metadata != null
              && allowed.stream().noneMatch(metadata::contains)
              && object.candidates().stream().anyMatch(metadata::contains))) {
        events.remove(event);
        ignore(
            object.uri(),
            isOutside ? "it is outside allowed_locations" : "it is in metadata_location");
      }
    }
  }

  List<ObjectEvent> events() {
    return events;
  }

  /** The records that need no publish, and the errors of those that are not understood. */
  List<Report> ignored() {
    return ignored;
  }

  private void add(JsonNode event, int depth) {
    if (depth > MAX_ENVELOPES) {
      throw unknown("it is wrapped in too many envelopes");
    }
    if (event.path("Records").isArray()) {
      for (JsonNode record : event.get("Records")) {
        try {
          addRecord(record, depth);
        } catch (PublishException e) {
          ignored.add(Report.of(e));
        }
      }
    } else if (event.path("Type").asText().equals("Notification")) {
      add(embedded(bind(event, SNSEvent.SNS.class).getMessage()), depth + 1);
    } else if (event.path("source").asText().equals("aws.s3") && event.has("detail-type")) {
      String kind = event.get("detail-type").asText();
      add(
          kind,
          kind.equals("Object Created"),
          kind.equals("Object Deleted"),
          candidatesIn(event.path("detail")),
          event.path("detail").path("object").path("version-id").textValue());
    } else if (event.has("bucket") && event.has("object")) {
      // The stack's queue gets only an event's detail, as the manifests' rule has its own retries.
      events.add(
          new ObjectEvent(
              new Trigger.Notification(candidatesIn(event), null),
              "it came through the queue of files, and is no data file of a route with publish_on_files"));
    } else if (!event.path("Event").asText().equals("s3:TestEvent")) {
      List<String> fields = event.propertyStream().map(Map.Entry::getKey).toList();
      throw unknown("its fields are [" + SafeText.abbreviate(fields, 8) + "]");
    }
  }

  private void addRecord(JsonNode record, int depth) {
    if (record.has("Sns")) {
      add(embedded(bind(record.get("Sns"), SNSEvent.SNS.class).getMessage()), depth + 1);
    } else if (record.has("s3")) {
      // S3Event has no bean properties, and Lambda's own binder for it refuses a record that lacks
      // any field.
      JsonNode s3 = record.get("s3");
      String name = record.path("eventName").asText();
      add(
          name,
          name.matches("(s3:)?ObjectCreated.*"),
          name.matches("(s3:)?(ObjectRemoved|LifecycleExpiration).*"),
          List.of(decoded(uriIn(s3))),
          s3.path("object").path("versionId").textValue());
    } else {
      throw unknown("a record is from neither S3 nor SNS");
    }
  }

  static <T> T bind(JsonNode event, Class<T> type) {
    try {
      return requireNonNull(EVENTS.treeToValue(event, type));
    } catch (JsonProcessingException | RuntimeException e) {
      throw unknown("it is no valid " + type.getSimpleName());
    }
  }

  /** AWS does not document whether EventBridge's keys are URL-encoded, so both are tried. */
  private static List<S3Uri> candidatesIn(JsonNode detail) {
    S3Uri uri = uriIn(detail);
    return Stream.of(uri, decoded(uri)).distinct().toList();
  }

  private void add(
      String kind,
      boolean isCreated,
      boolean isDeleted,
      List<S3Uri> candidates,
      @Nullable String version) {
    String reason = "the event is '" + kind + "', not a new object";
    if (isCreated || isDeleted) {
      boolean isVersioned = version != null && !Set.of("", "null").contains(version);
      events.add(
          new ObjectEvent(
              new Trigger.Notification(candidates, isVersioned ? version : null),
              isCreated ? null : reason));
    } else {
      ignore(candidates.get(0), reason);
    }
  }

  private void ignore(S3Uri uri, String reason) {
    ignored.add(Report.of(new IgnoredObject(uri, reason)));
  }

  private static S3Uri uriIn(JsonNode detail) {
    String bucket = detail.path("bucket").path("name").textValue();
    String key = detail.path("object").path("key").textValue();
    if (bucket == null || key == null || bucket.isEmpty() || key.isEmpty()) {
      throw unknown("it names no bucket and key");
    }
    return new S3Uri(bucket, key);
  }

  private static S3Uri decoded(S3Uri uri) {
    try {
      return new S3Uri(
          uri.bucket(), new S3ObjectEntity(uri.key(), null, null, null, null).getUrlDecodedKey());
    } catch (IllegalArgumentException e) {
      // A lone % shows that the key was never encoded.
      return uri;
    }
  }

  /** The event that an SNS or SQS message carries as text. */
  static JsonNode embedded(@Nullable String text) {
    try {
      return Json.parse(requireNonNullElse(text, ""));
    } catch (Json.Malformed e) {
      throw unknown("a message's body is not JSON " + e.where());
    }
  }

  static PublishException unknown(String problem) {
    return ErrorCode.EVENT_UNKNOWN.reject(
        "the event is not understood: %s. Send an S3 or EventBridge notification, perhaps through"
            + " SNS or SQS, or {\"manifest\": \"s3://...\"} or {\"location\": \"s3://.../\"}.",
        problem);
  }
}
