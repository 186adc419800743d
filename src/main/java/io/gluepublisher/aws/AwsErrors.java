package io.gluepublisher.aws;

import static io.gluepublisher.aws.RetryableErrors.cause;
import static java.util.Objects.requireNonNullElse;

import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.PublishException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpResponse;

/** Turns SDK errors into a {@link PublishException} that says what to grant or do. */
public final class AwsErrors {
  private static final Set<String> BAD_CREDENTIALS =
      Set.of(
          "ExpiredToken",
          "ExpiredTokenException",
          "IncompleteSignature",
          "IncompleteSignatureException",
          "InvalidAccessKeyId",
          "InvalidClientTokenId",
          "InvalidSignatureException",
          "InvalidToken",
          "SignatureDoesNotMatch",
          "UnrecognizedClientException");

  private static final String TOO_LARGE = "Payload size of request exceeded limit";

  private static final List<Class<? extends IOException>> NETWORK_ERRORS =
      List.of(
          SocketException.class,
          InterruptedIOException.class,
          UnknownHostException.class,
          SSLException.class);

  private static final Pattern KMS_ACTION = Pattern.compile("(?<!aws:)kms:[A-Z]\\w+");

  private AwsErrors() {}

  /** Empty if the exception came from neither AWS, the SDK nor the network. */
  static Optional<PublishException> explain(
      String action, Object resource, RuntimeException error) {
    Optional<CheckedCredentials.Failure> credentials =
        cause(error, CheckedCredentials.Failure.class);
    if (credentials.isPresent()) {
      return Optional.of(credentials.get().explained);
    }
    PublishException explained;
    if (error instanceof AwsServiceException serviceError) {
      explained = explainServiceError(action, resource, serviceError);
    } else if (RetryableErrors.isTransport(error)) {
      explained =
          ErrorCode.AWS_UNAVAILABLE.retry(
              "%s on %s got no complete reply (%s). Try again later.",
              action, resource, kindOf(error));
    } else if (error instanceof SdkException) {
      explained =
          ErrorCode.AWS_REFUSED.reject(
              "%s on %s could not be sent: %s", action, resource, error.getMessage());
    } else {
      return Optional.empty();
    }
    return Optional.of(explained.withRequestId(requestId(error)));
  }

  private static PublishException explainServiceError(
      String action, Object resource, AwsServiceException error) {
    String code = RetryableErrors.codeOf(error);
    if (isTooLarge(error)) {
      return tooLarge(action, resource);
    }
    if (RetryableErrors.isUnavailable(error)) {
      return unavailable(action, resource, code);
    }
    return explain(
        action, resource, code.equals("HTTP 403") ? "AccessDenied" : code, messageOf(error));
  }

  /** The id by which AWS Support can trace the request. */
  public static @Nullable String requestId(@Nullable SdkHttpResponse reply) {
    return reply == null
        ? null
        : reply
            .firstMatchingHeader("x-amzn-RequestId")
            .or(() -> reply.firstMatchingHeader("x-amz-request-id"))
            .orElse(null);
  }

  static @Nullable String requestId(Throwable error) {
    return cause(error, AwsServiceException.class)
        .map(AwsServiceException::requestId)
        .or(() -> cause(error, IncompleteReplyException.class).map(e -> e.requestId))
        .orElse(null);
  }

  /** Glue has an undocumented limit on the size of a whole request. */
  public static boolean isTooLarge(AwsServiceException error) {
    return error.statusCode() == 413 || messageOf(error).contains(TOO_LARGE);
  }

  private static String messageOf(AwsServiceException error) {
    return error.awsErrorDetails() == null
        ? ""
        : requireNonNullElse(error.awsErrorDetails().errorMessage(), "");
  }

  /** Names a failure. Only network errors are quoted: a parser's message can contain a secret. */
  static String kindOf(Throwable error) {
    Optional<String> network =
        NETWORK_ERRORS.stream()
            .flatMap(type -> cause(error, type).stream())
            .findFirst()
            .map(cause -> cause.getClass().getSimpleName() + ": " + cause.getMessage());
    return cause(error, AwsServiceException.class)
        .map(RetryableErrors::codeOf)
        .or(() -> cause(error, IncompleteReplyException.class).map(Throwable::getMessage))
        .or(() -> network)
        .orElseGet(() -> requireNonNullElse(error.getCause(), error).getClass().getSimpleName());
  }

