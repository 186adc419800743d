package io.gluepublisher.format;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.state.FileDigest;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a format knows of the files that one partition was published with. */
public sealed interface ExpectedFiles {
  /**
   * Whatever is in a folder.
   *
   * @param storedBy a time by which those files had been stored
   */
  record Folder(
      S3Uri folder,
      @Nullable FileDigest digest,
      Optional<BasicStatistics> statistics,
      @Nullable Instant storedBy)
      implements ExpectedFiles {}

  record Listed(List<File> files) implements ExpectedFiles {}

  /** The metadata that lists them is gone. The data may well be there. */
  record Unknown(String metadata) implements ExpectedFiles {}

  /** One listed file, and the test of whether an object under its name is still that file. */
  record File(S3Uri uri, Predicate<StoredObject> isSame) {}
}
