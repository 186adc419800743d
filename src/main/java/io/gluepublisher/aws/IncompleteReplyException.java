package io.gluepublisher.aws;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkResponse;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.SdkHttpResponse;

/** A reply is truncated or inconsistent. It did begin, so AWS has processed the request. */
public final class IncompleteReplyException extends IOException {
  private static final long serialVersionUID = 1L;

  final @Nullable String requestId;

  IncompleteReplyException(String problem, @Nullable SdkHttpResponse reply) {
    super(problem);
    this.requestId = AwsErrors.requestId(reply);
  }

  /** For throwing inside a {@link ServiceCaller.Call}, which is then retried. */
  public static SdkClientException unchecked(String problem, SdkResponse reply) {
    return unchecked(problem, reply.sdkHttpResponse());
  }

  static SdkClientException unchecked(String problem, SdkHttpResponse reply) {
    return SdkClientException.create(problem, new IncompleteReplyException(problem, reply));
  }
}