  /** Explains an error code, of a whole call or of one entry in a batch. */
  public static PublishException explain(
      String action, Object resource, String code, String message) {
    if (message.contains(TOO_LARGE)) {
      return tooLarge(action, resource);
    }
    if (RetryableErrors.isRetryable(code)) {
      return unavailable(action, resource, code);
    }
    if (BAD_CREDENTIALS.contains(code)) {
      // AWS's message can quote the signed request, including the session token.
      return ErrorCode.ACCESS_DENIED.reject(
          "AWS does not accept the credentials for %s on %s (%s). Check or renew them.",
          action, resource, code);
    }
    if (message.contains("Lake Formation")) {
      return ErrorCode.ACCESS_DENIED
          .reject(
              "Lake Formation refused %s on %s. Grant the publisher's role %s. AWS said: %s",
              action, resource, grant(action), message)
          .fromLakeFormation();
    }
    Matcher key = KMS_ACTION.matcher(message);
    if (key.find()) {
      return ErrorCode.ACCESS_DENIED.reject(
          "%s on %s needs its KMS key. Allow %s on that key for the publisher's identity, and in"
              + " the key's policy. AWS said: %s",
          action, resource, key.group(), message);
    }
    return switch (code) {
      case "AccessDenied",
          "AccessDeniedException",
          "AllAccessDisabled",
          "KMS.AccessDeniedException" ->
          ErrorCode.ACCESS_DENIED.reject(
              "allow %s on %s for the publisher's identity. AWS said: %s",
              action, resource, message);
      case "ResourceNumberLimitExceededException" ->
          ErrorCode.LIMIT_EXCEEDED.reject(
              "%s on %s reached a Glue quota. Free some, or ask AWS to raise it. AWS said: %s",
              action, resource, message);
      case "InvalidObjectState" ->
          ErrorCode.AWS_REFUSED.reject(
              "%s is archived in Glacier or Deep Archive, and Athena would skip it silently."
                  + " Restore it and copy it to a readable storage class.",
              resource);
      default ->
          ErrorCode.AWS_REFUSED.reject(
              "%s on %s was refused with %s. Fix the cause and publish again. AWS said: %s",
              action, resource, code, message);
    };
  }

  private static PublishException unavailable(String action, Object resource, String code) {
    return ErrorCode.AWS_UNAVAILABLE.retry(
        "%s on %s keeps failing with %s. Try again later.", action, resource, code);
  }

  private static PublishException tooLarge(String action, Object resource) {
    return ErrorCode.LIMIT_EXCEEDED.reject(
        "%s on %s is a larger request than AWS accepts.%s",
        action,
        resource,
        action.startsWith("glue:")
            ? " Glue's limit is reported to start at 400 KB. Export fewer or less deeply nested"
                + " columns, or shorten their comments and the parameters."
            : " Check for a proxy that limits the size of requests.");
  }

  private static String grant(String action) {
    String onPath = ", and DATA_LOCATION_ACCESS on the data's path if that is registered";
    return switch (action) {
      case "glue:CreateDatabase" -> "CREATE_DATABASE on the catalog";
      case LakeFormationTags.ACTION ->
          "ASSOCIATE on the tag, and a permission with the grant option on what it tags";
      case "glue:DeleteTable" -> "DROP on the table";
      case "glue:DeleteDatabase" -> "DROP on the database";
      case "glue:GetDatabase", "glue:GetDatabases" -> "DESCRIBE on the databases";
      case "glue:CreateTable" -> "CREATE_TABLE and DESCRIBE on the database" + onPath;
      case "glue:GetTable", "glue:GetTables" ->
          "DESCRIBE and CREATE_TABLE on the database (it refuses even a table that does not exist"
              + " yet), and ALTER on the table if another role created it";
      default -> "ALTER on the table (with SELECT, INSERT and DELETE for its partitions)" + onPath;
    };
  }
}
