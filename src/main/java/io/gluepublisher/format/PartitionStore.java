package io.gluepublisher.format;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.scan.TableScan;
import io.gluepublisher.source.export.ExportVersion;
import io.gluepublisher.table.plan.ExportPartition;
import io.gluepublisher.table.plan.ExportPlan;
import io.gluepublisher.table.plan.TableChange;
import io.gluepublisher.table.state.FileLedger;
import io.gluepublisher.table.state.Ordering;
import io.gluepublisher.table.state.PreviousRows;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a format with its partitions in Glue makes one of them show the right files: by a folder, or
 * by a list.
 */
public interface PartitionStore {
  /**
   * A partition that a rollback points at its earlier files.
   *
   * @param current null if the table no longer has it, or has it in another format
   */
  record Restored(
      PartitionState earlier,
      @Nullable PartitionState current,
      PreviousRows.@Nullable Append append) {}

  /** The location that a new or overwritten table gets, if it is partitioned. */
  S3Uri tableLocation(TableScan scan);

  /** Shows the export's files, if it has any here, and those that survive it. */
  PartitionState locate(
      ExportPlan plan,
      @Nullable ExportPartition partition,
      @Nullable PartitionState before,
      Ordering ordering);

  /** Shows no file. */
  PartitionState emptied(PartitionState before, int epoch);

  /** Only a format that lists its files can take some appends' out. */
  default PartitionState without(PartitionState before, Set<ExportVersion> appends, int epoch) {
    return before;
  }

  /** For each partition in turn, the files that it was published with. */
  List<ExpectedFiles> expectedFiles(List<PartitionState> partitions, @Nullable Instant storedBy);

  /** For each partition in turn, the files that it would show again. */
  List<ExpectedFiles> returningFiles(
      List<Restored> partitions, TableChange change, Set<ExportVersion> removedAppends);

  /** The folders of the files that a partition shows. */
  List<S3Uri> foldersOf(PartitionState partition);

  /** The metadata that a partition reaches. */
  default Stream<S3Uri> objectsOf(PartitionState partition) {
    return Stream.empty();
  }

  /** The files that a partition lists, if the format lists them. */
  default FileLedger filesOf(PartitionState partition) {
    return FileLedger.EMPTY;
  }

  /** Whether the partitions so far have had none of the export's files from another export. */
  default boolean listsOnlyOwnFiles() {
    return false;
  }

  /** Called after the last partition, to report the faults of them all in one error. */
  default void requireValid(ExportPlan plan) {}
}
