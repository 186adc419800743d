package io.gluepublisher.format;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.Upload;
import io.gluepublisher.report.ChangedPartitions;
import io.gluepublisher.report.RowCounts;
import io.gluepublisher.schema.Change;
import io.gluepublisher.schema.rules.Cure;
import io.gluepublisher.table.BasicStatistics;
import io.gluepublisher.table.TableDefinition;
import io.gluepublisher.table.plan.PartitionWrites;
import io.gluepublisher.table.plan.TableChange;
import io.gluepublisher.table.state.FileDigest;
import io.gluepublisher.table.state.PartitionWatermarks;
import io.gluepublisher.table.state.PreviousRows;
import io.gluepublisher.table.state.StateCodec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a format stores for a {@link TableChange}.
 *
 * @param watermarks those of an unpartitioned table
 */
public record StagedChange(
    TableDefinition definition,
    PartitionWatermarks watermarks,
    PartitionWrites partitions,
    Metadata metadata,
    Totals totals,
    ExportFacts export) {
  /**
   * The changes under {@code metadata_location}.
   *
   * @param uploads what must be in S3 before the table points at it, by the parameters that it is
   *     committed with
   * @param expired what nothing needs once the table is committed
   * @param released what the table no longer reaches, but a rollback or a running query may
   * @param inUse what it still reaches, of all that an undo record can name
   */
  public record Metadata(
      Function<Map<String, String>, List<Upload>> uploads,
      Set<S3Uri> expired,
      Set<S3Uri> released,
      Set<S3Uri> inUse) {}

  /**
   * The table's figures after the change.
   *
   * @param statistics the whole table's, if they are exact
   * @param files the digest of an unpartitioned Hive table's folder
   * @param changes what only this format has to tell
   */
  public record Totals(
      Optional<BasicStatistics> statistics,
      ChangedPartitions partitions,
      RowCounts rows,
      @Nullable FileDigest files,
      List<Change> changes) {
    /** The parameters that are true only once the last partition is written. */
    public Map<String, String> parameters() {
      Map<String, String> parameters =
          new TreeMap<>(statistics.map(BasicStatistics::parameters).orElse(Map.of()));
      if (statistics.isEmpty() && rows.after() != null) {
        parameters.put(StateCodec.ROWS, rows.after().toString());
      }
      if (files != null) {
        parameters.put(StateCodec.FILES, files.toString());
      }
      return parameters;
    }
  }

  /**
   * What only a publish asks for.
   *
   * @param isSeparable it is an append, and the format can later tell its files from all others
   * @param snapshotFolders the folders of earlier exports that can still be queried
   */
  public record ExportFacts(
      PreviousRows previous,
      boolean isSeparable,
      List<S3Uri> snapshotFolders,
      Set<Cure> cures,
      boolean changesMetadata) {
    public static final ExportFacts NONE =
        new ExportFacts(PreviousRows.NONE, false, List.of(), Set.of(), false);
  }

  public StagedChange withDefinition(TableDefinition changed) {
    return new StagedChange(changed, watermarks, partitions, metadata, totals, export);
  }

  /** The same, for a table that leaves another format. */
  public StagedChange releasing(Set<S3Uri> more) {
    Set<S3Uri> all = new TreeSet<>(metadata.released);
    all.addAll(more);
    return new StagedChange(
        definition,
        watermarks,
        partitions,
        new Metadata(metadata.uploads, metadata.expired, all, metadata.inUse),
        totals,
        export);
  }
}
