package io.gluepublisher.aws;

import static io.gluepublisher.aws.RetryableErrors.cause;

import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.error.SafeText;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.function.Function;
import javax.xml.stream.XMLStreamException;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;

/**
 * Wraps a credentials provider. Any call may be the one that refreshes the credentials, so this
 * reports a failure as the provider's and not the call's. It also keeps secrets out of messages.
 */
public final class CheckedCredentials implements AwsCredentialsProvider {
  /** The credentials could not be resolved, so the call that needed them was not sent. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final PublishException explained;

    private Failure(PublishException explained, @Nullable Throwable cause) {
      super(explained.getMessage(), cause);
      this.explained = explained;
    }
  }

  private final AwsCredentialsProvider provider;
  private final String source;
  private final Function<RuntimeException, PublishException> explainRefusal;
  private volatile @Nullable AwsCredentials lastChecked;

  /**
   * {@code source} names the provider in messages. {@code explainRefusal} gives the error for a
   * failure that is not retryable.
   */
  public CheckedCredentials(
      AwsCredentialsProvider provider,
      String source,
      Function<RuntimeException, PublishException> explainRefusal) {
    this.provider = provider;
    this.source = source;
    this.explainRefusal = explainRefusal;
  }

  @Override
  public AwsCredentials resolveCredentials() {
    AwsCredentials credentials;
    try {
      credentials = provider.resolveCredentials();
    } catch (RuntimeException e) {
      // For an assumed role, its source credentials may be what failed.
      throw cause(e, Failure.class).orElseGet(() -> new Failure(explain(e), e));
    }
    if (!credentials.equals(lastChecked)) {
      check(credentials);
      lastChecked = credentials;
    }
    return credentials;
  }

  private PublishException explain(RuntimeException error) {
    // Not every IOException is a network error: a missing token file or credential_process is not.
    boolean isNetworkError =
        RetryableErrors.hasCause(
            error,
            SocketException.class,
            InterruptedIOException.class,
            UnknownHostException.class,
            NoHttpResponseException.class,
            IncompleteReplyException.class,
            ApiCallTimeoutException.class,
            XMLStreamException.class);
    boolean isRetryable =
        cause(error, AwsServiceException.class)
            .map(RetryableErrors::isUnavailable)
            .orElse(isNetworkError);
    PublishException explained =
        isRetryable
            ? ErrorCode.AWS_UNAVAILABLE.retry(
                "the credentials of %s could not be fetched (%s). Try again later.",
                source, AwsErrors.kindOf(error))
            : explainRefusal.apply(error);
    return explained.withRequestId(AwsErrors.requestId(error));
  }

  private void check(AwsCredentials credentials) {
    String token =
        credentials instanceof AwsSessionCredentials session ? session.sessionToken() : "";
    SafeText.registerSecret(credentials.secretAccessKey());
    SafeText.registerSecret(token);
    // These two go into HTTP headers unescaped.
    if (!(credentials.accessKeyId() + token).chars().allMatch(c -> c >= ' ' && c <= '~')) {
      throw new Failure(
          ErrorCode.ACCESS_DENIED.reject(
              "the access key id or session token of %s has a line break or another invalid"
                  + " character. Set it again, on one line.",
              source),
          null);
    }
  }
}
