package io.gluepublisher.aws.clients;

import io.gluepublisher.aws.EventBus;
import io.gluepublisher.aws.LakeFormationTags;
import io.gluepublisher.aws.glue.GlueCatalog;
import io.gluepublisher.aws.s3.S3Storage;
import io.gluepublisher.common.Deadline;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.Settings;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives the clients for an invocation's settings. Tests supply fakes through it. */
public interface ClientFactory {
  Clients open(Settings settings, Deadline deadline);

  /**
   * S3 and Glue for one invocation.
   *
   * @param events null if no event is to be sent
   * @param directory the storage entry's folder, if a credentials file gives one
   * @param caller the ARN of the identity that calls Glue, if STS tells it
   */
  record Clients(
      S3Storage storage,
      GlueCatalog glue,
      @Nullable EventBus events,
      @Nullable S3Uri directory,
      Supplier<LakeFormationTags> tags,
      Supplier<Optional<String>> caller) {}
}
