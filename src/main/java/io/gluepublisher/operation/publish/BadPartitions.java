package io.gluepublisher.operation.publish;

import io.gluepublisher.common.Lists;
import io.gluepublisher.common.S3Uri;
import io.gluepublisher.error.ErrorCode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.error.PublishException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Finds which partitions cause a refusal, by planning halves of them. So whatever refuses a table
 * holds back a partition.
 */
final class BadPartitions {
  /** What a file or its path can cause. */
  private static final Set<ErrorCode> OF_FILES =
      EnumSet.of(
          ErrorCode.FILE_MISSING,
          ErrorCode.FILE_NOT_PARQUET,
          ErrorCode.STRAY_FILES,
          ErrorCode.LAYOUT_INVALID,
          ErrorCode.SCHEMA_CONFLICT,
          ErrorCode.SCHEMA_CHANGE_REFUSED,
          ErrorCode.MISREAD_REFUSED,
          ErrorCode.WARNING_REFUSED,
          ErrorCode.ACCESS_DENIED,
          ErrorCode.LIMIT_EXCEEDED,
          ErrorCode.AWS_REFUSED,
          ErrorCode.LOCATION_NOT_ALLOWED);

  private static final int SAMPLES = 32;

  private final Consumer<List<S3Uri>> planner;
  private final Map<S3Uri, PublishException> faults = new TreeMap<>();

  private BadPartitions(Consumer<List<S3Uri>> planner) {
    this.planner = planner;
  }

  static boolean mayCause(PublishException refusal) {
    return OF_FILES.contains(refusal.code());
  }

  /**
   * The fault of each folder that must stay out for the others to be planned. None if no partition
   * is the cause.
   */
  static Map<S3Uri, PublishException> among(List<S3Uri> folders, Consumer<List<S3Uri>> planner) {
    BadPartitions search = new BadPartitions(planner);
    search
        .faultOf(folders)
        .filter(fault -> !search.isTables(fault, folders))
        .ifPresent(
            fault -> {
              search.againstTable(folders, fault);
              search.againstEachOther(
                  List.of(), Lists.without(folders, search.faults::containsKey));
            });
    return search.faults;
  }

  /** First the table's present schema decides. */
  private void againstTable(List<S3Uri> folders, PublishException fault) {
    if (folders.size() == 1) {
      faults.put(folders.get(0), fault);
      return;
    }
    halvesOf(folders).forEach(half -> faultOf(half).ifPresent(own -> againstTable(half, own)));
  }

  /**
   * A fault that each partition has word for word is no file's, but the table's. Of many, an even
   * spread is tried.
   */
  private boolean isTables(PublishException fault, List<S3Uri> folders) {
    return Lists.batches(folders, Math.max(1, folders.size() / SAMPLES)).stream()
        .allMatch(
            some ->
                faultOf(Lists.last(some, 1))
                    .filter(own -> Objects.equals(own.getMessage(), fault.getMessage()))
                    .isPresent());
  }

  /** Where it cannot, the earlier folders do. Gives those that agree. */
  private List<S3Uri> againstEachOther(List<S3Uri> agreed, List<S3Uri> folders) {
    List<S3Uri> all = Lists.concat(agreed, folders);
    PublishException fault = folders.isEmpty() ? null : faultOf(all).orElse(null);
    if (fault == null) {
      return all;
    }
    if (folders.size() == 1) {
      faults.put(folders.get(0), fault);
      return agreed;
    }
    List<List<S3Uri>> halves = halvesOf(folders);
    return againstEachOther(againstEachOther(agreed, halves.get(0)), halves.get(1));
  }

  private static List<List<S3Uri>> halvesOf(List<S3Uri> folders) {
    return Lists.batches(folders, (folders.size() + 1) / 2);
  }

  private Optional<PublishException> faultOf(List<S3Uri> folders) {
    try {
      planner.accept(folders);
      return Optional.empty();
    } catch (ExportRejectedException e) {
      return Optional.of(e);
    }
  }
}
