package io.gluepublisher.source;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.gluepublisher.common.Heap;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.ObjectContent;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A JSON node of a manifest, with its path for error messages. A null counts as absent. */
record ManifestNode(S3Uri manifest, String path, JsonNode json) {

  static final Duration MAX_CLOCK_SKEW = Duration.ofHours(1);

  private static final int ITEMS_BETWEEN_CHECKS = 1 << 14;

  static ManifestNode parse(ObjectContent document) {
    try {
      return new ManifestNode(document.uri(), "", Json.parse(document.bytes()));
    } catch (Json.Malformed e) {
      throw ErrorCode.MANIFEST_INVALID.reject(
          "%s is not valid JSON %s: %s. Correct it and store it again.",
          document.uri(), e.where(), e.reason());
    }
  }

  /** The root, if it is an object with this field. An object with malformed JSON is rejected. */
  static Optional<ManifestNode> objectWith(String field, ObjectContent document) {
    return Json.startsAsObject(document.bytes())
        ? Optional.of(parse(document)).filter(root -> root.has(field))
        : Optional.empty();
  }

  /** Rejects a time in the future, which would make every later export stale. */
  Instant notInFuture(Instant time, Instant storedAt) {
    if (time.isAfter(storedAt.plus(MAX_CLOCK_SKEW))) {
      throw invalid(
          "is %s, over an hour after the manifest was stored at %s, and would make later exports"
              + " stale. Check the exporter's clock and offset",
          time, storedAt);
    }
    return time;
  }

  boolean isPresent() {
    return !json.isMissingNode() && !json.isNull();
  }

  boolean has(String field) {
    return json.hasNonNull(field);
  }

  ManifestNode get(String field) {
    expect(json.isObject(), "an object");
    return new ManifestNode(
        manifest, path.isEmpty() ? field : path + "." + field, json.path(field));
  }

  ManifestNode required() {
    if (!isPresent()) {
      throw invalid("is required");
    }
    return this;
  }

  /** Rejects unknown fields, to catch typing errors. Extension fields start with {@code x_}. */
  ManifestNode allowOnly(String... known) {
    for (String name : fields().keySet()) {
      if (!List.of(known).contains(name) && !name.startsWith("x_")) {
        throw get(name)
            .invalid(
                "is an unknown field. The fields here are %s, and any that starts with x_",
                String.join(", ", known));
      }
    }
    return this;
  }

  Map<String, ManifestNode> fields() {
    expect(json.isObject(), "an object");
    Map<String, ManifestNode> fields = new LinkedHashMap<>();
    json.fieldNames().forEachRemaining(name -> fields.put(name, get(name)));
    return fields;
  }

  boolean isList() {
    return json.isArray();
  }

  /** A list's items as they are, nulls included. */
  Stream<JsonNode> values() {
    expect(isList(), "a list");
    return json.valueStream();
  }

  List<ManifestNode> items() {
    return items(item -> item);
  }

  <T> List<T> items(Function<ManifestNode, T> reader) {
    Stream<JsonNode> values = values();

    List<T> read = new ArrayList<>();
    values.forEachOrdered(
        value -> {
          read.add(reader.apply(item(read.size(), value).required()));
          if (read.size() % ITEMS_BETWEEN_CHECKS == 0) {
            Heap.requireRoom();
          }
        });
    return List.copyOf(read);
  }

  private ManifestNode item(int position, JsonNode value) {
    return new ManifestNode(manifest, path + "[" + position + "]", value);
  }

  @Nullable String textOrNull() {
    expect(json.isTextual(), "text in quotes");
    return json.textValue();
  }

  @Nullable Long countOrNull() {
    expect(
        json.canConvertToExactIntegral() && json.canConvertToLong() && json.asLong() >= 0,
        "a whole number from 0, with no quotes");
    return isPresent() ? json.asLong() : null;
  }

  /** Required text, which must not be empty. */
  String text() {
    String text = requireNonNull(required().textOrNull());
    if (text.isEmpty()) {
      throw invalid("must not be empty");
    }
    return text;
  }

  <T> Optional<T> choice(T[] choices) {
    String text = textOrNull();
    Optional<T> chosen = Stream.of(choices).filter(each -> each.toString().equals(text)).findAny();
    if (text != null && chosen.isEmpty()) {
      throw invalid("is '%s', but must be one of %s", text, Arrays.toString(choices));
    }
    return chosen;
  }

  /** A file's absolute URI, or its path relative to the given folder. */
  S3Uri file(S3Uri base) {
    return asFile(resolve(text(), base));
  }

  S3Uri asFile(S3Uri uri) {
    if (uri.isFolder()) {
      throw invalid("is the folder %s, but must be a file", uri);
    }
    return uri;
  }

  S3Uri resolve(String text, S3Uri base) {
    Optional<S3Uri> absolute = S3Uri.parse(text);
    if (absolute.isEmpty() && (text.contains("://") || text.startsWith("/"))) {
      throw invalid(
          "is '%s', but must be s3://bucket/path or a path that does not start with a slash", text);
    }
    Optional<S3Uri> resolved =
        absolute.isPresent() ? absolute.get().resolve("") : base.resolve(text);
    if (resolved.isEmpty()) {
      throw ErrorCode.LOCATION_NOT_ALLOWED.reject(
          "%s: %s is '%s', which points outside its bucket. Correct it.", manifest, path, text);
    }
    return resolved.get();
  }

  private void expect(boolean hasType, String type) {
    if (isPresent() && !hasType) {
      throw invalid("must be %s", type);
    }
  }

  /** Users' text goes in the arguments, never in the template. */
  PublishException invalid(String template, Object... arguments) {
    String problem = String.format(Locale.ROOT, template, arguments);
    return ErrorCode.MANIFEST_INVALID.reject(
        "%s: %s %s. Correct it and store it again.",
        manifest, path.isEmpty() ? "the document" : path, problem);
  }
}
