package io.gluepublisher.aws.s3;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.gluepublisher.aws.AwsErrors;
import io.gluepublisher.aws.Backoff;
import io.gluepublisher.aws.RetryableErrors;
import io.gluepublisher.common.Batches;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.PublishException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import software.amazon.awssdk.services.s3.model.DeleteObjectsResponse;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;

/** Deletes objects with DeleteObjects, which succeeds even when its entries fail. */
record BatchDelete(S3Storage storage) {
  private static final String ACTION = "s3:DeleteObject";
  private static final int MAX_KEYS = 1000;

  /** An object that S3 refuses to delete stops no other, and is reported at the end. */
  void run(List<S3Uri> objects) {
    List<PublishException> refused = new ArrayList<>();
    Map<String, List<S3Uri>> byBucket =
        objects.stream()
            .distinct()
            .filter(uri -> fitsXml(uri.key()))
            .collect(groupingBy(S3Uri::bucket));
    for (List<S3Uri> all : byBucket.values()) {
      Batches.of(all, MAX_KEYS).forEach(batch -> deleteBatch(batch).ifPresent(refused::add));
    }
    objects.stream().filter(uri -> !fitsXml(uri.key())).forEach(this::deleteAlone);
    if (!refused.isEmpty()) {
      throw refused.get(0);
    }
  }

  /** XML 1.0 forbids most control characters, and its parsers change line ends. */
  private static boolean fitsXml(String key) {
    return key.chars().noneMatch(c -> c < ' ' || c == 0x85 || c == 0x2028 || c >= 0xFFFE);
  }

  /**
   * Gives the first entry that S3 refused. Throws if entries keep failing, as later batches would.
   */
  private Optional<PublishException> deleteBatch(List<S3Uri> batch) {
    S3Uri folder = S3Uri.commonFolder(batch).orElseThrow();
    Backoff backoff = storage.caller().backoff("object deletes");
    Optional<PublishException> refused = Optional.empty();
    List<String> keys = batch.stream().map(S3Uri::key).toList();
    while (true) {
      DeleteObjectsResponse reply = send(folder, keys);
      List<S3Error> left = new ArrayList<>();
      for (S3Error error : reply.errors()) {
        if (RetryableErrors.isRetryable(codeOf(error))) {
          left.add(error);
        } else if (refused.isEmpty() && !codeOf(error).equals("NoSuchKey")) {
          refused = Optional.of(explain(folder, error, reply));
        }
      }
      if (left.isEmpty()) {
        backoff.onSuccess();
        return refused;
      }
      boolean isThrottled =
          left.stream().map(BatchDelete::codeOf).anyMatch(RetryableErrors::isThrottling);
      if (!(isThrottled ? backoff.afterThrottling() : backoff.afterFailure())) {
        throw explain(folder, left.get(0), reply);
      }
      // Only keys that were asked for are sent again, whatever the reply names.
      Set<String> failed = left.stream().map(S3Error::key).collect(toSet());
      List<String> again = keys.stream().filter(failed::contains).toList();
      keys = again.isEmpty() ? keys : again;
    }
  }

  /** The SDK adds the checksum that S3 requires. A quiet reply lists only the failures. */
  private DeleteObjectsResponse send(S3Uri folder, List<String> keys) {
    List<ObjectIdentifier> entries =
        keys.stream().map(key -> ObjectIdentifier.builder().key(key).build()).toList();
    return storage
        .caller()
        .call(
            ACTION,
            folder,
            limit ->
                storage
                    .client()
                    .deleteObjects(
                        r ->
                            r.bucket(folder.bucket())
                                .delete(d -> d.objects(entries).quiet(true))
                                .overrideConfiguration(limit)));
  }

  private void deleteAlone(S3Uri uri) {
    storage
        .caller()
        .call(
            ACTION,
            uri,
            limit ->
                storage
                    .client()
                    .deleteObject(
                        r -> r.bucket(uri.bucket()).key(uri.key()).overrideConfiguration(limit)));
  }

  private static String codeOf(S3Error error) {
    return requireNonNullElse(error.code(), "InternalError");
  }

  private static PublishException explain(
      S3Uri folder, S3Error error, DeleteObjectsResponse reply) {
    S3Uri uri = new S3Uri(folder.bucket(), requireNonNullElse(error.key(), folder.key()));
    return AwsErrors.explain(ACTION, uri, codeOf(error), requireNonNullElse(error.message(), ""))
        .withRequestId(AwsErrors.requestId(reply.sdkHttpResponse()));
  }
}
