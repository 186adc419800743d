package io.gluepublisher.lambda;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.common.Json;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.operation.publish.Trigger;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An invocation by hand or from Step Functions: a manifest or a location, and any settings. */
record DirectInvocation(Trigger trigger, ObjectNode settings) {
  static Optional<DirectInvocation> in(JsonNode event) {
    ObjectNode fields = event instanceof ObjectNode object ? object.deepCopy() : Json.object();
    Optional<S3Uri> manifest = uri("manifest", fields.remove("manifest"));
    Optional<S3Uri> location = uri("location", fields.remove("location"));
    if (manifest.isPresent() && location.isPresent()) {
      throw ErrorCode.SETTING_INVALID.reject(
          "the invocation has both manifest and location. Give one.");
    }
    return manifest
        .<Trigger>map(Trigger.Manifest::new)
        .or(() -> location.map(S3Uri::asFolder).map(Trigger.Folder::new))
        .map(trigger -> new DirectInvocation(trigger, fields));
  }

  private static Optional<S3Uri> uri(String field, @Nullable JsonNode value) {
    if (value == null || value.isNull()) {
      return Optional.empty();
    }
    Optional<S3Uri> uri = S3Uri.parse(value.asText().strip());
    if (uri.isEmpty()) {
      throw ErrorCode.SETTING_INVALID.reject(
          "%s is %s. It must be a URI such as s3://bucket/path.", field, Json.text(value));
    }
    return uri;
  }
}
