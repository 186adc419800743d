package io.gluepublisher.aws.s3;

import io.gluepublisher.aws.AwsErrors;
import io.gluepublisher.common.StoredObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignRequest;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/**
 * Sends a ranged GetObject straight through the SDK's signer and HTTP client, to the endpoint that
 * the SDK last used for that bucket. Reading footers is CPU-bound, and the SDK spends most of that
 * time resolving the same endpoint and auth scheme for every file. A read is part of one {@link
 * io.gluepublisher.aws.ServiceCaller} attempt. After any reply but the requested range or SlowDown,
 * the SDK repeats the read.
 */
public final class DirectRangeReader implements ExecutionInterceptor {
  private static final Pattern PLAIN_SIGNATURE =
      Pattern.compile("AWS4-HMAC-SHA256 Credential=[^/]+/[0-9]+/([^/]+)/s3/");
  private static final AwsV4HttpSigner SIGNER = AwsV4HttpSigner.create();

  private record Route(SdkHttpRequest bucket, String region) {}

  private final Map<String, Route> routes = new ConcurrentHashMap<>();
  private final SdkHttpClient http;
  private final AwsCredentialsProvider credentials;

  public DirectRangeReader(SdkHttpClient http, AwsCredentialsProvider credentials) {
    this.http = http;
    this.credentials = credentials;
  }

  @Override
  public void afterExecution(Context.AfterExecution call, ExecutionAttributes attributes) {
    if (!(call.request() instanceof GetObjectRequest read)) {
      return;
    }
    SdkHttpRequest sent = call.httpRequest();
    String key = SdkHttpUtils.urlEncodeIgnoreSlashes(read.key());
    Matcher signature =
        PLAIN_SIGNATURE.matcher(sent.firstMatchingHeader("Authorization").orElse(""));
    String path = sent.encodedPath();
    if (path.endsWith("/" + key) && signature.lookingAt()) {
      SdkHttpRequest.Builder bucket =
          SdkHttpRequest.builder()
              .method(SdkHttpMethod.GET)
              .protocol(sent.protocol())
              .host(sent.host())
              .port(sent.port())
              .encodedPath(path.substring(0, path.length() - key.length()));
      sent.firstMatchingHeader("User-Agent")
          .ifPresent(agent -> bucket.putHeader("User-Agent", agent));
      routes.put(read.bucket(), new Route(bucket.build(), signature.group(1)));
    }
  }

  /** Empty if the SDK has to make the read. */
  Optional<byte[]> read(StoredObject object, String range, long from, int length, Duration limit) {
    Route route = routes.get(object.uri().bucket());
    if (route == null) {
      return Optional.empty();
    }
    ExecutableHttpRequest request =
        http.prepareRequest(
            HttpExecuteRequest.builder().request(signed(route, object, range)).build());
    CompletableFuture<Boolean> ended =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(false, limit.toMillis(), TimeUnit.MILLISECONDS);
    var unused =
        ended.thenAccept(
            isInTime -> {
              if (!isInTime) {
                request.abort();
              }
            });
    try {
      HttpExecuteResponse reply = request.call();
      SdkHttpResponse response = reply.httpResponse();
      try (AbortableInputStream body =
          reply.responseBody().orElseGet(AbortableInputStream::createEmpty)) {
        String contentRange = response.firstMatchingHeader("Content-Range").orElse("");
        if (response.statusCode() == 206 && S3Storage.isRange(contentRange, from, length)) {
          byte[] bytes = new byte[length];
          if (body.readNBytes(bytes, 0, length) == length && body.read() < 0) {
            return Optional.of(bytes);
          }
        }
        if (response.statusCode() == 503) {
          throw slowDown(response);
        }
        body.abort();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      ended.complete(true);
    }
    routes.remove(object.uri().bucket());
    return Optional.empty();
  }

  private static AwsServiceException slowDown(SdkHttpResponse response) {
    return S3Exception.builder()
        .statusCode(response.statusCode())
        .requestId(AwsErrors.requestId(response))
        .awsErrorDetails(
            AwsErrorDetails.builder().errorCode("SlowDown").sdkHttpResponse(response).build())
        .build();
  }

  private SdkHttpRequest signed(Route route, StoredObject object, String range) {
    String key = SdkHttpUtils.urlEncodeIgnoreSlashes(object.uri().key());
    SdkHttpRequest request =
        route.bucket.toBuilder()
            .encodedPath(route.bucket.encodedPath() + key)
            .putHeader("Range", range)
            .putHeader("If-Match", object.etag())
            .build();
    SignRequest<AwsCredentials> signing =
        SignRequest.builder(credentials.resolveCredentials())
            .request(request)
            .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
            .putProperty(AwsV4HttpSigner.REGION_NAME, route.region)
            .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
            .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false)
            .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, false)
            .build();
    return SIGNER.sign(signing).request();
  }
}
