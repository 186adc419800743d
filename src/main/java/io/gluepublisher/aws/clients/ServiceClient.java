package io.gluepublisher.aws.clients;

import io.gluepublisher.aws.ConcurrencyLimiter;
import io.gluepublisher.aws.ReplyCheck;
import io.gluepublisher.aws.ServiceCaller;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.error.ErrorCode;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.glue.GlueClient;

/** An SDK client, and the limit on its calls in flight. */
record ServiceClient<C>(C client, ConcurrencyLimiter limiter) {
  /** For the calls that the SDK makes by itself, to assume a role or find a bucket's region. */
  private static final Duration OWN_CALL_TIMEOUT = Duration.ofSeconds(5);

  ServiceClient(C client, int maxInFlight) {
    this(client, new ConcurrencyLimiter(maxInFlight));
  }

  static ServiceClient<GlueClient> glue(
      AwsCredentialsProvider credentials, @Nullable Region region, SdkHttpClient http) {
    return new ServiceClient<>(build(GlueClient.builder(), credentials, region, http), 64);
  }

  /** The client makes single attempts: {@link ServiceCaller} retries them. */
  static <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C build(
      B builder, AwsCredentialsProvider credentials, @Nullable Region region, SdkHttpClient http) {
    try {
      return builder
          .credentialsProvider(credentials)
          .region(region)
          .httpClient(http)
          .overrideConfiguration(
              builder.overrideConfiguration().toBuilder()
                  .retryStrategy(AwsRetryStrategy.doNotRetry())
                  .apiCallTimeout(OWN_CALL_TIMEOUT)
                  .addExecutionInterceptor(new ReplyCheck())
                  .build())
          .build();
    } catch (SdkClientException | IllegalArgumentException e) {
      throw ErrorCode.SETTING_INVALID.reject(
          "the AWS clients cannot be set up. If no region is set, set AWS_REGION or the credentials"
              + " entry's region. The SDK said: %s",
          e.getMessage());
    }
  }

  ServiceCaller caller(Deadline deadline) {
    limiter.reset();
    return new ServiceCaller(limiter, deadline);
  }
}
