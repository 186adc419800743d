package io.gluepublisher.aws;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.regex.Pattern;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;

/**
 * Passes only complete replies to the SDK, which takes an empty body for an empty result, and a
 * truncated error for one with no code. S3 objects can be large, and are checked by their readers.
 */
public final class ReplyCheck implements ExecutionInterceptor {
  /** Only the status of these writes matters, and the JSON protocol allows them an empty body. */
  private static final Pattern NO_OUTPUT = Pattern.compile("AWSGlue\\.(Create|Update|Delete).*");

  @Override
  public Optional<InputStream> modifyHttpResponseContent(
      Context.ModifyHttpResponse call, ExecutionAttributes attributes) {
    SdkHttpRequest request = call.httpRequest();
    SdkHttpResponse response = call.httpResponse();
    boolean hasLength =
        response.firstMatchingHeader("Content-Length").isPresent()
            || response
                .firstMatchingHeader("Transfer-Encoding")
                .orElse("")
                .equalsIgnoreCase("chunked");
    boolean isObject =
        request.method() == SdkHttpMethod.GET
            && response.isSuccessful()
            && response.firstMatchingHeader("ETag").isPresent();
    if (request.method() == SdkHttpMethod.HEAD
        || response.statusCode() == 204
        || (isObject && hasLength)) {
      return call.responseBody();
    }
    byte[] body;
    try (InputStream in = call.responseBody().orElseGet(InputStream::nullInputStream)) {
      body = in.readAllBytes();
    } catch (IOException e) {
      throw IncompleteReplyException.unchecked("the reply was truncated", response);
    }
    // The end of a body with no length looks the same as a broken connection.
    if (!hasLength || (body.length == 0 && needsBody(request, response))) {
      throw IncompleteReplyException.unchecked(
          hasLength ? "the reply is empty" : "the reply has no length", response);
    }
    return Optional.of(new ByteArrayInputStream(body));
  }

  private static boolean needsBody(SdkHttpRequest request, SdkHttpResponse response) {
    if (!response.isSuccessful()) {
      // Only the error code tells throttling from a denial, or NoSuchKey from a wrong endpoint.
      return (response.statusCode() == 400 || response.statusCode() == 404)
          && response.firstMatchingHeader("x-amzn-ErrorType").isEmpty();
    }
    return switch (request.method()) {
      case PUT, DELETE -> false;
      default ->
          !NO_OUTPUT.matcher(request.firstMatchingHeader("X-Amz-Target").orElse("")).matches();
    };
  }
}
