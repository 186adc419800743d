package io.gluepublisher.aws;

import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.error.PublishException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkResponse;

/** One entry of a batch that AWS did not apply. */
public record EntryError<T>(
    T entry, String action, String code, String message, @Nullable String requestId) {
  /** A reply can lack the code and the message. */
  public static <T> EntryError<T> of(
      T entry, String action, @Nullable String code, @Nullable String message, SdkResponse reply) {
    return new EntryError<>(
        entry,
        action,
        requireNonNullElse(code, "InternalFailure"),
        requireNonNullElse(message, ""),
        AwsErrors.requestId(reply.sdkHttpResponse()));
  }

  public boolean isRetryable() {
    return RetryableErrors.isRetryable(code);
  }

  public boolean isThrottled() {
    return RetryableErrors.isThrottling(code);
  }

  public boolean isAlreadyExists() {
    return code.equals("AlreadyExistsException");
  }

  public boolean isNotFound() {
    return code.equals("EntityNotFoundException") || code.equals("NoSuchKey");
  }

  public PublishException explain(Object resource) {
    return AwsErrors.explain(action, resource, code, message).withRequestId(requestId);
  }
}
