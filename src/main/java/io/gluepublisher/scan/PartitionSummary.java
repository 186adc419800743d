package io.gluepublisher.scan;

import static java.util.Comparator.comparing;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.PublishException;
import io.gluepublisher.table.BasicStatistics;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The export's files for one partition, or for an unpartitioned table.
 *
 * @param values as the folders spell them
 * @param location the one folder that shows all the files; null if they are in several buckets
 * @param strays what else engines would read there
 * @param fault why a file is missing or unreadable. It matters only if no newer export has replaced
 *     the partition.
 */
public record PartitionSummary(
    List<String> values,
    S3Uri folder,
    @Nullable S3Uri location,
    List<ExportFile> files,
    List<StrayFile> strays,
    @Nullable PublishException fault) {
  public boolean isEmpty() {
    return files.isEmpty() && fault == null;
  }

  public BasicStatistics statistics() {
    return BasicStatistics.sum(
        files.stream().map(file -> new BasicStatistics(file.rows(), 1, file.object().size())));
  }

  /** The first fault that a retry cannot fix, else the first of all. */
  public static Optional<PublishException> worst(Stream<@Nullable PublishException> faults) {
    return faults.filter(Objects::nonNull).min(comparing(PublishException::isRetryable));
  }
}
