package io.gluepublisher.format;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.catalog.BasicStatistics;
import io.gluepublisher.catalog.CatalogPartition;
import io.gluepublisher.plan.CurrentTable;
import io.gluepublisher.plan.FormatPlan;
import io.gluepublisher.plan.TablePlan;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.state.PreviousRows;
import io.gluepublisher.state.StateCodec;
import io.gluepublisher.storage.S3Uri;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums up what a plan does to the partitions in Glue: for the result, and for a rollback. */
public record PartitionUpdates(TablePlan plan, List<PartitionUpdate> all) {
  /** Empty unless every partition was read and has exact statistics. */
  Optional<BasicStatistics> statistics() {
    return total(all.stream().map(PartitionUpdate::after).filter(Objects::nonNull).toList());
  }

  static Optional<BasicStatistics> total(Collection<PartitionLocation> partitions) {
    return partitions.stream().anyMatch(each -> each.statistics().isEmpty())
        ? Optional.empty()
        : Optional.of(
            BasicStatistics.sum(partitions.stream().map(each -> each.statistics().orElseThrow())));
  }

  RowCounts rows(Optional<BasicStatistics> statisticsAfter) {
    CurrentTable current = plan.current();
    boolean isOverwrite = plan.request().isOverwrite();
    Long replaced =
        isOverwrite && !plan.isLate()
            ? rowsOf(
                current,
                all.stream().map(PartitionUpdate::stored).filter(Objects::nonNull).toList())
            : RowCounts.sum(all.stream().map(PartitionUpdate::replacedRows));
    long replacing =
        !plan.request().mode().replaces()
            ? 0
            : all.stream()
                .filter(update -> isOverwrite || update.existed())
                .mapToLong(PartitionUpdate::exportedRows)
                .sum();
    Long before =
        !current.exists() || (isOverwrite && !plan.isLate())
            ? replaced
            : current.isOurs() ? StateCodec.rows(current.definition().parameters()) : null;
    Long after =
        statisticsAfter.isPresent()
            ? Long.valueOf(statisticsAfter.get().rows())
            : RowCounts.sum(
                Stream.concat(
                    Stream.<@Nullable Long>of(before),
                    all.stream().map(PartitionUpdate::addedRows)));
    return new RowCounts(replaced, replacing, before, after);
  }

  /**
   * A whole table's rows: its statistic, else the sum of its partitions', else the count that was
   * kept from export to export, as a Hive folder has no statistics after an append.
   */
  public static @Nullable Long rowsOf(CurrentTable table, List<CatalogPartition> partitions) {
    Map<String, String> parameters = table.definition().parameters();
    Long own = table.exists() ? BasicStatistics.rowsIn(parameters) : Long.valueOf(0);
    Long exact =
        own != null || table.definition().keys().isEmpty()
            ? own
            : RowCounts.sum(partitions.stream().map(each -> StateCodec.rows(each.parameters())));
    return exact == null && table.isOurs() ? StateCodec.rows(parameters) : exact;
  }

  FormatPlan.Undo undo(LocationStrategy locations) {
    boolean isAppend = !plan.request().mode().replaces();
    boolean areAll = plan.request().isOverwrite();
    List<PreviousRows.Partition> previous =
        !plan.current().isOurs()
            ? List.of()
            : all.stream()
                .filter(update -> areAll ? update.stored() != null : update.isChange())
                .map(update -> update.previous(isAppend && plan.format().pointsAtFolders()))
                .toList();
    return new FormatPlan.Undo(
        new PreviousRows(areAll, previous, null),
        moved().flatMap(before -> locations.objectsOf(before.location()).stream()).toList(),
        isAppend && locations.listsOnlyOwnFiles());
  }

  /** The lists that an earlier release kept for running queries. */
  List<S3Uri> obsolete(LocationStrategy locations) {
    return moved()
        .map(before -> before.watermarks().previousList())
        .filter(Objects::nonNull)
        .flatMap(list -> locations.objectsOf(list).stream())
        .toList();
  }

  private Stream<PartitionLocation> moved() {
    return all.stream()
        .filter(PartitionUpdate::moves)
        .map(update -> requireNonNull(update.before()));
  }
}
